"""The canonical form: coordinates in which every point of a box is a stable and invertible ARMA model.

A point holds the constant, then the reflection coefficients of the AR, seasonal AR, MA and seasonal MA
factors (Barndorff-Nielsen and Schou, 1973). A coefficient of 1 or -1 puts roots on the circle.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Floats, Ints
from forewave.errors import ForewaveError
from forewave.linalg.roots import Roots, roots_of

NO_SEASON = (0, 0, 1)
_RADIUS = 1 - 1e-7  # keeps the roots inside the circle in spite of rounding


@dataclass(frozen=True)
class ArmaSpec:
    """Its terms are (c, *ar, *ma) at the lags that can be nonzero."""

    p: int
    q: int
    seasonal: tuple[int, int, int] = NO_SEASON
    constant: bool = True

    @property
    def label(self) -> str:
        season = "({},{})[{}]".format(*self.seasonal) if any(self.seasonal[:2]) else ""
        return f"ARMA({self.p},{self.q}){season}"

    @cached_property
    def factors(self) -> tuple[slice, ...]:
        """Where a point holds each of the four factors."""
        ends = np.cumsum([1, self.p, self.seasonal[0], self.q, self.seasonal[1]]).tolist()
        return tuple(map(slice, ends, ends[1:]))

    @property
    def size(self) -> int:
        return int(self.factors[-1].stop)

    @property
    def parameters(self) -> int:
        return self.size - 1 + self.constant

    @property
    def memory(self) -> int:
        """The longest AR lag."""
        return self.p + self.seasonal[0] * self.seasonal[2]

    @property
    def reach(self) -> int:
        """The longest MA lag."""
        return self.q + self.seasonal[1] * self.seasonal[2]

    @property
    def fewest_values(self) -> int:
        return self.memory + max(self.parameters, self.reach) + 1

    def check_fits(self, count: int) -> None:
        if count < self.fewest_values:
            raise ForewaveError(
                f"{self.label} needs {self.fewest_values:,} points, and there are {count:,}: "
                "use fewer terms, or more data.",
                "seasonal" if any(self.seasonal[:2]) else "order",
            )

    @cached_property
    def bounds(self) -> Floats:
        return np.append(np.inf if self.constant else 0.0, np.ones(self.size - 1))

    @cached_property
    def ar_lags(self) -> Ints:
        return np.unique(self._product_lags(self.p, self.seasonal[0]))[1:]

    @cached_property
    def ma_lags(self) -> Ints:
        return np.unique(self._product_lags(self.q, self.seasonal[1]))[1:]

    def terms(self, point: Floats) -> tuple[Floats, Floats]:
        """The terms at a point, and at its neighbours, from which `chain` takes exact derivatives."""
        points = point[:, None] + self._offsets
        parts = [points[:1]]
        for index, mixing in enumerate(self._mixings):
            product = _polynomials(points[self.factors[2 * index]])
            if self.seasonal[index]:
                seasonal = _polynomials(points[self.factors[2 * index + 1]])
                product = (seasonal[:, None] * product).reshape(-1, points.shape[1])
            parts.append(mixing @ product)
        around = np.concatenate(parts)
        return around[:, 0], around

    def jacobian(self, around: Floats) -> Floats:
        """The terms are linear in each coordinate, so a difference over a unit step is the derivative."""
        return around[:, 1 : self.size + 1] - around[:, :1]

    def chain(self, around: Floats, gradient: Floats, hessian: Floats, exact: bool) -> tuple[Floats, Floats]:
        """From derivatives by the terms to derivatives by the point."""
        jacobian = self.jacobian(around)
        slope, curvature = gradient @ jacobian, jacobian.T @ hessian @ jacobian
        if exact and around.shape[1] > self.size + 1:
            along = gradient @ around
            curvature += (along[self._pairs] - along[1 : self.size + 1] - slope[:, None]) * (self._pairs > 0)
        return slope, curvature

    def polynomials(self, terms: Floats) -> tuple[Floats, Floats]:
        """(1, -a1, -a2, ...) and (1, m1, m2, ...)."""
        poles, zeros = np.zeros(self.memory + 1), np.zeros(self.reach + 1)
        poles[0] = zeros[0] = 1.0
        split = 1 + len(self.ar_lags)
        poles[self.ar_lags], zeros[self.ma_lags] = -terms[1:split], terms[split:]
        return poles, zeros

    def factor_roots(self, point: Floats) -> list[Roots]:
        """Those of each of the four factors; a seasonal one's are in units of its period."""
        return [roots_of(-_polynomials(point[part, None])[1:, 0]) for part in self.factors]

    def drawn_in(self, point: Floats) -> Floats:
        """Repeated roots on the circle may round to outside it. A slight step from the corner parts them."""
        for step in 10.0 ** np.arange(-9, 0):
            if np.count_nonzero(np.abs(point[1:]) > 0.999) < 2 or self._is_inside(point):
                break
            point = np.append(point[0], point[1:] * (1 - step))
        return point

    def _is_inside(self, point: Floats) -> bool:
        polynomials = self.polynomials(self.terms(point)[0])
        return all((np.abs(np.roots(polynomial)) < 1).all() for polynomial in polynomials)

    def widened(self, point: Floats, smaller: "ArmaSpec") -> Floats:
        """The point of this spec that is the same model as a point of a smaller spec."""
        wide = np.zeros(self.size)
        wide[0] = point[0]
        for own, other in zip(self.factors, smaller.factors, strict=True):
            wide[own][: len(point[other])] = point[other]
        return wide

    def _product_lags(self, order: int, seasons: int) -> Ints:
        return np.add.outer(self.seasonal[2] * np.arange(seasons + 1), np.arange(order + 1)).ravel()

    @cached_property
    def _mixings(self) -> list[Floats]:
        """For AR and MA, the matrix from the products of the factors' coefficients to the terms."""
        sides = (-1, self.p, self.seasonal[0], self.ar_lags), (1, self.q, self.seasonal[1], self.ma_lags)
        return [
            sign * _RADIUS ** lags[:, None] * (lags[:, None] == self._product_lags(order, seasons))
            for sign, order, seasons, lags in sides
        ]

    @cached_property
    def _pairs(self) -> Ints:
        """The neighbour that is a step along both of two coordinates; 0 where no term holds their product."""
        side = np.searchsorted([1, self.factors[2].start], np.arange(self.size), side="right")
        linked = np.triu(side[:, None] == side, 1)
        pairs = np.zeros((self.size, self.size), dtype=np.int64)
        pairs[linked] = 1 + self.size + np.arange(linked.sum())
        return pairs + pairs.T

    @cached_property
    def _offsets(self) -> Floats:
        unit, (rows, columns) = np.eye(self.size), np.nonzero(np.triu(self._pairs))
        return np.column_stack([np.zeros(self.size), unit, unit[:, rows] + unit[:, columns]])


def _polynomials(reflections: Floats) -> Floats:
    """Levinson's step up, for each column."""
    polynomials = np.empty((len(reflections) + 1, reflections.shape[1]))
    polynomials[0], polynomials[1:] = 1.0, reflections
    for order in range(2, len(polynomials)):
        polynomials[1:order] += polynomials[order] * polynomials[order - 1 : 0 : -1]
    return polynomials


def reflections(coefficients: Floats) -> Floats:
    """Those of the polynomial (1, *coefficients), with its roots drawn in until they are inside the circle."""
    found = coefficients.copy()
    for last in range(len(found) - 1, -1, -1):
        if abs(found[last]) >= 1:
            return reflections(coefficients * 0.95 ** np.arange(1, len(found) + 1))
        found[:last] = (found[:last] - found[last] * found[:last][::-1]) / (1 - found[last] ** 2)
    return found
