"""The rules by which an axis goes on past its ends."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from forewave.arrays import Ints, XValues


class Pace(Protocol):
    def advance(self, anchor: Any, steps: Ints) -> XValues:
        """The x values that lie `steps` samples from the x value `anchor`."""

    @property
    def size(self) -> float:
        """One step, in `unit`."""

    @property
    def unit(self) -> str:
        """The calendar's unit, such as "month"; empty where x is a plain number."""

    @property
    def season(self) -> int | None:
        """The samples in the calendar's own cycle, such as 12 for months."""


@dataclass(frozen=True)
class Even:
    """A fixed numeric step."""

    size: float = 1.0
    unit: str = ""

    def advance(self, anchor: Any, steps: Ints) -> XValues:
        return np.asarray(anchor + self.size * steps, dtype=float)

    @property
    def season(self) -> int | None:
        return None
