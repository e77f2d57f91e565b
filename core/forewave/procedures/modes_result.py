"""What Modes returns: the forecast of one channel that knows the others, and all channels side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from forewave.arrays import Bools, Floats, rms
from forewave.data.dataset import Dataset
from forewave.data.table import Table
from forewave.diagnostics.selection import Selection
from forewave.errors import ForewaveError
from forewave.io.infer.heading import split_unit
from forewave.io.infer.memory import as_dataset
from forewave.models.linear import LinearModel
from forewave.models.model import Blend
from forewave.models.modes.channel import ChannelModes
from forewave.models.modes.component import Component
from forewave.models.modes.gaps import widened
from forewave.models.modes.model import Decay, Modal
from forewave.models.modes.noise import Samples
from forewave.models.modes.table import ComponentTable
from forewave.notes import Note, Remedy
from forewave.result import BaseResult, Extras, Result, checks
from forewave.result.summary import Block
from forewave.transforms.pipeline import Prepared, prepare
from forewave.transforms.segment import FEWEST_POINTS
from forewave.wording import counted

if TYPE_CHECKING:
    import pandas

    from forewave.procedures.modes import Modes


def prepare_channels(data: Dataset, settings: "Modes", like: Sequence[Prepared] = ()) -> list[Prepared]:
    """Each channel by itself, on the rows between those at which all have begun and any has ended."""
    if data.regressors:
        raise ForewaveError("Modes fits a free decay, and takes no regressors. System models an input.", "regressors")
    if settings.channel > (count := len(data.channels)) > 1:
        raise ForewaveError(f"There are {count} channels, so channel {settings.channel} cannot be shown.", "channel")
    if like and len(like) != count:
        raise ForewaveError(f"The modes were fitted to {counted(len(like), 'channel')}, and this record has {count}.")

    def each(data: Dataset, settings: "Modes") -> list[Prepared]:
        seeded = (replace(settings, seed=settings.seed + index) if index else settings for index in range(count))
        return [prepare(*arguments) for arguments in zip_longest(data.channels, seeded, like)]

    prepared = each(data, settings)
    if prepared[0].differences:
        raise ForewaveError("Modes fits the signal itself, on a baseline of its own: remove the difference.", "steps")
    if len(spans := {part.series.axis.rows for part in prepared}) == 1:
        return prepared
    first, last = max(span[0] for span in spans), min(span[-1] for span in spans)
    whole = [int(row) for row in np.flatnonzero(~np.isnan(data.y).any(axis=1)) if first <= data.axis.rows[row] <= last]
    if len(whole) < FEWEST_POINTS:
        raise ForewaveError("The channels have too few points in common.")
    common = replace(settings, x_start=data.axis.text(whole[0]), x_end=data.axis.text(whole[-1]), holdout=0)
    return each(data.noted(Note("Only the points that all channels span were fitted.", "gaps")), common)


def stacked(prepared: Sequence[Prepared]) -> Samples:
    return np.array([part.series.y for part in prepared])


def stacked_gaps(prepared: Sequence[Prepared]) -> Bools:
    return np.array([part.filled[-len(part.series) :] for part in prepared])


def _no_selection() -> Selection:
    raise ForewaveError("Modes has no table of candidates. Its stabilization diagram shows the poles of each order.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModesResult(Result):
    """The forecast of the channel at `index`, and the modes that all channels share.

    Attributes
    ----------
    components : tuple of Component
        The modes in order of frequency, with t from the `onset`.
    onset : float or datetime64
        The x of the first point fitted.
    channels : tuple of ModesResult
        The forecast of each channel.
    """

    settings: "Modes"
    modal: Modal
    found: tuple[Component, ...]
    start: int  # of the fit, among the processed points
    parts: tuple[tuple[Prepared, ChannelModes], ...]
    index: int

    @classmethod
    def of(
        cls, settings: "Modes", prepared: Sequence[Prepared], decay: Decay, own: Sequence[Modal], notes: Sequence[Note]
    ) -> Self:
        """`own` holds each channel's model."""
        fit, axis, parts = decay.fit, prepared[0].series.axis, []
        for part, modal, residuals in zip(prepared, own, decay.residuals, strict=True):
            noise = LinearModel(modal.colours[0].ar, np.zeros(0), 0.0, rms(residuals) / math.sqrt(max(fit.spare, 0.1)))
            parts.append(
                (part, ChannelModes(modal, decay.start, max(1.0, fit.spare * residuals.size * fit.parts), noise))
            )
        index = min(settings.channel, len(parts)) - 1
        components = widened(decay.components, stacked_gaps(prepared)[:, decay.start :], is_complex=fit.parts == 2)
        found = tuple(_as_given(part.per(axis.step), settings) for part in components)
        result = cls(
            settings=settings,
            title=decay.model.label + f" in {len(parts)} channels" * (len(parts) > 1),
            notes=(*notes, *_circumstances(decay, prepared[index])),
            prepared=prepared[index],
            blend=Blend.equal([parts[index][1]]),
            n=checks.horizon(prepared[index], settings, len(parts)),
            select=_no_selection,
            modal=decay.model,
            found=found,
            start=decay.start,
            parts=tuple(parts),
            index=index,
        )
        if not parts[1:]:  # the fit is at hand, and the model need not repeat it
            with np.errstate(over="ignore", invalid="ignore"):
                vars(result)["paths"] = decay.extend(result.n, backward=result.backward)
        return result.checked()

    @cached_property
    def components(self) -> tuple[Component, ...]:
        return self.found

    @property
    def onset(self) -> Any:
        return self.prepared.series.axis[self.start : self.start + 1].x[0]

    @cached_property
    def channels(self) -> tuple[Self, ...]:
        return tuple(
            replace(self, prepared=prepared, blend=Blend.equal([model]), index=index)
            for index, (prepared, model) in enumerate(self.parts)
        )

    @cached_property
    def component_table(self) -> ComponentTable:
        inputs = [prepared.input for prepared, _ in self.parts]
        names, units = zip(
            *((each.name, each.unit) if each.unit else split_unit(each.name) for each in inputs), strict=True
        )
        if len(set(units)) > 1:
            return ComponentTable(self.found, inputs[0].axis.step_unit, "", [each.name for each in inputs])
        return ComponentTable(self.found, inputs[0].axis.step_unit, units[0], names)

    def blocks(self) -> list[Block]:
        table = self.component_table
        modes = [Block("Modes", rows=[table.headings, *table.cells()])] if self.found else []
        first, *rest = Result.blocks(replace(self, found=()))
        return [first, *modes, *rest]

    @property
    def scored(self) -> Bools:
        scored = self.prepared.scored.copy()
        scored[: self.start] = False
        return scored

    def outlook(self) -> list[Note]:
        """A decay is expected to die out."""
        return [note for note in super().outlook() if note.kind != "flat"]

    def apply(self, data: Any, n: int | None = None, *, regressors: Any = None) -> Self:
        """The same frequencies and dampings in another record, with that record's onset, amplitudes and phases."""
        settings = self.settings.for_another_record(n)
        prepared = prepare_channels(as_dataset(data, regressors), settings, [part for part, _ in self.parts])
        if np.iscomplexobj(values := stacked(prepared)) != np.iscomplexobj(self.prepared.series.y):
            raise ForewaveError("Modes of real data cannot be applied to complex data, nor the other way round.")
        notes, own = checks.on_applying(self.prepared, prepared[self.index]), [model.modal for _, model in self.parts]
        return self.of(settings, prepared, self.modal.on(values), own, notes)

    def table(self, extras: Extras | None = None) -> Table:
        """The modes, unless other content is asked for. That then has the columns of every channel."""
        if (extras := extras or Extras()).content in (None, "modes"):
            return replace(self.component_table.table(), summary=self.summary())
        if not self.parts[1:]:
            return super().table(extras)
        tables = [Result.table(channel, extras) for channel in self.channels]
        columns = [
            replace(column, name=table.name if column.name == table.name else f"{table.name} {column.name}", role="")
            for table in tables
            for column in table.columns[1:]
        ]
        return replace(tables[self.index], columns=(tables[0].columns[0], *columns))

    def as_data(self) -> dict[str, Any]:
        data = super().as_data() | {"components": [part.as_dict() for part in self.found], "onset": self.onset}
        if self.parts[1:]:
            joined = ChannelsResult.if_several(self)
            data |= {name: getattr(joined, name) for name in ("y", "predicted", "lower", "upper")}
            data |= {"extended": joined.extended.y, "channels": list(self.component_table.channels)}
        return data


