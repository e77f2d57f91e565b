"""What Auto found, in one plain sentence, and notes on the values that it set aside."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from forewave.arrays import deviation
from forewave.data.axis import Axis
from forewave.data.history import History
from forewave.ensemble.contest import Contest
from forewave.models.modes.component import Component
from forewave.models.outliers import SHIFT, Outlier
from forewave.models.seasons.cycles import Cycle
from forewave.notes import Note, Remedy
from forewave.wording import counted, listed

_PLAIN = {
    "ar": "Noise with a short memory: the forecast returns to the mean",
    "mean": "White noise: the forecast is the mean",
    "last-value": "A random walk: the forecast is the last value",
}
_NAMED = 5
_LEADING = 0.5
_MOST_PLACES = 10
_HARMONIC = 1e-6


def sentence(contest: Contest, cycles: Sequence[Cycle]) -> str:
    """Such as "3 sinusoids, periods 20.0, 9.09 and 8.13", or "Follows the time of day and its recent level"."""
    history, entries, weights = contest.context.history, contest.entries, contest.weights
    lead = entries[int(weights.argmax())]
    if not deviation(history.values):
        return "A constant"
    if weights.max() >= _LEADING and (parts := lead.model.modes(history)):
        dated = [cycle for cycle in cycles if cycle.dated]
        turns = np.array([part.frequency for part in parts]) * history.axis.step * (dated[-1].length if dated else 0)
        if len(parts) > _NAMED and dated and np.allclose(turns, turns.round(), atol=0.02):  # they spell out a profile
            return f"The series follows {listed([cycle.name for cycle in dated])}"
        return _sinusoids(parts, history.axis)
    if contest.alone:
        return f"{lead.candidate.label}, used alone"
    if np.count_nonzero(contest.eligible) == 1 and lead.candidate.name in _PLAIN:
        return _PLAIN[lead.candidate.name]
    findings: Counter[str] = Counter()
    for entry, weight in zip(entries, weights.tolist(), strict=True):
        findings[entry.candidate.finding] += weight
    seasons = (
        [cycle.name for cycle in cycles] if weights @ [e.candidate.seasons != "none" for e in entries] > 1 / 3 else []
    )
    return f"The series follows {listed([*seasons, findings.most_common(1)[0][0]])}"


def _sinusoids(parts: Sequence[Component], axis: Axis) -> str:
    if not (waves := [part for part in parts if part.frequency]):
        change, time = "decay" if parts[0].damping > 0 else "growth", _three_figures(1 / abs(parts[0].damping))
        return f"Exponential {change}, time constant {time}{_unit(axis)}"
    kind = "damped " if all(part.damping > 0 for part in waves) else ""
    kind = "swept " if all(part.sweep for part in waves) else kind
    words, longest = counted(len(waves), kind + "sinusoid"), max(part.period for part in waves)
    if waves[2:] and all(abs(longest / part.period - round(longest / part.period)) < _HARMONIC for part in waves):
        return f"{words}, harmonics of period {_three_figures(longest)}{_unit(axis)}"
    periods = listed([_three_figures(part.period) for part in waves[:_NAMED]])
    which = "the strongest with " if waves[_NAMED:] else "first " if kind == "swept " else ""
    return f"{words}, {which}period{'s' if waves[1:] else ''} {periods}{_unit(axis)}"


def _three_figures(number: float) -> str:
    return f"{number:,.0f}" if 999.5 <= number < 1e6 else f"{number:#.3g}".removesuffix(".")


def _unit(axis: Axis) -> str:
    """A calendar's units are words, which take a plural."""
    return f" {axis.step_unit}{'s' if axis.sampling.unit else ''}" if axis.step_unit else ""


def outlier_notes(outliers: Sequence[Outlier], history: History, axis: Axis) -> list[Note]:
    """Each is named by its x in `history`. `axis` is the data's own, on which the last point can be left out."""

    def places(found: Sequence[Outlier]) -> str:
        # Into the past, a shift is met one point before the new level starts.
        rows = sorted(len(history) - 1 - o.time + (o.width == SHIFT) if history.backward else o.time for o in found)
        names = [history.axis.text(row) for row in rows[:_MOST_PLACES]]
        more = [f"{len(rows) - len(names):,} more"] if rows[_MOST_PLACES:] else []
        return ("" if history.axis.is_dates else f"{history.axis.name} = ") + listed(names + more)

    notes, last = [], [o for o in outliers if o.time == len(history) - 1]
    if spikes := [o for o in outliers if o.width != SHIFT and o not in last]:
        notes.append(Note(f"The forecast ignores {counted(len(spikes), 'outlier')}, at {places(spikes)}.", "outliers"))
    if shifts := [o for o in outliers if o.width == SHIFT and o not in last]:
        text = f"The level shifts at {places(shifts)}. The forecast goes on from the level that it meets last."
        notes.append(Note(text, "level-shifts"))
    if last:
        end, option, kept = ("first", "x_start", 1) if history.backward else ("last", "x_end", -2)
        text = (
            f"The {end} point, at {places(last)}, is suspect: it is far {'above' if last[0].size > 0 else 'below'} "
            "what the others imply, as an unfinished period or a slip would be. The forecast ignores it."
        )
        x = axis.text(kept) if axis.is_dates else float(axis.x[kept])
        notes.append(Note(text, "suspect-end", "warning", Remedy("Leave it out", **{option: x})))
    return notes
