"""Readings as programs print them, such as "12:00:01 -> t=20.1 rh=45", turned into rows and columns."""

import re
from collections import Counter

from forewave.io.infer.dates import is_time
from forewave.progress import tracked

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_READING = re.compile(
    rf"(?<!\w)([^\W\d]\w{{0,30}}(?: [^\W\d]\w{{0,30}}){{0,2}}(?: ?[(\[][^()\[\]]{{1,10}}[)\]])?)"
    rf" ?[:=][ \t]*({_NUMBER}|nan)"
    r"(?![\d:]|[-./]\d)(?: ?[*°]?[^\W\d]{1,4}(?:/\w{1,3})?\b(?! ?[:=(\[]))?"
)
_STAMP = re.compile(r"\[?([\d:./ T-]{4,32}?)\]?(?: ->|[ ,;\t])[ \t]*(?![\d ])")
_ARROW = re.compile(r"(?m)^(\d\d:\d\d:\d\d(?:\.\d+)?) -> ")
_VECTOR = re.compile(rf"(?<!\S)\(({_NUMBER}(?: {_NUMBER})+)\)")
_FEWEST = 5  # times that a label must come


def tabulated(text: str, lines: list[str]) -> str:
    """The text as a table, if most of its first `lines` are printed readings; otherwise the text itself."""
    lines = [line[:1000] for line in lines[:200] if line.strip()]
    found = [[label for label, _ in _READING.findall(line)] if ":" in line or "=" in line else [] for line in lines]
    counts = Counter(label for labels in found for label in set(labels))
    labels = [label for label in dict.fromkeys(label for own in found for label in own) if counts[label] >= _FEWEST]
    held = [line for line, own in zip(lines, found, strict=True) if own and set(own) <= set(labels)]
    if 2 * len(held) > len(lines) and all(map(_is_only_readings, held[:20])):
        return _table(text.split("\n"), labels)
    if 2 * len(timed := [line for line in lines if _ARROW.match(line)]) > len(lines):
        return _ARROW.sub(r"\1" + next((mark for mark in "\t;," if mark in timed[-1]), " "), text)
    return _VECTOR.sub(r"\1", text) if 2 * sum(bool(_VECTOR.search(line)) for line in lines) > len(lines) else text


def _is_only_readings(line: str) -> bool:
    """Whether the line is no row of a table that happens to have a setting in one of its cells."""
    return len(re.findall(_NUMBER, _READING.sub("", _stamp(line)[1]))) <= (line.lstrip()[:1].isalpha())


def _stamp(line: str) -> tuple[str, str]:
    """The time with which a line begins, if any, and the rest."""
    found = _STAMP.match(line)
    return (found[1], line[found.end() :]) if found and is_time(found[1]) else ("", line)


def _table(lines: list[str], labels: list[str]) -> str:
    """A column for each label. A row may take several lines, and ends where a label comes again."""
    rows: list[dict[str, str]] = []
    for start in tracked(range(0, len(lines), 10_000)):
        for stamp, rest in map(_stamp, lines[start : start + 10_000]):
            own = {label: value for label, value in reversed(_READING.findall(rest[:1000])) if label in labels}
            if own and (not rows or own.keys() & rows[-1].keys()):
                rows.append({"Time": stamp} if stamp else {})
            if own:
                rows[-1] |= own
    names = ["Time"] * any("Time" in row for row in rows[:20] if "Time" not in labels) + labels
    return "\n".join(["\t".join(names), *("\t".join(row.get(name, "") for name in names) for row in rows)])
