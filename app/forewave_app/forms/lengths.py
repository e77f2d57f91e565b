"""Lengths and positions that are typed with a unit of time, such as `40 ms` or `7 days`."""

import re

import numpy as np

from forewave.data.axis import Axis
from forewave.errors import ForewaveError
from forewave_app.widgets import decimal_mark

_DAY = 86_400
_YEAR = 365.2425 * _DAY
# Each unit in seconds, with its spellings. The first is the one that is shown.
_UNITS = {
    1e-9: ("ns", "nanosecond"),
    1e-6: ("µs", "μs", "us", "microsecond"),
    1e-3: ("ms", "msec", "millisecond"),
    1: ("s", "sec", "second"),
    60: ("min", "minute"),
    3600: ("h", "hr", "hour"),
    _DAY: ("day", "d"),
    7 * _DAY: ("week", "wk", "w"),
    _YEAR / 12: ("month", "mo"),
    _YEAR / 4: ("quarter",),
    _YEAR: ("year", "yr", "y"),
}
_SECONDS = {name: size for size, names in _UNITS.items() for name in names}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_STEPS = 4620  # whole weeks of 5, 6 or 7 working days, and whole years of months
_MOST = 1e9  # samples; any option refuses more


def in_samples(text: str, axis: Axis) -> str:
    """`text` with each length in it as a count of samples."""
    return _converted(text, axis, axis.step_unit, position=False)


def in_x(text: str, axis: Axis) -> str:
    """`text` with each position in it in the axis' own unit. Dates need none."""
    return text if axis.is_dates else _converted(text, axis, axis.unit, position=True)


def duration(samples: float, axis: Axis) -> str:
    """How long some samples last, in the largest unit that suits; nothing where x is no time."""
    if not samples or not (own := _seconds(axis.step_unit)):
        return ""
    seconds = samples * axis.step * own
    # Only a calendar of months is spoken of in months, and only one of weeks in weeks.
    sizes = [size for size in _UNITS if size == own or size <= _DAY or (size == _YEAR and own > _DAY)]
    size = max((size for size in sizes if size <= seconds * (1 + 1e-9)), default=sizes[0])
    name, count = _UNITS[size][0], float(f"{seconds / size:.3g}")
    return f"{count:g} {name}" if size < _DAY else f"{count:g} {name}{'s' * (count != 1)}"


def _seconds(unit: str) -> float | None:
    word = unit.lower()
    return _SECONDS.get(word) or _SECONDS.get(word.removesuffix("s"))


def _converted(text: str, axis: Axis, own_unit: str, *, position: bool) -> str:
    def convert(match: re.Match[str]) -> str:
        number, unit = float(match[1]), match[2]
        typed, own = _seconds(unit), _seconds(own_unit)
        if typed and axis.is_dates and not position:
            return _count(_on_calendar(number * typed, axis), match[0])
        if typed and not own:
            said = f"is in {own_unit}" if own_unit else "has no unit"
            raise ForewaveError(f"x {said}, so {match[0]} cannot be placed on it. Type a plain number.")
        if not (typed and own) and unit != own_unit:
            return match[0]
        number *= typed / own if typed and own else 1
        return f"{number:.15g}" if position else _count(number / axis.step, match[0])

    pointed = re.sub(rf"(?<=\d){re.escape(decimal_mark())}(?=\d+\s*[^\W\d])", ".", text)
    return re.sub(rf"({_NUMBER})\s*([^\W\d_]+)(?![-+]?\d)", convert, pointed)


def _on_calendar(seconds: float, axis: Axis) -> float:
    """By the calendar's own average step, so that a week of working days is five samples."""
    first, last = axis.sampling.advance(axis.known[-1], np.array([0, _STEPS * axis.rows.step]))
    return float(seconds * _STEPS / ((last - first) / np.timedelta64(1, "s")))


def _count(samples: float, typed: str) -> str:
    if abs(samples) < 0.5 and samples:
        raise ForewaveError(f"{typed} is less than one sample.")
    return str(round(min(max(samples, -_MOST), _MOST)))
