"""Data sets from files and folders."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from forewave.automation.sources import Entry, Inspect, Source, Stream
from forewave.automation.tables import BatchReadOptions, entries_of
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats import FORMATS
from forewave.io.formats.atomic import PathLike
from forewave.io.infer.columns import sheet_of, shown
from forewave.io.reading import read_tables
from forewave.procedures.procedure import Procedure
from forewave.progress import report

_EXTENSIONS = {extension for format in FORMATS.values() for extension in format.extensions}
_KEPT_VALUES = 4_000_000  # files beyond these are read again in their turn, so that memory stays flat


@dataclass(frozen=True)
class Files(Source):
    """The `procedure` may choose its own columns, such as an input."""

    paths: Sequence[PathLike]
    picks: BatchReadOptions = field(default_factory=BatchReadOptions)
    procedure: Procedure = field(default_factory=Procedure)

    def files(self) -> list[Path]:
        return self._files

    @cached_property
    def _files(self) -> list[Path]:
        return list(dict.fromkeys(file for path in self.paths for file in _files_at(Path(path))))

    def labels(self) -> dict[Path, str]:
        """A name for each file that tells it from the others."""
        files, stems = self.files(), Counter(file.stem for file in self.files())
        if not files:
            raise ForewaveError("There are no data sets. Give at least one file or folder.")
        return {file: file.stem if stems[file.stem] == 1 else f"{file.parent.name}/{file.name}" for file in files}

    def open(self, inspect: Inspect) -> AbstractContextManager[Stream]:
        files, labels = self.files(), self.labels()
        kept: dict[Path, list[Entry]] = {}
        skipped: list[str] = []
        count = values = 0

        def read(file: Path) -> tuple[list[Entry], list[str], int]:
            try:
                tables = read_tables(file, self.picks)
                entries, passed = _of_file(tables, self.picks, self.procedure, labels[file] if len(files) > 1 else "")
            except ForewaveError as error:
                if len(files) == 1:
                    raise
                entries, passed, tables = [Entry.bad(labels[file], str(error))], [], ()
            size = sum(len(table) * len(table.columns) for table in tables)
            return [replace(entry, source=file) for entry in entries], passed, size

        for file in files:
            report(0.0)
            entries, passed, size = read(file)
            for entry in entries:
                inspect(entry)
            if values < _KEPT_VALUES:
                kept[file] = entries
            count, values = count + len(entries), values + size
            skipped += passed
        every = (entry for file in files for entry in kept.pop(file, None) or read(file)[0])
        return nullcontext(Stream(every, count, tuple(skipped)))


def _files_at(path: Path) -> list[Path]:
    """A file; or the data files of a folder or of a pattern, which Windows' shells do not expand."""
    try:
        if path.is_dir():
            found = [file for file in path.iterdir() if file.suffix.lower() in _EXTENSIONS]
        elif not path.exists() and "*" in path.name:
            found = list(path.parent.glob(re.sub(r"\*+", "*", path.name)))
        else:
            return [path]
        found = [file for file in found if file.is_file() and not file.name.startswith((".", "~$"))]
    except OSError as error:
        raise ForewaveError(f"Could not read {path}: {error.strerror}.") from None
    if not found:
        raise ForewaveError(f"There are no data files in {path}. Choose another folder, or name the files.")
    return sorted(found, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name.casefold()))


def _of_file(
    tables: Sequence[Table], picks: BatchReadOptions, procedure: Procedure, label: str
) -> tuple[list[Entry], list[str]]:
    """A set's name has the file, the sheet and the column, each only where there are several."""
    sheets = shown(tables) if picks.sheet is None else [sheet_of(tables, picks)]
    entries, skipped = [], []
    for table in sheets:
        place = [name for name in (label, table.name if len(sheets) > 1 else "") if name]
        try:
            found, passed = entries_of(table, picks, procedure)
        except ForewaveError as error:
            if not place:
                raise
            found, passed = [Entry.bad("", str(error))], []
        for entry in found:
            parts = place if place and len(found) == 1 else [*place, entry.name]
            entries.append(replace(entry, name=" / ".join(parts)))
        skipped += [" / ".join([*place, name]) for name in passed]
    return entries, skipped
