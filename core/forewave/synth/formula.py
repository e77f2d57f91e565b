"""Lines of NAME=expression, evaluated on whole arrays. They can compute numbers, and nothing else."""

import ast
import math
import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import Any

import numpy as np

from forewave.arrays import Floats
from forewave.errors import ForewaveError
from forewave.linalg.recursion import recurse
from forewave.progress import tracked
from forewave.wording import counted

MOST_WORK = 500_000_000  # terms times points, which bounds both time and memory


class FormulaError(ForewaveError):
    """`line` counts from 1."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"Line {line}: {problem}", "formula")
        self.line = line


def _round(x: Any) -> Any:
    """Halves go away from zero, as in a spreadsheet. NumPy takes them to the even neighbour."""
    part, whole = np.modf(x)
    return whole + np.copysign(np.abs(part) >= 0.5, x)


def _special(name: str) -> Callable[[Any], Any]:
    def function(x: Any) -> Any:
        import scipy.special

        return getattr(scipy.special, name)(x)

    return function


# fmt: off
_OF_ONE: dict[str, Callable[..., Any]] = {
    "SIN": np.sin, "COS": np.cos, "TAN": np.tan, "ASIN": np.arcsin, "ACOS": np.arccos, "ATAN": np.arctan,
    "SINH": np.sinh, "COSH": np.cosh, "TANH": np.tanh, "ASINH": np.arcsinh, "ACOSH": np.arccosh,
    "ATANH": np.arctanh, "EXP": np.exp, "LN": np.log, "LOG": np.log, "LOG10": np.log10, "LOG2": np.log2,
    "SQRT": np.sqrt, "ABS": np.abs, "SIGN": np.sign, "FLOOR": np.floor, "CEIL": np.ceil, "ROUND": _round,
    "INT": np.trunc, "ERF": _special("erf"), "SINC": lambda x: np.sinc(x / np.pi),
}
_OF_TWO: dict[str, Callable[..., Any]] = {
    "ATAN2": np.arctan2, "MIN": np.minimum, "MAX": np.maximum, "MOD": np.mod, "POW": np.power,
}
_OPERATORS = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power,
    ast.Mod: np.mod, ast.USub: np.negative, ast.UAdd: np.positive,
}
_COMPARISONS = {
    ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: np.equal, ast.NotEq: np.not_equal,
}
# fmt: on

# Each function's name, with how many arguments it takes.
FUNCTIONS = {
    **dict.fromkeys(_OF_ONE, range(1, 2)),
    **dict.fromkeys(_OF_TWO, range(2, 3)),
    "IF": range(3, 4),
    "GAUSS": range(1),
    "RAND": range(1),
    "AR": range(2, 102),
}
_ALLOWED = (
    *(ast.Expression, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Constant, ast.Load),
    *_OPERATORS,
    *_COMPARISONS,
)


def evaluate(formula: str, x: Floats, random: np.random.Generator) -> Floats:
    """The value of the last line, which is Y."""
    from simpleeval import SimpleEval

    names: dict[str, Any] = {"X": x, "PI": math.pi, "E": math.e}
    lines = list(_parse(formula, set(names)))
    terms = sum(isinstance(node, ast.expr) for *_, tree in lines for node in ast.walk(tree))
    if terms * len(x) > MOST_WORK:
        most = counted(MOST_WORK // terms, "point")
        raise ForewaveError(f"A formula this long can make {most} at most: raise the x step.", "x_step")

    def autoregression(drive: Any, *ar: Any) -> Floats:
        return recurse(np.array([float(a) for a in ar]), np.broadcast_to(drive, x.shape))

    functions = {
        **_OF_ONE,
        **_OF_TWO,
        "IF": np.where,
        "GAUSS": lambda: random.standard_normal(len(x)),
        "RAND": lambda: random.random(len(x)),
        "AR": autoregression,
    }
    comparisons = {key: lambda a, b, test=test: 1.0 * test(a, b) for key, test in _COMPARISONS.items()}
    evaluator = SimpleEval(_OPERATORS | comparisons, functions, names)
    for line, name, tree in tracked(lines):
        try:
            with np.errstate(all="ignore"):  # IF may discard the values that are undefined
                names[name] = evaluator.eval("", tree)
        except RecursionError:
            raise FormulaError(line, "The expression is too long: split it over several names.") from None
        except TypeError:
            raise FormulaError(line, "The coefficients of AR must be numbers that do not vary.") from None
    y = np.array(np.broadcast_to(names["Y"], x.shape), dtype=float)
    if len(bad := np.flatnonzero(~np.isfinite(y))):
        raise FormulaError(
            lines[-1][0],
            f"Y is undefined or too large at X = {x[bad[0]]:.15g}. Change the x range, or use IF.",
        )
    return y


def _parse(formula: str, known: set[str]) -> Iterator[tuple[int, str, ast.expr]]:
    line, name = 1, ""
    for number, text in enumerate(formula.upper().splitlines(), 1):
        if not (text := text.partition("#")[0].strip()):
            continue
        if not (match := re.fullmatch(r"([^\W\d]\w*)\s*=(.*)", text)):
            raise FormulaError(number, "Write NAME=expression, as in Y=SIN(2*PI*X/20).")
        line, name = number, match[1]
        if name in ("X", "PI"):
            raise FormulaError(line, f"{name} cannot be changed: use another name.")
        try:
            tree = ast.parse(match[2].strip().replace("^", "**"), mode="eval")
            _check(tree, known)
        except ForewaveError as error:
            raise FormulaError(line, str(error)) from None
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            problem = "This is not an expression. Check the brackets, and write * between factors."
            raise FormulaError(line, problem) from None
        known.add(name)
        yield line, name, tree.body
    if name != "Y":
        raise FormulaError(line, "The last line must give Y, as in Y=SIN(2*PI*X/20).")


def _check(tree: ast.AST, known: set[str]) -> None:
    """Refuse all but arithmetic, and make every number a float: whole numbers could grow without bound."""
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        if (
            not isinstance(node, _ALLOWED)
            or (node in called and not isinstance(node, ast.Name))
            or (isinstance(node, ast.Constant) and not isinstance(node.value, int | float))
        ):
            raise ForewaveError("Use only numbers, names, functions, + - * / ^ % and comparisons.")
        match node:
            case ast.Constant(value=int(value)):
                node.value = float(value)
            case ast.Compare(ops=[_, _, *_]):
                raise ForewaveError("Compare two values at a time, as in (1<X)*(X<3).")
            case ast.Call(func=ast.Name(id=name), args=given):
                if name not in FUNCTIONS:
                    raise ForewaveError(f"There is no function {name}.{_nearest(name, set(FUNCTIONS))}")
                if len(given) not in (wanted := FUNCTIONS[name]):
                    count = f"{wanted[0]} to {wanted[-1]} values" if wanted[1:] else counted(wanted[0], "value")
                    raise ForewaveError(f"{name} takes {count}, not {len(given)}.")
            case ast.Name(id=name) if node not in called and name not in known:
                raise ForewaveError(f"{name} is not defined on an earlier line.{_nearest(name, known)}")


def _nearest(name: str, known: set[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in get_close_matches(name, sorted(known), n=1))
