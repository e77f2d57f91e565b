"""Ticks on an axis of dates, which is in seconds since 1970. They have one spacing, so no two labels collide."""

import calendar

import numpy as np

from forewave.arrays import XValues

_DAY = 86_400
_SECONDS = {"us": 1e-6, "s": 1, "m": 60, "h": 3600, "D": _DAY, "M": 30.44 * _DAY, "Y": 365.25 * _DAY}
# Each unit with its round multiples, and the longest label that they give.
_SPACINGS = (
    ("us", [digit * 10**power for power in range(6) for digit in (1, 2, 5)], "00:00:00.0000"),
    ("s", (1, 2, 5, 10, 15, 30), "00:00:00"),
    ("m", (1, 2, 5, 10, 15, 30), "30 May"),
    ("h", (1, 2, 3, 6, 12), "30 May"),
    ("D", (1, 2, 7, 14), "30 May"),
    ("M", (1, 2, 3, 6), "0000"),
    ("Y", [digit * 10**power for power in range(6) for digit in (1, 2, 5)], "0000"),
)
_ORIGINS = {"D": 4, "Y": -1970}  # weeks start on Mondays, and decades at years that end in 0
_FURTHEST = 1e12  # seconds; NumPy's microseconds overflow not far beyond


def date_ticks(low: float, high: float, characters: float) -> tuple[float, list[float]]:
    """The spacing and the places of the ticks, on an axis that has room for so many characters."""
    low, high = max(low, -_FURTHEST), min(high, _FURTHEST)
    for unit, multiples, label in _SPACINGS:
        for multiple in multiples:
            spacing = multiple * _SECONDS[unit]
            if 0 < (high - low) / spacing * (len(label) + 4) <= characters:
                kind, origin = f"datetime64[{unit}]", _ORIGINS.get(unit, 0)
                first, last = _dates([low, high]).astype(kind).astype(np.int64).tolist()
                counts = np.arange(first + (origin - first) % multiple, last + 1, multiple)
                places = counts.astype(kind).astype("datetime64[us]").astype(np.int64) / 1e6
                return spacing, places[places >= low].tolist()
    return 1.0, []


def date_labels(places: list[float], spacing: float) -> list[str]:
    """A tick at the start of a year or of a day names that, in place of its month or its time."""
    labels = []
    for text in np.datetime_as_string(_dates(places)).tolist():
        date, time = text.split("T")
        year, month, day = date.rsplit("-", 2)
        month = calendar.month_abbr[int(month)]
        if spacing >= _SECONDS["M"]:
            labels.append(str(int(year)) if date.endswith("-01-01") else month)
        elif spacing >= 60:
            labels.append(f"{int(day)} {month}" if time.startswith("00:00") else time[:5])
        else:
            labels.append(time[: 8 if spacing >= 1 else 9 + int(np.ceil(-np.log10(spacing) - 1e-9))])
    return labels


def _dates(seconds: list[float]) -> XValues:
    return np.asarray(np.rint(np.array(seconds) * 1e6).astype(np.int64), "datetime64[us]")
