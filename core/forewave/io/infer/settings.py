"""The start and the step of x, where an instrument gives them among the settings above its data."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from forewave.io.infer.numerals import number_in

START = re.compile(r"(?i)(x[ _]?)?(start|origin|zero)|x0|t0|xorg|t_?start|h_?offset")
STEP = re.compile(
    r"(?i)([xt][ _]?)?inc(r|rement)?|delta[ _]?[xt]|dt|t_?interval|(sampl(e|ing)|time)[ _]?(interval|period|step)"
)
RATE = re.compile(r"(?i)f_?s|sampl(e|ing)[ _]?(rate|freq(uency)?)")
_ASSIGNED = re.compile(
    r"([^\W\d][\w ]*?(?: ?[(\[]\w+[)\]])?) ?[:=] ?([-+]?[\d.][^ ,;]*(?:,\d+)?(?: [^\W\d]+\b(?! ?[:=]))?)"
)
_KEY = re.compile(r"\W*(.*?) ?(?:[(\[](\w+)[)\]])?[:= ]*")
_SECONDS = {"": 1, "s": 1, "sec": 1, "ms": 1e-3, "msec": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9, "min": 60, "h": 3600}
_HERTZ = {"": 1, "hz": 1, "sps": 1, "sa/s": 1, "khz": 1e3, "ksa/s": 1e3, "mhz": 1e6, "msa/s": 1e6, "gsa/s": 1e9}


def timing(rows: Sequence[list[str]]) -> tuple[float | None, float | None]:
    """The start and the step in seconds, each None unless the rows state it."""
    found = list(_settings(rows))

    def first(keys: re.Pattern[str], units: dict[str, float]) -> float | None:
        return next((value * units[unit] for key, value, unit in found if keys.fullmatch(key) and unit in units), None)

    step, rate = first(STEP, _SECONDS), first(RATE, _HERTZ)
    return first(START, _SECONDS), step or (1 / rate if rate and rate > 0 else None)


def _settings(rows: Sequence[list[str]]) -> Iterator[tuple[str, float, str]]:
    """Each key, with the number and unit that follow it in its cell, or stand beside it or under it."""
    for row, below in zip(rows, [*rows[1:], []], strict=False):
        for index, cell in enumerate(cell[:200] for cell in row[:100]):
            near = [(cell, text) for text in row[index + 1 : index + 2] + below[index : index + 1]]
            for key, text in _ASSIGNED.findall(cell) + near:
                if (number := number_in(text, ".") or number_in(text, ",")) and (parts := _KEY.fullmatch(key)):
                    yield parts[1], number[0], unicodedata.normalize("NFKC", number[1] or parts[2] or "").lower()
