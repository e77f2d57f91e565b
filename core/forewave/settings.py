"""The options that every forecasting procedure takes."""

from dataclasses import dataclass, replace
from typing import Any, Self

from forewave.notes import Remedy
from forewave.options.declarations import Options, option
from forewave.options.kinds import Choice, Flag, Floor, Integer, Number, Position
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
    floor: float | str | None = option(
        "auto",
        Floor(),
        "Floor",
        "The least value that the forecast and its interval may take. With auto, it is 0 where the program chose the "
        "model and the data shows that it cannot be negative. With none, there is no floor.",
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

    @property
    def chooses_model(self) -> bool:
        """Whether the program chooses the model. One that the user typed gives the textbook recursion."""
        return True

    @property
    def season(self) -> int | None:
        """The points in a seasonal cycle, where the settings name one."""
        return None

    def stabilizer(self) -> Remedy | None:
        """The options that would stop an unstable model from running away."""
        return None

    def acts_on_inputs(self, step: Step) -> bool:
        """Only a linear step keeps a regression between the series and its regressors."""
        return step.linear

    def for_another_record(self, n: int | None = None) -> Self:
        """Without the range, the hold-out, the noise and the sections, which belong to one record."""
        steps = tuple(step for step in self.steps if not step.selects)
        return replace(
            self, x_start=None, x_end=None, holdout=0, snr=NO_NOISE, steps=steps, n=self.n if n is None else n
        )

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
