"""A procedure's public function: real keywords, and a docstring made from the declarations of its options."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import wraps
from typing import Any, Literal, ParamSpec, TypeAlias, TypeVar

import numpy as np

from forewave.options.declarations import Options
from forewave.options.docstrings import described, entry
from forewave.transforms.step import Step

P = ParamSpec("P")
R = TypeVar("R")

Data: TypeAlias = Any  # a Series or Dataset, anything array-like, or a pandas Series or DataFrame
Direction: TypeAlias = Literal["forward", "backward"]
Floor: TypeAlias = Literal["auto"] | float | None
Numbers: TypeAlias = int | Iterable[int] | str
Position: TypeAlias = float | str | date | np.datetime64 | None
Steps: TypeAlias = Sequence[Step | str] | Step | str

_SHARED = {
    "data": "array_like, pandas.Series, Series or Dataset\nEvenly sampled values, oldest first. NaN is a gap. "
    "Without an index, x is 0, 1, 2, ...",
    "regressors": "array_like or pandas.DataFrame, optional\nKnown inputs, one a column, with a row for each value "
    "and then one for each predicted point.",
    "detrend": "str, optional\nShort for a `Detrend` step with that trend, such as 'linear'.",
    "difference": "int or list of int, optional\nShort for a `Difference` step at those lags, such as [1, 12].",
}


def declared(*kinds: type[Options]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Fill the docstring's line `{parameters}` from the options of `kinds`, and answer a misspelt keyword with a hint.

    Parameters that the docstring describes itself, above that line, are left to it.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        text, names = inspect.getdoc(function) or "", inspect.signature(function).parameters
        options = {name: option for kind in kinds for name, option in kind.options().items()}
        left = [name for name in names if f"\n{name} : " not in text and (name in options or name in _SHARED)]
        entries = (entry(name, described(options[name]) if name in options else _SHARED[name]) for name in left)
        function.__doc__ = text.replace("{parameters}", "\n".join(entries))

        @wraps(function)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
            kinds[0].refuse_unknown(keywords, list(names))
            return function(*arguments, **keywords)

        return checked

    return decorate


def given(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a function's `locals()` that are keywords with other values than their defaults."""
    defaults = inspect.unwrap(function).__kwdefaults__
    return {name: arguments[name] for name, default in defaults.items() if arguments[name] is not default}
