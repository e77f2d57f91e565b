"""Error bars: how far the orders disagree. They are not the prediction interval."""

import math
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats, parts
from forewave.options.declarations import Options, option
from forewave.options.kinds import Choice, Number

_KINDS = {
    "sd": "Standard deviations",
    "coverage": "Normal coverage",
    "confidence": "Confidence interval of the average",
    "prediction": "Interval for one more order",
}


@dataclass(frozen=True)
class ErrorBars(Options):
    kind: str = option("sd", Choice(_KINDS), "Error bars", "What the bars say about the spread of the orders.")
    multiple: float = option(1.0, Number(0.01, 100), "Multiple", "How many standard deviations.")
    level: float = option(95.0, Number(1, 99.999), "Level %", "The probability that the bars cover.")

    def unused(self) -> dict[str, str]:
        if self.kind == "sd":
            return {"level": "Standard deviations take a multiple, not a level."}
        return {"multiple": "Only standard deviations take a multiple."}

    def half_widths(self, forecasts: Floats) -> Floats:
        """For two or more forecasts, one a row. Complex ones have a width for each part."""
        from scipy.special import ndtri, stdtrit

        k, quantile = len(forecasts), 0.5 + self.level / 200
        factor = {
            "sd": self.multiple,
            "coverage": ndtri(quantile),
            "confidence": stdtrit(k - 1, quantile) / math.sqrt(k),
            "prediction": stdtrit(k - 1, quantile) * math.sqrt(1 + 1 / k),
        }[self.kind]
        spreads = [np.hypot.reduce(part - part.mean(axis=0)) / math.sqrt(k - 1) for part in parts(forecasts)]
        return np.asarray(factor * (spreads[0] + 1j * spreads[1] if spreads[1:] else spreads[0]))
