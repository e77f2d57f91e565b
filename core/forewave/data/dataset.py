"""What every procedure takes: channels on one axis, and the regressors that drive them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import XValues
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.notes import Note


@dataclass(frozen=True, eq=False)
class Dataset:
    """The `channels` share an axis. `regressors`, the known inputs, lie on its grid and may run on past either end.

    The first channel holds the notes.
    """

    channels: tuple[Series, ...]
    regressors: tuple[Series, ...] = ()

    @property
    def series(self) -> Series:
        """The first channel."""
        return self.channels[0]

    @property
    def only_channel(self) -> Series:
        if self.channels[1:]:
            raise ForewaveError(
                f"The data has the shape {self.y.shape}, but a forecast takes one dimension. Give one column.", "y"
            )
        return self.series

    @property
    def axis(self) -> Axis:
        return self.series.axis

    @property
    def x(self) -> XValues:
        return self.axis.x

    @property
    def y(self) -> NDArray[Any]:
        """The values of one channel, or a column for each of several."""
        return np.column_stack([channel.y for channel in self.channels]) if self.channels[1:] else self.series.y

    @property
    def name(self) -> str:
        return self.series.name

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.series.notes

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, part: slice) -> "Dataset":
        """Part of the channels. The regressors stay whole, as they are known beyond it."""
        return replace(self, channels=tuple(channel[part] for channel in self.channels))

    def noted(self, *notes: Note) -> "Dataset":
        return replace(self, channels=(self.series.noted(*notes), *self.channels[1:]))
