"""Whole files in, and a changed copy of each out, as Repair gives. The workers read and write them."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from forewave.automation.files import Files
from forewave.automation.jobs import Job
from forewave.automation.outcome import Outcome
from forewave.automation.sources import Inspect, Source, Stream
from forewave.errors import ForewaveError
from forewave.io.formats import FORMATS, format_for, write_tables
from forewave.io.formats.atomic import check_targets
from forewave.io.infer.columns import sheet_of, shown
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import read_tables
from forewave.procedures.procedure import Procedure
from forewave.result import BaseResult, Extras


@dataclass(frozen=True)
class FileJob(Job):
    path: Path
    picks: ReadOptions
    target: Path | None
    format: str | None

    def run(self, settings: Procedure, extras: Extras) -> tuple[BaseResult, Outcome]:
        """Each sheet is worked on, unless one is named. The others are copied."""
        tables = read_tables(self.path, self.picks)
        chosen = shown(tables) if self.picks.sheet is None else [sheet_of(tables, self.picks)]
        results = {table: settings.run_on(table, self.picks) for table in chosen}
        if self.target:
            copies = [
                replace(results[table].table(extras), name=table.name, summary="") if table in results else table
                for table in tables
                if len(table)
            ]
            write_tables(copies, self.target, self.format)
        titles = [f"{table.name}: " * (len(results) > 1) + result.title for table, result in results.items()]
        notes = tuple(dict.fromkeys(note for result in results.values() for note in result.notes))
        return results[chosen[0]], replace(self.blank, model="; ".join(titles), notes=notes, saved=self.target)


@dataclass(frozen=True)
class Copies(Source):
    """Each of the `originals` goes to `folder` under its own name, in its own format unless `format` names one."""

    originals: Files
    folder: Path | None = None
    format: str | None = None

    def files(self) -> list[Path]:
        return self.originals.files()

    def targets(self) -> list[Path]:
        return list(self._targets.values())

    @cached_property
    def _targets(self) -> dict[Path, Path]:
        folder = self.folder
        return {file: folder / _name_of_copy(file, self.format) for file in self.files()} if folder else {}

    def check(self, others: Sequence[Path], inputs: Sequence[Path]) -> None:
        """The folder may be new, so it is made here."""
        if self.folder and not self.folder.is_dir():
            try:
                self.folder.mkdir()
            except OSError as error:
                raise ForewaveError(f"Could not make the folder {self.folder}: {error.strerror}.") from None
        check_targets([*self.targets(), *others], inputs)

    def open(self, inspect: Inspect) -> AbstractContextManager[Stream]:
        jobs = [
            FileJob(Outcome(label, source=file), file, self.originals.picks, self._targets.get(file), self.format)
            for file, label in self.originals.labels().items()
        ]
        return nullcontext(Stream(iter(jobs), len(jobs)))


def _name_of_copy(file: Path, format: str | None) -> str:
    """A format that Forewave only reads is copied as a workbook if it may have sheets, and else as CSV."""
    if format:
        return file.with_suffix(format_for("", format).extensions[0]).name
    try:
        format_for(file)
    except ForewaveError:
        return f"{file.name}.{'xlsx' if file.suffix.lower() in FORMATS['ods'].extensions else 'csv'}"
    return file.name
