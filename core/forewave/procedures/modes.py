"""Modes: the frequencies, dampings and shapes of a free decay, with their errors."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from forewave.arrays import Bools, rms
from forewave.data.axis import Axis
from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.infer.columns import choose
from forewave.io.infer.complex_parts import complex_pair
from forewave.io.infer.heading import split_unit
from forewave.io.infer.pick import ReadOptions
from forewave.linalg.threads import one_thread
from forewave.models.modes import tides
from forewave.models.modes.component import Component
from forewave.models.modes.fit import MOST_MODES
from forewave.models.modes.gaps import measured_curve
from forewave.models.modes.model import Decay, fit_modes
from forewave.models.modes.table import frequency_unit
from forewave.models.runaway import outruns_a_line, runs_away
from forewave.notes import Note
from forewave.options.declarations import option
from forewave.options.kinds import Flag, Integer, Kind, Number, require
from forewave.procedures.api import Data, Direction, Floor, Position, Steps, declared, given
from forewave.procedures.modes_result import ChannelsResult, ModesResult, prepare_channels, stacked, stacked_gaps
from forewave.procedures.procedure import Procedure
from forewave.restoration.gaps import filled
from forewave.result.checks import horizon
from forewave.wording import counted, listed

TIDES = "tides"
MOST_GIVEN = 100  # modes
MOST_CHANNELS = 256
_REFILLS = 2
_AGREEMENT = 0.9  # of a forecast's size; an earlier fit that foresaw no growth at all differs from it by 1
_HOURS = {"s": 1 / 3600, "sec": 1 / 3600, "second": 1 / 3600, "min": 1 / 60, "minute": 1 / 60}
_HOURS |= {"h": 1.0, "hr": 1.0, "hour": 1.0, "d": 24.0, "day": 24.0, "week": 168.0}


@dataclass(frozen=True)
class Frequencies(Kind):
    """A list, as in "12.4, 33.1", or the name of one of the `presets`."""

    presets: tuple[str, ...] = ()

    @property
    def wanted(self) -> str:
        return " or ".join([f"a list of up to {MOST_GIVEN} numbers, such as 12.4,33.1", *self.presets])

    def check(self, value: Any) -> tuple[float, ...] | str:
        if isinstance(value, str):
            if (word := value.strip(" ()[]").lower()) in self.presets:
                return word
            value = re.split(r"[,;\s]+", word) if word not in ("", "none") else ()
        items = {Number().check(item) for item in ([value] if np.isscalar(value) else value)}
        require(len(items) <= MOST_GIVEN)
        return tuple(sorted(items))

    def text(self, value: Any) -> str:
        return value if isinstance(value, str) else ",".join(map(Number().text, value)) or "none"


@dataclass(frozen=True, kw_only=True)
class Modes(Procedure):
    keyword = "modes"
    title = "Modes"
    gives = "modes"
    summary = "Frequencies, damping and shapes of a decay, with their errors"

    count: int | None = option(
        None,
        Integer(1, MOST_GIVEN),
        "Count",
        "How many modes to fit, with any known ones. Left out, as many as stand above the noise.",
        unset="Auto",
    )
    frequencies: tuple[float, ...] | str | None = option(
        None,
        Frequencies((TIDES,)),
        "Frequencies",
        "Known frequencies to hold, in cycles for each unit of x, as in 50,150. Other modes are still sought. "
        "With tides, the main tidal constituents that the record can resolve are held, and no others sought.",
        unset="None",
    )
    guesses: tuple[float, ...] | None = option(
        None,
        Frequencies(),
        "Guesses",
        "Fit one mode near each of these frequencies, and seek no others. A click on the stabilization diagram "
        "sets them.",
        unset="Auto",
    )
    onset: bool = option(
        True, Flag(), "Find onset", "Leave a quiet start, the blow itself and damaged first samples out of the fit."
    )
    channel: int = option(
        1,
        Integer(1, MOST_CHANNELS),
        "Channel shown",
        "Which of several channels is drawn and scored. All of them are fitted and saved.",
    )

    @property
    def chooses_model(self) -> bool:
        """Modes swing about their baseline, so no floor is inferred: a tide may fall below its datum."""
        return False

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if self.guesses is not None:
            unused["count"] = "The guesses set the count."
        if self.frequencies == TIDES:
            unused["onset"] = "Tides have no onset."
        return unused

    def columns(self, table: Table, pick: ReadOptions) -> ReadOptions:
        """Left out, they are the largest set that has one unit, or whose names differ only by a number.

        Of complex data, they are all the pairs of a real and an imaginary column.
        """
        if pick.y is not None:
            return pick
        if (chosen := choose(table, pick)).imag:
            pairs = sorted({pair for index in chosen.values if (pair := complex_pair(table, index))})
            if pick.imag is not None or not 1 < len(pairs) <= MOST_CHANNELS:
                return pick
            return pick.changed(y=[real + 1 for real, _ in pairs], imag=[imag + 1 for _, imag in pairs])
        alike: dict[str, list[int]] = {}
        for index in chosen.values:
            name, unit = split_unit(table.columns[index].heading)
            alike.setdefault(unit or re.sub(r"\d+$", "", name), []).append(index + 1)
        sensors = max(alike.values(), key=len, default=[])
        return pick.changed(y=sorted(sensors)) if 1 < len(sensors) <= MOST_CHANNELS else pick

    @one_thread()
    def run(self, data: Dataset) -> ModesResult:
        prepared = prepare_channels(data, self)
        values, axis = stacked(prepared), prepared[0].series.axis
        steady, notes = _constituents(axis) if self.frequencies == TIDES else (None, [])
        if steady and np.iscomplexobj(values):  # a current turns both ways
            steady |= {f"{name} clockwise": -frequency for name, frequency in steady.items()}
        known = self._per_sample("frequencies", axis, values)
        guesses = None if self.guesses is None else self._per_sample("guesses", axis, values)
        held = len(known) + len(steady or ())
        self._refuse_too_many(held, held + len(guesses) if guesses is not None else self.count or held, values)
        count = self.count if guesses is None else None
        fit = partial(fit_modes, count=count, known=known, steady=steady, guesses=guesses, seek_onset=self.onset)
        decay, n = fit(values), horizon(prepared[0], self, len(prepared))
        for _ in range(_REFILLS if decay.fit.tones and (gaps := stacked_gaps(prepared)).any() else 0):
            decay = fit(values := _refilled(decay, values, gaps, axis))
        if not self.backward and count is None and guesses is None:
            if _grows_away(decay, values, n, fit):
                decay = (fit := partial(fit, may_grow=False))(values)
                text = "Growing modes would have led far beyond the data, so none may grow. Give a count to allow them."
                notes.append(Note(text, "growth"))
            if not _growing(decay) and _drifts_away(decay, values, n):
                decay = fit(values, may_grow=False, may_drift=False)
                notes.append(Note("A drift would have led far beyond the data, so the baseline is level.", "drift"))
        return ModesResult.of(self, prepared, decay, decay.channel_models(), (*notes, *self._findings(decay, axis)))

    def _per_sample(self, name: str, axis: Axis, values: np.ndarray) -> list[float]:
        wanted, highest = () if getattr(self, name) in (None, TIDES) else getattr(self, name), 0.5 / axis.step
        signed, unit = np.iscomplexobj(values), frequency_unit(axis.step_unit)
        for frequency in wanted:
            inside = abs(frequency) <= highest * (1 + 1e-9) and (signed or frequency >= 0)
            if not inside or (name == "frequencies" and not signed and frequency in (0, highest)):
                limits = (
                    f"between {-highest * signed + 0.0:.6g} and {highest:.6g} {unit or 'cycles for each unit of x'}"
                )
                raise ForewaveError(f"The samples show only frequencies {limits}, and not {frequency:g}.", name)
        return [frequency * axis.step for frequency in wanted]

    def _refuse_too_many(self, held: int, count: int, values: np.ndarray) -> None:
        if count < held:
            raise ForewaveError(f"The count includes the {held} known frequencies, so it cannot be {count}.", "count")
        if count > (most := (values.shape[1] * (1 + np.iscomplexobj(values)) - 3) // 4):
            blamed = "frequencies" if count == held else "count" if self.guesses is None else "guesses"
            points = counted(values.shape[1], "point")
            raise ForewaveError(f"{points} can fit {counted(most, 'mode')} at most, not {count}.", blamed)

    def _findings(self, decay: Decay, axis: Axis) -> list[Note]:
        notes, parts = [], decay.components
        if not parts:
            notes.append(Note("There are no modes: nothing rings above the noise.", "no-modes"))
        if len(parts) >= MOST_MODES and self.count is None and self.guesses is None:
            text = f"The search stops at {MOST_MODES} modes, and the record may hold more: give a count."
            notes.append(Note(text, "most-modes"))
        if decay.thinned:
            text = (
                "The lines are not exactly those of a linear system. Modes that only mend their shapes, or are very "
                "faint, were left out, and the errors do not cover that departure."
            )
            notes.append(Note(text, "nonlinear"))
        if doubtful := [place for place, part in enumerate(parts, 1) if _is_doubtful(part)]:
            which = f"Modes {listed(doubtful)} are" if doubtful[1:] else f"Mode {doubtful[0]} is"
            notes.append(Note(f"{which} in doubt: the amplitude is within two errors of zero.", "doubtful"))
        return notes


def _refilled(decay: Decay, values: np.ndarray, gaps: Bools, axis: Axis) -> np.ndarray:
    """The gaps hold the modes, and a prediction of the noise from both sides. The first fill knew no modes."""
    values, start = values.copy(), decay.start
    for row, curve, gap in zip(values[:, start:], measured_curve(decay, values, gaps), gaps[:, start:], strict=True):
        noise = np.where(gap, 0.0, row - curve)
        if 0 < 2 * gap.sum() <= len(gap):
            noise[1:-1][gap[1:-1]] = np.nan
            noise = filled(Series(axis[start:], noise)).y
        row[gap] = (curve + noise)[gap]
    return values


def _growing(decay: Decay) -> list[Component]:
    return [part for part in decay.components if part.damping < 0]


@np.errstate(over="ignore", invalid="ignore")
def _grows_away(decay: Decay, values: np.ndarray, n: int, fit: Callable[[np.ndarray], Decay]) -> bool:
    """Whether growing modes lead far from the data, and a fit without the last half e-folding does not bear them out.

    The beat of several growing modes can mimic a burst that has passed its top, so they are tested sooner than one.
    A mode with under a cycle in each e-folding mimics a step or a peak even in the shorter record, and gets no test.
    """
    if not (growing := _growing(decay)):
        return False
    paths, scales = decay.extend(n), decay.scales[:, None]
    if any(map(runs_away, values, paths)):
        if any(abs(part.frequency) < -part.damping for part in growing):
            return True
    elif not (growing[1:] and any(map(outruns_a_line, values, paths))):
        return False
    held = max(2, round(min(0.5 / max(-part.damping for part in growing), values.shape[1] / 4)))
    earlier = fit(values[:, :-held]).extend(held + n)[:, held:]
    miss, size = (rms(((paths - other) / scales).ravel()) for other in (earlier, decay.offsets[:, None]))
    return not miss < _AGREEMENT * size


def _drifts_away(decay: Decay, values: np.ndarray, n: int) -> bool:
    """A steep drift and a slow mode can cancel within the record, as on the side of a peak, and part just after it."""
    near = min(n, values.shape[1] // 4 + 1)
    return decay.fit.shape.terms > decay.fit.parts and any(map(runs_away, values, decay.extend(near)))


def _is_doubtful(part: Component) -> bool:
    return bool(not part.name and part.amplitude <= 2 * part.amplitude_error)


def _constituents(axis: Axis) -> tuple[dict[str, float], list[Note]]:
    """Those that the record resolves, in cycles a sample. An x that has no unit is taken to count hours."""
    unit = axis.step_unit.lower()
    hours = axis.step * (_HOURS.get(unit) or _HOURS.get(unit.removesuffix("s"), math.nan) if unit else 1.0)
    if math.isnan(hours):
        raise ForewaveError(f"Tides need an x in seconds, minutes, hours or days, not in {unit!r}.", "frequencies")
    if not (kept := tides.resolved(len(axis), hours)):
        span = f"{len(axis) * hours:.3g} hours in steps of {hours:.3g}"
        raise ForewaveError(f"A record of {span} resolves no tidal constituent.", "frequencies")
    notes = [] if unit else [Note("x has no unit, and was taken to count hours.", "tides")]
    if lost := [name for name in tides.FREQUENCIES if name not in kept]:
        text = (
            f"The record resolves {len(kept)} of {len(tides.FREQUENCIES)} tidal constituents, and not {listed(lost)}."
        )
        notes.append(Note(text, "tides", "routine"))
    return kept, notes


@declared(Modes)
def modes(
    data: Data,
    *,
    count: int | None = None,
    frequencies: float | Iterable[float] | str | None = None,
    guesses: float | Iterable[float] | str | None = None,
    onset: bool = True,
    channel: int = 1,
    n: int | None = None,
    x_start: Position = None,
    x_end: Position = None,
    holdout: int = 0,
    direction: Direction = "forward",
    level: float = 95.0,
    floor: Floor = "auto",
    snr: float = 300.0,
    seed: int = 0,
    steps: Steps = (),
    detrend: str | bool | None = None,
) -> Any:
    """Find the modes of a decay: frequency, damping, amplitude, phase and shape, each with its error.

    Parameters
    ----------
    data : array_like, pandas.Series, pandas.DataFrame, Series or Dataset
        Evenly sampled real or complex values, of shape (N,) or (N, channels). Without an index, x is 0, 1, 2, ...
    {parameters}

    Returns
    -------
    ModesResult or ChannelsResult
        A forecast, with the modes as its `components`. For several channels, its arrays have a column for each.

    Examples
    --------
    >>> import numpy as np, forewave as fw
    >>> t = np.arange(200)
    >>> (mode,) = fw.modes(np.exp(-0.01 * t) * np.cos(2 * np.pi * 0.1 * t)).components
    >>> round(mode.frequency, 6), round(mode.damping, 6)
    (0.1, 0.01)
    """
    return ChannelsResult.if_several(Modes.call(data, given(modes, locals())))
