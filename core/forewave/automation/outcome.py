"""What is kept of each data set, and of a whole run."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from forewave.arrays import Floats, XValues
from forewave.data.table import Column, Table
from forewave.diagnostics.holdout import Holdout
from forewave.errors import ForewaveError
from forewave.procedures.procedure import Procedure
from forewave.wording import counted, listed

_NAMED = 10  # of the skipped columns


@dataclass(frozen=True, eq=False)
class Outcome:
    """`table` has x, the output stream and any extra columns; `ahead` is its predicted rows. Or else `error`."""

    name: str
    error: str = ""
    model: str = ""
    r2: float | None = None
    held_out: Holdout | None = None
    notes: tuple[str, ...] = ()
    table: Table = field(default=Table(()), repr=False)
    ahead: slice = field(default_factory=lambda: slice(0), repr=False)
    attachment: Any = field(default=None, repr=False)
    source: Path | None = None
    group: int | None = field(default=None, repr=False)  # the same for the series of one table that share its axis

    @property
    def main(self) -> Column:
        return self.table.columns[1]

    @property
    def status(self) -> str:
        return "failed" if self.error else "ok"

    @property
    def remarks(self) -> str:
        return self.error or " ".join(self.notes)

    @property
    def x(self) -> XValues:
        return self._column(0)

    @property
    def y(self) -> Floats:
        return self._column(1)

    @property
    def predicted_x(self) -> XValues:
        return self.x[self.ahead]

    @property
    def predicted(self) -> Floats:
        return self.y[self.ahead]

    def _column(self, index: int) -> XValues:
        if self.error:
            raise ForewaveError(f"{self.name} has no output. {self.error}")
        return self.table.columns[index].values


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """The outcomes, in the source's order. `stopped` says why the run ended early, if it did; `saved` are its files."""

    outcomes: tuple[Outcome, ...]
    settings: Procedure
    stopped: str = ""
    saved: tuple[Path, ...] = ()
    sources: tuple[Path, ...] = ()
    skipped: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.outcomes)

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.outcomes)

    def __getitem__(self, key: int | str) -> Outcome:
        """By position or by name."""
        return {outcome.name: outcome for outcome in self}[key] if isinstance(key, str) else self.outcomes[key]

    def __repr__(self) -> str:
        return f"<Batch: {self.verdict}>"

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self if outcome.error]

    @property
    def verdict(self) -> str:
        failed = len(self.failed)
        count = f"{counted(len(self) - failed, 'data set')} done" + (f", {failed:,} failed." if failed else ".")
        return f"{self.stopped} {count}".strip()

    @property
    def notes(self) -> list[str]:
        if not self.skipped:
            return []
        more = [f"{len(self.skipped) - _NAMED:,} more"] * (len(self.skipped) > _NAMED)
        names = listed([*self.skipped[:_NAMED], *more])
        return [f"Skipped {counted(len(self.skipped), 'column')} with no numbers: {names}."]

    def summary(self) -> Table:
        """A row for each set, and a last one that says so if the run ended early."""
        rows = [*self, *([Outcome("(the rest)", self.stopped)] if self.stopped else [])]
        texts = {
            "Name": [row.name for row in rows],
            "Model": [row.model for row in rows],
            "Notes": [row.remarks for row in rows],
            "Status": [row.status for row in self] + ["not run"] * bool(self.stopped),
        }
        numbers = {
            "r²": [row.r2 for row in rows],
            "Hold-out RMSE": [row.held_out and row.held_out.rmse for row in rows],
            "Hold-out / naive": [row.held_out and row.held_out.naive_ratio for row in rows],
        }
        words = [Column(name, np.array(values, dtype=object)) for name, values in texts.items()]
        figures = [Column(name, np.array(values, dtype=float)) for name, values in numbers.items()]
        return Table((*words[:2], *figures, *words[2:]), "Summary")
