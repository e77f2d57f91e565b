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
from forewave.models.modes.component import Component
from forewave.notes import Note
from forewave.procedures.procedure import Procedure
from forewave.wording import counted, listed

_NAMED = 10  # of the skipped columns
_MORE_SCORES = {"mae": "MAE", "mape": "MAPE %", "mase": "MASE", "bias": "bias", "coverage": "coverage %"}


@dataclass(frozen=True, eq=False)
class Outcome:
    """The result of one data set, or its `error`.

    Attributes
    ----------
    x, y : ndarray
        The fit and the predicted points; with the content "extended", the data and the predicted points.
    predicted_x, predicted : ndarray
        The predicted points alone.
    lower, upper : ndarray or None
        Their interval, if `interval` or a content that holds it was asked for.
    components : tuple of Component
        The modes, if a table of them was asked for.
    table : Table
        What is saved of the set.
    source, saved : Path or None
        The file that it came from, and any file of its own that it went to.
    """

    name: str
    error: str = ""
    model: str = ""
    r2: float | None = None
    held_out: Holdout | None = None
    notes: tuple[Note, ...] = ()
    source: Path | None = None
    saved: Path | None = None
    lower: Floats | None = field(default=None, repr=False)
    upper: Floats | None = field(default=None, repr=False)
    components: tuple[Component, ...] = field(default=(), repr=False)
    table: Table = field(default=Table(()), repr=False)
    curve: Table = field(default=Table(()), repr=False)  # x and y
    ahead: slice = field(default_factory=lambda: slice(0), repr=False)  # the predicted rows of the curve
    group: int | None = field(default=None, repr=False)  # the same for the series of one table that share its axis
    attachment: Any = field(default=None, repr=False)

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
        if not self.curve.columns:
            raise ForewaveError(f"{self.name} has no output. {self.error or f'It is in {self.saved}.'}")
        return self.curve.columns[index].values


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
        held = [row.held_out for row in rows]
        numbers = {
            "r²": [row.r2 for row in rows],
            "Hold-out RMSE": [scores and scores.rmse for scores in held],
            "Hold-out / naive": [scores and scores.naive_ratio for scores in held],
        }
        for score, name in _MORE_SCORES.items():
            values = [scores and getattr(scores, score) for scores in held]
            if any(value is not None for value in values) and not any(isinstance(value, complex) for value in values):
                numbers[f"Hold-out {name}"] = values
        if self.settings.gives == "record":
            numbers = {}
        words = [Column(name, np.array(values, dtype=object)) for name, values in texts.items()]
        figures = [Column(name, np.array(values, dtype=float)) for name, values in numbers.items()]
        return Table((*words[:2], *figures, *words[2:]), "Summary")
