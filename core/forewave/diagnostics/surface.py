"""The predicted points of a range of orders as a surface: a grid of nodes, and a bicubic B-spline through it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from forewave.arrays import Floats
from forewave.diagnostics.pooling import pooled_mean
from forewave.errors import ForewaveError

if TYPE_CHECKING:
    from forewave.result import Result

FEWEST_ORDERS = 4
MOST_POINTS = 128


@dataclass(frozen=True, eq=False)
class Grid:
    """`z` has a row for each order, and lies within `span`. The orders in `cut` diverge, and were cut off there."""

    orders: Floats
    x: Floats
    z: Floats
    span: tuple[float, float]
    cut: tuple[int, ...] = ()

    @property
    def heights(self) -> Floats:
        """z from 0 to 1."""
        low, high = self.span
        return (self.z - low) / (high - low)


def nodes(result: "Result") -> Grid:
    """Of complex forecasts, the real part."""
    if len(result.blend.orders) < FEWEST_ORDERS:
        raise ForewaveError(
            f"The surface needs at least {FEWEST_ORDERS} AR orders. Give a range on the AR tab, such as 10 to 50."
        )
    if result.n < 2:
        raise ForewaveError("The surface needs at least 2 predicted points. Raise n.")
    orders = np.array(result.blend.orders)
    # Where every order leaves the data behind, as on a steep trend, the tamest sets the scale.
    tame = result.excess <= max(1.0, 2 * result.excess.min())
    kept = result.forecasts.real[tame]
    low, high = float(kept.min()), float(kept.max())
    z = pooled_mean(np.clip(result.forecasts.real, low, high), MOST_POINTS)
    low, high = float(z[tame].min()), float(z[tame].max())
    # The margin leaves room for the spline's crests between nodes. Rounding noise is not relief.
    margin = 0.05 * (high - low) if high - low > 1e-13 * abs(high) else 0.1 * abs(high) or 1.0
    span = low - margin, high + margin
    x = pooled_mean(result.predicted_axis.numbers, MOST_POINTS)
    return Grid(orders.astype(float), x, np.clip(z, *span), span, tuple(orders[~tame].tolist()))


def mesh(grid: Grid, count: int) -> Grid:
    """The interpolating spline at `count` even steps along each axis. Under four nodes, its degree is lower."""
    from scipy.interpolate import make_interp_spline

    heights, steps = grid.heights, np.linspace(0, 1, count)
    for axis, places in enumerate((grid.orders, grid.x)):
        knots = (places - places[0]) / (places[-1] - places[0])
        heights = make_interp_spline(knots, heights, k=min(3, len(places) - 1), axis=axis)(steps)
    low, high = grid.span
    orders, x = (np.linspace(places[0], places[-1], count) for places in (grid.orders, grid.x))
    return Grid(orders, x, np.clip(low + heights * (high - low), low, high), grid.span, grid.cut)
