"""Projects from files, and to the .forewave file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats import Layout, archive
from forewave.io.formats.atomic import PathLike, replacing
from forewave.io.infer.columns import sheet_of
from forewave.io.infer.dataset import as_in_version_1, data_from
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import read_tables
from forewave.notes import Note
from forewave.options.declarations import Options
from forewave.procedures import PROCEDURES
from forewave.procedures.api import Position, declared, given
from forewave.project.project import Pin, Project


def is_project(path: PathLike) -> bool:
    return Path(path).suffix.lower() == archive.EXTENSION


def within_table(pick: ReadOptions) -> dict[str, Any]:
    """The given options that still apply once the table has been read."""
    return {name: value for name, value in pick.given().items() if name not in (*Layout.options(), "sheet")}


def save_project(project: Project, path: PathLike) -> None:
    """Save the data and all settings in one file. If it fails, the old file is still whole.

    Parameters
    ----------
    project : Project
    path : str or path-like
        Its name ends in ".forewave".

    Examples
    --------
    >>> import forewave as fw
    >>> fw.save_project(fw.Project.of_sample("co2"), "co2.forewave")
    """
    if not is_project(path):
        raise ForewaveError(f"The name of a project ends in {archive.EXTENSION}: change {Path(path).name}.")
    header = {
        "pick": _saved(project.pick),
        "active": project.active,
        "tested": project.tested,
        "content": project.content,
        "file": project.file and _relative(project.file.resolve(), Path(path).parent.resolve()),
        "pins": [
            {"procedure": pin.settings.keyword, "settings": _saved(pin.settings), "regressors": pin.regressors}
            for pin in project.pins
        ],
        "procedures": {keyword: _saved(settings) for keyword, settings in project.procedures.items()},
    }
    tables = {"data": project.table} | ({} if project.test is None else {"test": project.test})
    with replacing(path) as draft:
        archive.write(draft, header, tables)


def open_project(path: PathLike) -> Project:
    """Open a project that this or an earlier release saved.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    Project

    Examples
    --------
    >>> import forewave as fw
    >>> fw.save_project(fw.Project.of_sample("sunspots"), "sunspots.forewave")
    >>> fw.open_project("sunspots.forewave").run().n
    33
    """
    try:
        header, tables = archive.read(Path(path))
        with archive.checked():
            project = _restored(_migrated(header, tables["data"]) if header["version"] == 1 else header, tables)
            return replace(project, file=_beside(Path(path), header.get("file")))
    except ForewaveError as error:
        raise ForewaveError(f"Could not open {Path(path).name}. {error}") from None
    except OSError as error:
        raise ForewaveError(f"Could not open {path}: {error.strerror or error}.") from None


def load(path: PathLike, **options: Any) -> Project:
    """Open a saved project, or start one on any data file.

    Parameters
    ----------
    path : str or path-like
    **options
        Those of `read`.

    Returns
    -------
    Project

    Examples
    --------
    >>> import forewave as fw
    >>> fw.write(fw.sample("sunspots"), "sunspots.csv")
    >>> fw.load("sunspots.csv").using("arma").changed(order=(2, 1)).run().title
    'ARMA(2,1), prediction error'
    """
    if is_project(path):
        return open_project(path).picked(**options)
    pick = ReadOptions().changed(**options)
    table = sheet_of(tables := read_tables(path, pick), pick)
    if len(tables) > 1:
        table = replace(table, notes=(*table.notes, Note(f'The data is from the sheet "{table.name}".', "sheet")))
    return Project(table, pick, file=Path(path).absolute())


@declared(ReadOptions)
def read(
    path: PathLike,
    *,
    x: int | str | None = None,
    y: int | str | Sequence[int | str] | None = None,
    imag: int | str | Sequence[int | str] | None = None,
    regressors: int | str | Sequence[int | str] | None = None,
    sheet: int | str | None = None,
    x_first: Position = None,
    x_step: float | str | None = None,
    resample: bool = False,
    keep_marks: bool = False,
    separator: Literal["tab", "semicolon", "bar", "comma", "space"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    series_in: Literal["columns", "rows"] | None = None,
    encoding: str | None = None,
) -> Any:
    """Read a series from a file. Whatever is left out is found from the file.

    Parameters
    ----------
    path : str or path-like
        A data file, a .sig file, or a project, which remembers its columns.
    {parameters}

    Returns
    -------
    Series or Dataset
        A Dataset where there are several channels, complex values or regressors.

    Examples
    --------
    >>> import forewave as fw
    >>> fw.write(fw.sample("co2"), "co2.csv")
    >>> len(fw.read("co2.csv", x="Date"))
    2284
    """
    project = load(path, **given(read, locals()))
    return data_from(project.table, project.pick)


def _relative(file: Path, folder: Path) -> str | None:
    """So that a project and its data can be moved together."""
    return Path(os.path.relpath(file, folder)).as_posix() if file.anchor == folder.anchor else None


def _beside(project: Path, name: str | None) -> Path | None:
    """Only a relative name counts, so a project from elsewhere cannot point at a server."""
    return (project.parent / name).resolve() if name and not Path(name).anchor else None


def _migrated(header: Mapping[str, Any], data: Table) -> dict[str, Any]:
    """A header of version 1 as one of version 2.

    Version 1 had no pins and no content, gave a test file to FIR alone, and guessed the y column by another rule.
    """
    pick = ReadOptions().changed(**header["pick"])
    pick = pick if header["active"] == "fir" else as_in_version_1(data, pick)
    return {**header, "pick": _saved(pick), "tested": "fir", "content": None, "pins": []}


def _restored(header: Mapping[str, Any], tables: Mapping[str, Table]) -> Project:
    pick, saved = ReadOptions().changed(**header["pick"]), header["procedures"]
    pins = (
        Pin(
            PROCEDURES[pin["procedure"]]().changed(**pin["settings"]),
            pick.changed(regressors=pin["regressors"]).regressors,
        )
        for pin in header["pins"]
    )
    procedures = {keyword: kind().changed(**saved.get(keyword, {})) for keyword, kind in PROCEDURES.items()}
    return Project(
        tables["data"],
        pick,
        header["active"],
        procedures,
        tables.get("test"),
        header["tested"],
        header["content"],
        tuple(pins),
    )


def _saved(options: Options) -> dict[str, Any]:
    """Every option, so that a later change of a default cannot change the numbers."""
    values = {name: getattr(options, name) for name in options.options()}
    return {
        name: value if isinstance(value, str | int | float | None) else options.options()[name].kind.text(value)
        for name, value in values.items()
    }
