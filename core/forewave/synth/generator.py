"""Generate Signal: a formula on an x range, with noise. A .sig file is the formula and lines of `setting: value`."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from forewave.arrays import Floats, deviation
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.options.declarations import Options, option
from forewave.options.kinds import Integer, Kind, Number, require
from forewave.synth.formula import FormulaError, evaluate

MOST_GENERATED = 10_000_000
LONGEST_FORMULA = 20_000


class Formula(Kind):
    @property
    def wanted(self) -> str:
        return "lines of NAME=expression"

    def check(self, value: Any) -> str:
        require(isinstance(value, str))
        if len(value) > LONGEST_FORMULA:
            raise ForewaveError(f"The formula is too long: {LONGEST_FORMULA:,} characters is the most.")
        return str(value).rstrip()


@dataclass(frozen=True)
class Signal(Options):
    formula: str = option(
        "Y=SIN(2*PI*X/20)", Formula(), "Formula", "Lines of NAME=expression in X. The last one gives Y."
    )
    x_start: float = option(0.0, Number(), "x start", "The first x value.")
    x_end: float = option(1023.0, Number(), "x end", "The last x value.")
    x_step: float = option(1.0, Number(), "x step", "The sampling interval.")
    noise: float = option(0.0, Number(0, 1e6), "Noise %", "The SD of added Gaussian noise, in per cent of Y's.")
    seed: int = option(0, Integer(0, 2**63 - 1), "Seed", "The same seed gives the same noise.")

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Settings leave blank lines in the formula, so that its line numbers stay those of the file."""
        signal, lines = cls(), text.splitlines()
        for index, line in enumerate(lines):
            if match := re.fullmatch(r"([\w -]+):(.*)", line.partition("#")[0].strip()):
                name = re.sub(r"[ -]+", "_", match[1].strip().lower())
                try:
                    signal = signal.changed(**{name: match[2].strip(" \t%")})
                except ForewaveError as error:
                    raise FormulaError(index + 1, str(error)) from None
                lines[index] = ""
        return signal.changed(formula="\n".join(lines))

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        try:
            with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
                return cls.from_text(file.read(2 * LONGEST_FORMULA))
        except OSError as error:
            raise ForewaveError(f"Could not read {path}: {error.strerror}.") from None

    def text(self) -> str:
        """The contents of a .sig file."""
        settings = (
            f"{name.replace('_', ' ')}: {declared.kind.text(getattr(self, name))}\n"
            for name, declared in self.options().items()
            if name != "formula"
        )
        return f"{self.formula}\n\n{''.join(settings)}"

    def table(self, name: str = "Signal") -> Table:
        x, random = self._x(), np.random.default_rng(self.seed)
        y = evaluate(self.formula, x, random)
        if self.noise:
            y += self.noise / 100 * (deviation(y) or abs(y[0])) * random.standard_normal(len(y))
        return Table((Column("X", x), Column("Y", y)), name)

    def _x(self) -> Floats:
        start, step = self.x_start, self.x_step
        if step <= 0:
            raise ForewaveError(f"The x step must be above 0, not {step:g}.", "x_step")
        steps = (self.x_end - start) / step + 1e-6  # rounding must not lose the last point
        if steps < 2:
            raise ForewaveError("x end must lie at least two steps after x start.", "x_end")
        if steps >= MOST_GENERATED + 1:
            message = f"That makes over {MOST_GENERATED:,} points: raise the x step, or shorten the range."
            raise ForewaveError(message, "x_step")
        rows, rate = np.arange(math.floor(steps) + 1.0), 1 / step
        return start + (rows / rate if rate.is_integer() else rows * step)  # 3 / 10 is 0.3; 3 * 0.1 is not


def read_signal(path: Path) -> tuple[Table, ...]:
    """The reader of .sig files."""
    return (Signal.from_file(path).table(path.stem),)
