"""The kinds of value that an option can hold. Each checks a value, reads it from text and writes it as text."""

import math
import numbers
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np


class Kind:
    """`check` takes a value or its `text`, and raises ValueError or TypeError if it is not what is `wanted`."""

    repeats: ClassVar[bool] = False  # it is a list, whose flag is given once for each item, in the singular

    @property
    def wanted(self) -> str:
        raise NotImplementedError

    def check(self, value: Any) -> Any:
        raise NotImplementedError

    def text(self, value: Any) -> str:
        return str(value)


def require(condition: object) -> None:
    if not condition:
        raise ValueError


@dataclass(frozen=True)
class Integer(Kind):
    low: int
    high: int

    @property
    def wanted(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"

    def check(self, value: Any) -> int:
        whole = int(value)
        require(not isinstance(value, bool) and whole == float(value) and self.low <= whole <= self.high)
        return whole


@dataclass(frozen=True)
class Number(Kind):
    low: float = -math.inf
    high: float = math.inf

    @property
    def wanted(self) -> str:
        if math.isinf(self.high):
            return "a number" if math.isinf(self.low) else f"a number of at least {self.low:g}"
        return f"a number from {self.low:g} to {self.high:g}"

    def check(self, value: Any) -> float:
        number = float(value)
        require(not isinstance(value, bool | np.bool_) and math.isfinite(number) and self.low <= number <= self.high)
        return number

    def text(self, value: Any) -> str:
        return repr(value).removesuffix(".0")


@dataclass(frozen=True)
class Choice(Kind):
    labels: Mapping[str, str]

    @property
    def wanted(self) -> str:
        return "one of " + ", ".join(self.labels)

    def check(self, value: Any) -> str:
        key = str(value).strip().lower().replace(" ", "-").replace("_", "-")
        require(key in self.labels)
        return key


class Floor(Kind):
    """A number, "auto", or None."""

    @property
    def wanted(self) -> str:
        return "auto, none or a number"

    def check(self, value: Any) -> float | str | None:
        word = str(value).strip().lower()
        return None if word == "none" else word if word == "auto" else Number().check(value)

    def text(self, value: Any) -> str:
        return Number().text(value) if isinstance(value, float) else str(value).lower()


class Flag(Kind):
    @property
    def wanted(self) -> str:
        return "true or false"

    def check(self, value: Any) -> bool:
        word = str(value).lower()
        require(word in ("true", "yes", "1", "false", "no", "0"))
        return word in ("true", "yes", "1")

    def text(self, value: Any) -> str:
        return str(value).lower()


@dataclass(frozen=True)
class Integers(Kind):
    """A list, as in "1,12"; `length` fixes how many."""

    each: Integer
    length: int | None = None

    @property
    def wanted(self) -> str:
        count = f"{self.length} whole numbers" if self.length else "a list of whole numbers"
        return f"{count} from {self.each.low:,} to {self.each.high:,}"

    def check(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, str):
            value = re.split(r"[,;\s]+", value.strip(" ()[]"))
        items = tuple(self.each.check(item) for item in ([value] if np.isscalar(value) else value))
        require(len(items) == self.length if self.length else items)
        return items

    def text(self, value: Any) -> str:
        return ",".join(map(str, value))


class Sweep(Integers):
    """One number or an ascending set, as in "24", "10:50:2" (which includes 50) or "4,8,16"."""

    @property
    def wanted(self) -> str:
        return f"{self.each.wanted}, or a rising range of them such as 10:50:1"

    def check(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, str) and ":" in value:
            first, last, step, *rest = (*map(int, value.split(":")), 1)
            require(step > 0 and len(rest) < 2)
            value = range(first, last + 1, step)
        return tuple(sorted(set(super().check(value))))

    def text(self, value: Any) -> str:
        steps = set(np.diff(value).tolist())
        return f"{value[0]}:{value[-1]}:{steps.pop()}" if len(steps) == 1 else super().text(value)


class Position(Kind):
    """An x value: a float, or a date as ISO text."""

    @property
    def wanted(self) -> str:
        return "a number, or a date such as 2024-01-31"

    def check(self, value: Any) -> float | str:
        if not isinstance(value, numbers.Real):
            text = str(value).strip()
            if re.match(r"\d{4}-\d\d", text):
                np.datetime64(re.sub(r"(Z|[-+]\d\d:\d\d)$", "", text), "us")  # the axis applies the offset
                return text
        return Number().check(value)

    def text(self, value: Any) -> str:
        return value if isinstance(value, str) else Number().text(value)
