"""The options that every forecasting procedure takes."""

from dataclasses import dataclass
from typing import Any, Self

from forewave.options.declarations import Options, option
from forewave.options.kinds import Choice, Flag, Integer, Number, Position
from forewave.transforms.catalog import Steps, expanded
from forewave.transforms.step import Step

NO_NOISE = 300.0
MOST_PREDICTED = 10_000_000
MOST_POINTS = 50_000_000


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    x_start: float | str | None = option(
        None, Position(), "x start", "The first x value that the model may see.", unset="First"
    )
    x_end: float | str | None = option(
        None, Position(), "x end", "The last x value that the model may see.", unset="Last"
    )
    holdout: int = option(
        0,
        Integer(0, MOST_POINTS),
        "Hold out",
        "Points kept back at the predicted end, to test the forecast against.",
    )
    direction: str = option(
        "forward",
        Choice({"forward": "Forward", "backward": "Backward"}),
        "Direction",
        "Predict the points after the data, or those before it.",
    )
    n: int | None = option(
        None,
        Integer(1, MOST_PREDICTED),
        "n predicted",
        "How many points to predict. Left out, a quarter of the processed points.",
        unset="Auto",
    )
    level: float = option(
        95.0,
        Number(1, 99.999),
        "Interval %",
        "The share of true future samples that the interval should hold.",
    )
    snr: float = option(
        NO_NOISE,
        Number(-100, NO_NOISE),
        "S/N dB",
        "Add white noise at this signal-to-noise ratio, to see where a method breaks down. At 300 none is added.",
    )
    seed: int = option(0, Integer(0, 2**63 - 1), "Seed", "The same seed gives the same noise and random starts.")
    steps: tuple[Step, ...] = option((), Steps(), "Local options", "Changes to the data before the fit, in order.")

    @property
    def backward(self) -> bool:
        return self.direction == "backward"

    def changed(self, **changes: Any) -> Self:
        """`detrend="linear"` and `difference=[1, 12]` are short for those steps."""
        return super().changed(**expanded(changes, self.steps))


@dataclass(frozen=True, kw_only=True)
class LinearSettings(Settings):
    """Those of AR and ARMA."""

    constant: bool | None = option(
        None,
        Flag(),
        "Constant",
        "Fit a constant with the coefficients. Left out, it is on unless the data is differenced twice or more.",
        unset="Auto",
    )

    def has_constant(self, differences: int) -> bool:
        return differences < 2 if self.constant is None else self.constant
