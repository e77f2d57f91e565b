"""The table of a model's components: rounded for reading and for LaTeX, and in full for spreadsheets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forewave.data.table import Column, Table
from forewave.models.modes.component import Component

_FREQUENCY_UNITS = {"ms": "kHz", "us": "MHz", "µs": "MHz", "μs": "MHz", "ns": "GHz", "ps": "THz"}
_FREQUENCY_UNITS |= dict.fromkeys(("s", "S", "sec", "Sec", "secs", "second", "Second", "seconds", "Seconds"), "Hz")
_MOST_DIGITS = 10
_PAGE = 80  # characters
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "°": r"$^\circ$"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "µ": r"$\mu$", "μ": r"$\mu$", "²": "$^2$", "[": "{[}"}
)
_LATEX_SHAPE = str.maketrans({"∠": r"\angle", "°": r"^\circ", "≈": r"\approx"})


def frequency_unit(step_unit: str) -> str:
    """The unit of a frequency along an axis whose step is in `step_unit`; empty if that is."""
    return _FREQUENCY_UNITS.get(step_unit, f"1/{step_unit}" if step_unit else "")


def column_groups(widths: Sequence[float], room: float) -> list[list[int]]:
    """The columns of a wide table in groups that fit the `room`. Each starts with column 0, which names the rows."""
    groups = [[0]]
    for column in range(1, len(widths)):
        if groups[-1][1:] and sum(widths[each] for each in groups[-1]) + widths[column] > room:
            groups.append([0])
        groups[-1].append(column)
    return groups


class Rounded(NamedTuple):
    """(value ± error) x 10^exponent. The error is empty where there is none."""

    value: str
    error: str = ""
    exponent: int = 0

    def __str__(self) -> str:
        text = f"{self.value} ± {self.error}" if self.error else self.value
        return (f"({text})" if self.error else text) + f"e{self.exponent}" if self.exponent else text

    def latex(self) -> str:
        if not self.value:
            return "--"
        text = (rf"{self.value} \pm {self.error}" if self.error else self.value).replace("∞", r"\infty")
        if self.exponent:
            text = (f"({text})" if self.error else text) + rf" \times 10^{{{self.exponent}}}"
        return f"${text}$"


def rounded(value: float, error: float = math.nan, digits: int = 4) -> Rounded:
    """The error to two digits and the value to the same place (GUM, 7.2.6); without an error, to `digits` digits."""
    if not math.isfinite(value):
        return Rounded("" if math.isnan(value) else "∞")
    if not abs(value) * 10.0**-_MOST_DIGITS < error < math.inf:
        mantissa, _, power = f"{value + 0.0:.{_MOST_DIGITS if error > 0 else digits}g}".partition("e")
        return Rounded(mantissa, "", int(power or 0))
    place, top = _exponent(error) - 1, _exponent(max(abs(value), error))
    exponent = top if top < -4 or place > 3 else 0
    value, error = (round(number, -place) / 10.0**exponent + 0.0 for number in (value, error))
    decimals = max(0, exponent - place)
    return Rounded(f"{value:.{decimals}f}", f"{error:.{decimals}f}", exponent)


def _exponent(number: float) -> int:
    return int(f"{number:.1e}".partition("e")[2])


class _Quantity(NamedTuple):
    name: str
    unit: str
    attribute: str
    factor: float = 1.0
    digits: int = 4

    def of(self, part: Component) -> tuple[float, float]:
        error = getattr(part, f"{self.attribute}_error", math.nan)
        return self.factor * getattr(part, self.attribute), self.factor * error

    def rounded(self, part: Component) -> Rounded:
        """A damping within two errors of zero gives Q only a lower limit."""
        if self.attribute == "q" and abs(part.damping_ratio) < (reach := 2 * part.damping_ratio_error):
            limit = rounded(float(f"{0.5 / (part.damping_ratio + reach):.2g}"), digits=6)
            return limit._replace(value=f"> {limit.value}")
        return rounded(*self.of(part), self.digits)

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True, eq=False)
class ComponentTable:
    """One row for each component, and then one for each of an AR model's `noise` roots.

    `step_unit` is the axis' and `unit` the values'. `channels` names the entries of the shapes, if there are several.
    """

    components: Sequence[Component]
    step_unit: str = ""
    unit: str = ""
    channels: Sequence[str] = ()
    noise: Sequence[Component] = ()

    @property
    def rows(self) -> tuple[Component, ...]:
        return (*self.components, *self.noise)

    @property
    def names(self) -> list[str]:
        return [part.name or str(place) for place, part in enumerate(self.components, 1)] + ["Noise"] * len(self.noise)

    @cached_property
    def _quantities(self) -> list[_Quantity]:
        """The period is left out beside hertz, and the measures of damping where nothing is damped."""
        hertz, time = frequency_unit(self.step_unit), self.step_unit
        damped = any(part.damping for part in self.rows) or not self.rows
        wanted = [
            (True, _Quantity("Frequency", hertz, "frequency", digits=7)),
            (damped, _Quantity("Damping ratio", "%", "damping_ratio", 100.0)),
            (True, _Quantity("Amplitude", self.unit, "amplitude")),
            (True, _Quantity("Phase", "°", "phase", math.degrees(1))),
            (time not in _FREQUENCY_UNITS, _Quantity("Period", time, "period", digits=6)),
            (damped, _Quantity("Damping", time and f"1/{time}", "damping")),
            (damped, _Quantity("Q", "", "q")),
            (damped, _Quantity("Linewidth", hertz, "linewidth")),
            (damped, _Quantity("Natural frequency", hertz, "natural_frequency", digits=7)),
            (any(part.sweep for part in self.rows), _Quantity("Sweep", time and f"{hertz}/{time}", "sweep")),
        ]
        return [quantity for shown, quantity in wanted if shown]

    @property
    def _shaped(self) -> Sequence[str]:
        return self.channels if len(self.channels) > 1 else ()

    @property
    def headings(self) -> list[str]:
        return ["Mode", *(quantity.heading for quantity in self._quantities), *self._shaped]

    def _rounded(self, part: Component) -> list[Rounded]:
        return [quantity.rounded(part) for quantity in self._quantities]

    def _shape(self, part: Component) -> list[str]:
        """Each channel's amplitude and phase, relative to the largest."""
        relative = (part.shape / (part.shape[part.channel] or 1.0))[: len(self._shaped)]
        angles = 180 - (180 - np.angle(relative, deg=True).round()) % 360
        return [
            "≈ 0" if absent else f"{size:{'.3f' if size >= 1e-3 else '.2g'}} ∠ {angle:.0f}°"
            for size, angle, absent in zip(np.abs(relative), angles, part.absent, strict=False)
        ]

    def cells(self) -> list[list[str]]:
        """The rows under `headings`, rounded to what the errors allow."""
        return [
            [name, *map(str, self._rounded(part)), *self._shape(part)]
            for name, part in zip(self.names, self.rows, strict=True)
        ]

    @cached_property
    def _widths(self) -> list[int]:
        return [max(map(len, column)) for column in zip(self.headings, *self.cells(), strict=True)]

    def __str__(self) -> str:
        return "\n".join("  ".join(map(str.rjust, line, self._widths)) for line in [self.headings, *self.cells()])

    def table(self) -> Table:
        """In full precision, with a column for each error, and each channel's own amplitude and phase."""
        columns = [Column("Mode", np.array(self.names, dtype=str))]
        for quantity in self._quantities:
            pairs = np.array([quantity.of(part) for part in self.rows]).reshape(-1, 2)
            values, errors = np.where(np.isfinite(pairs), pairs, np.nan).T
            columns.append(Column(quantity.name, values, quantity.unit))
            if not np.isnan(errors).all():
                columns.append(Column(f"{quantity.name} error", errors, quantity.unit))
        for index, channel in enumerate(self._shaped):
            entries = np.array([part.shape[index] for part in self.rows], dtype=complex)
            columns.append(Column(f"Amplitude in {channel}", np.abs(entries), self.unit))
            errors = np.array([part.shape_error[index] for part in self.rows], dtype=float)
            columns.append(Column(f"Amplitude error in {channel}", errors, self.unit))
            columns.append(Column(f"Phase in {channel}", np.angle(entries, deg=True), "°"))
        return Table(tuple(columns), "Modes")

    def latex(self) -> str:
        """Tabulars that need no package: as many, one below the other, as it takes to fit the width of a page."""
        lines = [[heading.translate(_LATEX) for heading in self.headings]]
        for name, part in zip(self.names, self.rows, strict=True):
            shape = (f"${cell.translate(_LATEX_SHAPE)}$" for cell in self._shape(part))
            lines.append([name.translate(_LATEX), *(cell.latex() for cell in self._rounded(part)), *shape])
        tabulars = []
        for columns in column_groups([width + 2 for width in self._widths], _PAGE):
            head, *body = (" & ".join(line[column] for column in columns) + r" \\" for line in lines)
            if self.noise and self.components:
                body.insert(len(self.components), r"\hline")
            opening = rf"\begin{{tabular}}{{l{'r' * (len(columns) - 1)}}}"
            tabulars.append("\n".join([opening, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""]))
        return "\n\\medskip\n".join(tabulars)
