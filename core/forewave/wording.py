"""Small helpers for the sentences that users read."""

from collections.abc import Iterable


def listed(items: Iterable[object]) -> str:
    """ "a", "a and b", "a, b and c"."""
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def counted(count: int, noun: str) -> str:
    """ "1 point", "2,000 points"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
