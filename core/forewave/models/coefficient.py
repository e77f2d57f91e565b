"""One estimated parameter, as a table of coefficients shows it."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Coefficient:
    """`error` is the standard error, on `df_resid` degrees of freedom; None where it is not defined.

    In the model's equation it multiplies `term`, such as "y[t-2]", or "" for a constant; None if it enters in another
    way. Those that have a `lag` are drawn against it, one series for each first letter of their names.
    """

    name: str
    value: float
    error: float | None = None
    df_resid: float = math.inf
    term: str | None = None
    lag: int | None = None

    @property
    def t(self) -> float | None:
        if not self.error:
            return None
        return (abs(self.value) if isinstance(self.value, complex) else self.value) / self.error

    @property
    def p(self) -> float | None:
        """The two-sided p-value of Student's test that the coefficient is 0."""
        from scipy.special import stdtr

        return None if self.t is None else float(2 * stdtr(self.df_resid, -abs(self.t)))

    def as_data(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("name", "value", "error", "t", "p")}
