"""Columns that are named as the real and the imaginary part of one value."""

import re
from typing import NamedTuple

from forewave.data.table import Table

_PAIRS = (("re(?:al)?(?:[ _]?part)?", "im(?:ag|aginary)?(?:[ _]?part)?"), ("i", "q"))  # I and Q are a receiver's names


class Part(NamedTuple):
    """What a name says of a complex value: "S11 Re" has the stem "S11", and is the real one of a `pair` of words."""

    stem: str
    pair: tuple[str, str]
    is_imaginary: bool


def complex_part(name: str) -> Part | None:
    for pair in _PAIRS:
        for is_imaginary, word in enumerate(pair):
            if found := re.search(rf"(?:(?<![^\W_])|(?<=[a-z\d])(?=[A-Z]))(?i:{word})(?![^\W_])", name):
                stem = re.sub(r"\(\)|\[\]", "", name[: found.start()] + name[found.end() :]).strip(" _.:-")
                return Part(" ".join(re.sub(r"^\((.*)\)$", r"\1", stem).split()), pair, bool(is_imaginary))
    return None


def complex_pair(table: Table, index: int) -> tuple[int, int] | None:
    """The real and the imaginary column, if this column is named as one of them and the other is there."""
    if not (own := complex_part(table.columns[index].name)):
        return None
    parts = [None if column.problem else complex_part(column.name) for column in table.columns]
    real, imag = own._replace(is_imaginary=False), own._replace(is_imaginary=True)
    return (parts.index(real), parts.index(imag)) if real in parts and imag in parts else None
