"""A table of candidate models and their scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from forewave.arrays import Floats


@dataclass(frozen=True, eq=False)
class Selection:
    """Each candidate has a label, a position on an axis named `title`, and the options that pick it.

    Lower scores are better. `chosen` indexes the candidates that the result uses.
    """

    title: str
    labels: tuple[str, ...]
    positions: Floats
    scores: Mapping[str, Floats]
    choices: tuple[Mapping[str, Any], ...]
    chosen: tuple[int, ...]
    weights: Floats | None = None  # each candidate's share, where the result is a blend of them