def _as_given(part: Component, settings: "Modes") -> Component:
    """A held frequency comes back to the last digit."""
    given = () if isinstance(settings.frequencies, str) or part.frequency_error else settings.frequencies or ()
    return replace(part, frequency=next((f for f in given if math.isclose(f, part.frequency)), part.frequency))


def _circumstances(decay: Decay, prepared: Prepared) -> list[Note]:
    notes, at = [], prepared.series.axis.text(decay.start)
    if decay.struck:
        text = (
            f"A second blow or another disturbance comes just before x = {at}, so the fit and its t start there. "
            "To fit an earlier decay, end the range before it."
        )
        notes.append(Note(text, "onset"))
    elif decay.start and decay.quiet:
        notes.append(
            Note(f"The decay starts at x = {at}, and amplitudes and phases are those there.", "onset", "routine")
        )
    elif decay.start:
        text = (
            f"The modes do not explain the first {counted(decay.start, 'point')}: the fit and its t start at x = {at}."
        )
        notes.append(Note(text, "onset", remedy=Remedy("Fit Them Too", onset=False)))
    if not all(step.selects for step in prepared.steps):
        notes.append(Note("The modes are those of the series after the local options.", "transformed", "routine"))
    return notes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ChannelsResult(BaseResult):
    """The modes of several channels. Its arrays are those of a `Result`, with a column for each channel.

    `r2` and `held_out` are those of the channel that is `shown`; each of the `channels` has its own.
    """

    shown: ModesResult

    @classmethod
    def if_several(cls, result: ModesResult) -> Any:
        if not result.parts[1:]:
            return result
        return cls(settings=result.settings, title=result.title, notes=result.notes, shown=result)

    def __getattr__(self, name: str) -> Any:
        if name in ("y", "predicted", "fitted", "lower", "upper"):
            return np.column_stack([getattr(channel, name) for channel in self.channels])
        if name in ("components", "component_table", "onset", "x", "predicted_x", "n", "backward", "r2", "held_out"):
            return getattr(self.shown, name)
        raise AttributeError(f"A result of several channels has no {name!r}. Each of its `channels` is a whole Result.")

    @property
    def channels(self) -> tuple[ModesResult, ...]:
        return self.shown.channels

    @property
    def extended(self) -> Dataset:
        return Dataset(tuple(channel.extended for channel in self.channels))

    def interval(self, level: float | None = None) -> tuple[Floats, Floats]:
        lower, upper = np.stack([channel.interval(level) for channel in self.channels], axis=-1)
        return lower, upper

    def to_frame(self) -> "pandas.DataFrame":
        """The columns of one channel's frame, each with one under it for every channel."""
        import pandas

        frames = [channel.to_frame() for channel in self.channels]
        joined = pandas.concat(frames, axis=1, keys=list(self.shown.component_table.channels))
        return joined.swaplevel(axis=1)[list(frames[0].columns)]

    def apply(self, data: Any, n: int | None = None) -> Any:
        """The same frequencies and dampings in another record of as many channels."""
        return self.if_several(self.shown.apply(data, n))

    def table(self, extras: Extras | None = None) -> Table:
        return self.shown.table(extras)

    def as_data(self) -> dict[str, Any]:
        return self.shown.as_data() | super().as_data()

    def blocks(self) -> list[Block]:
        return self.shown.blocks()

    def scores(self) -> list[str]:
        return self.shown.scores()
