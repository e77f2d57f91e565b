"""The files of a run: what they can hold, which is settled before the work, and their writing."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZipFile

import numpy as np

from forewave.automation.jobs import content_of
from forewave.automation.layout import pages, rows_of, side_by_side, stacked
from forewave.automation.outcome import Batch, Outcome
from forewave.automation.sources import Entry
from forewave.data.axis import iso_text
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats import Format, check_fits, format_for, replacing, table_text, write_table, write_tables
from forewave.io.formats.sheet import distinct
from forewave.io.formats.text_writer import encoding_of
from forewave.options.declarations import option
from forewave.options.kinds import Flag
from forewave.procedures.procedure import Procedure
from forewave.progress import tracked, watched
from forewave.result import Extras
from forewave.result.checks import horizon
from forewave.transforms.pipeline import prepare

BATCH_FORMATS = ("xlsx", "xls97", "xls95", "csv", "ascii")
_SEPARATORS = {"csv": ",", "ascii": "\t"}
_MOST_MODELS = 60  # that Auto blends
_WIDTHS = {"forecast": 4, "table": 6}  # columns of a set, with its x; 2 for other content
_BLOCK = 100_000  # cells that a worker turns into text at a time
_LEAST_ROWS = 512  # of a block, as each of its columns has a cost of its own

Mapper = Callable[[Callable[..., str], Iterable[tuple[Table, str]]], Iterable[str]]


@dataclass(frozen=True)
class Contents(Extras):
    sheet_each: bool = option(False, Flag(), "A sheet each", "Give each data set its own sheet of the workbook.")


@dataclass(frozen=True)
class Output:
    """A workbook has the summary as its first sheet. A text file has it in a second file."""

    path: Path
    format_key: str | None = None
    contents: Contents = field(default_factory=Contents)

    @cached_property
    def format(self) -> Format:
        with suppress(ForewaveError):
            if (format := format_for(self.path, self.format_key)).key in BATCH_FORMATS:
                return format
        raise ForewaveError(
            f"Many data sets cannot be saved as {self.format_key or self.path.name}. "
            f"End the name in .xlsx, .xls, .csv or .txt, or give one of the formats {', '.join(BATCH_FORMATS)}.",
            "format",
        )

    @property
    def is_text(self) -> bool:
        return self.format.key in _SEPARATORS

    @property
    def paths(self) -> list[Path]:
        return [self.path, *([self.path.with_stem(f"{self.path.stem}-summary")] if self.is_text else [])]

    def check_rows(self, entry: Entry, settings: Procedure) -> None:
        most, content = self.format.rows, content_of(settings, self.contents)
        if not most or content == "modes" or entry.rows + (settings.n or entry.rows // 4) <= most:
            return
        try:  # the range and the local options may shorten it
            prepared = prepare(entry.load().series, settings)
            rows = len(prepared.data) * (content != "forecast") + horizon(prepared, settings) * (
                settings.gives != "record"
            )
        except ForewaveError:  # it fails in its turn
            return
        try:
            check_fits(self.format, rows)
        except ForewaveError as error:
            raise ForewaveError(f"The output of {entry.name} is too long. {error}", "format") from None

    def capacity(self, settings: Procedure, count: int | None) -> int | None:
        """The most sets that surely fit; None is no limit. More than that are refused."""
        format, contents = self.format, self.contents
        if self.is_text and contents.sheet_each:
            raise ForewaveError(f"{format.title} has no sheets. Save as xlsx, or without a sheet each.", "format")
        if not (format.rows and format.columns):
            return None
        models = _MOST_MODELS if settings.chooses_model else len(getattr(settings, "order", None) or [1])
        width = (
            _WIDTHS.get(contents.content or "", 2 + 2 * contents.interval) + contents.input + contents.orders * models
        )
        check_fits(format, settings.n or 0, width)
        on_a_sheet = 1 if contents.sheet_each else format.columns // width
        most = min(format.rows - 1, (format.sheets - 1) * on_a_sheet if format.sheets else format.rows)
        if count and count > most:
            raise ForewaveError(
                f"{format.title} holds at most {most:,} such data sets, and there are {count:,}. "
                f"Save as {'csv' if format.key == 'xlsx' else 'xlsx or csv'}.",
                "format",
            )
        return most

    def write(self, batch: Batch, mapper: Mapper) -> None:
        done = [outcome for outcome in batch if not outcome.error]
        is_list = content_of(batch.settings, self.contents) == "modes"
        if self.is_text:
            if is_list:
                write_table(stacked(done, "Modes"), self.path, self.format.key)
            else:
                self._write_text(side_by_side(done) or [Column("x", np.zeros(0))], mapper)
            with watched(None):  # the data is saved, so its summary must be too
                write_table(batch.summary(), self.paths[1], self.format.key)
            return
        if self.contents.sheet_each:
            sheets = [
                _own_sheet(outcome) if not is_list else replace(outcome.table, name=outcome.name) for outcome in done
            ]
        elif is_list:
            sheets = [stacked(done, "Modes")]
        else:
            groups = list(pages(done, self.format.columns or 0))
            sheets = [_sheet(group, f"Data {at}" if groups[1:] else "Data") for at, group in enumerate(groups, 1)]
        write_tables([batch.summary(), *sheets], self.path, self.format.key)

    def _write_text(self, columns: list[Column], mapper: Mapper) -> None:
        """Turning numbers into text takes a third as long as fitting them, so the workers share it."""
        columns = [replace(each, values=iso_text(each.values)) if each.is_dates else each for each in columns]
        separator, rows = _SEPARATORS[self.format.key], max(len(column.values) for column in columns)
        height = max(_LEAST_ROWS, _BLOCK // len(columns))
        width, tops = _BLOCK // height, range(0, rows, height)
        strips = [columns[left : left + width] for left in range(0, len(columns), width)]
        blocks = ((rows_of(strip, top, min(rows, top + height)), separator) for top in tops for strip in strips)
        heading = rows_of(columns, 0, 0)
        with replacing(self.path) as draft, draft.open("w", encoding=encoding_of(heading), newline="") as file:
            file.write(table_text(heading, separator))
            texts = iter(mapper(_body, blocks))
            for _ in tracked(tops):
                band = [next(texts).splitlines() for _ in strips]
                file.writelines(separator.join(parts) + "\n" for parts in zip(*band, strict=True))


def _sheet(outcomes: Sequence[Outcome], name: str) -> Table:
    columns = side_by_side(outcomes)
    return rows_of(columns, 0, max(len(column.values) for column in columns), name)


def _own_sheet(outcome: Outcome) -> Table:
    """Columns with roles stay as they are, and so get their chart."""
    if any(column.role for column in outcome.table.columns):
        return replace(outcome.table, name=outcome.name)
    return _sheet([outcome], outcome.name)


def _body(table: Table, separator: str) -> str:
    return table_text(table, separator).partition("\n")[2]


def rescuing(write: Callable[[Path], None], path: Path) -> None:
    """Hours of work must outlive a full disk, or a file that was opened meanwhile."""
    try:
        write(path)
    except ForewaveError as error:
        try:
            write(spare := _spare(path.name))
        except (ForewaveError, OSError):
            raise error from None
        raise ForewaveError(f"{error} It was saved as {spare} instead.") from None


def dump(batch: Batch, contents: Contents, stem: str) -> Path:
    """Put the results in a temporary folder as NumPy arrays, which takes a hundredth of the time of text."""
    done = [outcome for outcome in batch if outcome.table.columns]
    is_list = content_of(batch.settings, contents) == "modes"
    columns = stacked(done, "").columns if is_list else side_by_side(done)
    names = distinct((column.heading for column in columns), lambda name, _: name)
    with ZipFile(path := _spare(f"{stem}.npz"), "w") as package:
        for name, column in zip(names, columns, strict=True):
            with package.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, column.values.astype(str) if column.is_text else column.values)
    with watched(None):
        write_table(batch.summary(), path.with_name(f"{stem}-summary.csv"))
    return path


def _spare(name: str) -> Path:
    return Path(mkdtemp(prefix="forewave-")) / name
