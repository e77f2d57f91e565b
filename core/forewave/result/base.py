"""What the results of all procedures have in common."""

from dataclasses import dataclass, replace
from typing import Any, Self

from forewave.data.table import Table
from forewave.notes import Note
from forewave.options.declarations import Options, option
from forewave.options.kinds import Choice, Flag
from forewave.result.summary import Block, as_html, as_text
from forewave.settings import Settings

CONTENTS = {
    "stream": "Fit and forecast",
    "extended": "Data and forecast",
    "forecast": "Forecast and interval",
    "table": "Table of all",
    "modes": "Table of modes",
}


@dataclass(frozen=True)
class Extras(Options):
    """What a saved result holds."""

    content: str | None = option(
        None,
        Choice(CONTENTS),
        "Content",
        "The stream is the model's fit, joined to the forecast. Extended is the data itself, joined to the forecast. "
        "Forecast is the predicted points with their interval. The table has the data, the fit, the forecast and "
        "the interval side by side. Left out, it is the stream, and for Modes the table of modes.",
        unset="Usual",
    )
    input: bool = option(False, Flag(), "Input", "Add the input data.")
    interval: bool = option(False, Flag(), "Interval", "Add the prediction interval.")
    orders: bool = option(False, Flag(), "Each order", "Add the output of each order or model.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaseResult:
    """`title` says in a line what was found."""

    settings: Settings
    title: str
    notes: tuple[Note, ...] = ()

    def __repr__(self) -> str:
        return f"<Result: {self.title}>"

    def noted(self, *notes: Note) -> Self:
        return replace(self, notes=self.notes + notes) if notes else self

    def table(self, extras: Extras | None = None) -> Table:
        """What List, Copy and Save give."""
        raise NotImplementedError

    def as_data(self) -> dict[str, Any]:
        """What `--json` gives. Arrays, dates and complex numbers may stand in it as they are."""
        return {"title": self.title, "notes": list(self.notes)}

    def blocks(self) -> list[Block]:
        """The parts of the summary, between its title and its notes."""
        return []

    def scores(self) -> list[str]:
        """A few figures that say how good it is, such as "r² 0.9876"."""
        return []

    def summary(self) -> str:
        """The model, its coefficients, its scores and the notes, as text."""
        return as_text(self._all_blocks())

    def _repr_html_(self) -> str:
        return as_html(self._all_blocks())

    def _all_blocks(self) -> list[Block]:
        notes = [Block("Notes", self.notes)] if self.notes else []
        return [Block(self.title), *self.blocks(), *notes]
