"""A summary's parts, as plain text and as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from forewave.models.coefficient import Coefficient

_MOST_ROWS = 60  # of one table of coefficients


@dataclass(frozen=True)
class Block:
    """A heading, lines of text, and a table whose first row names its columns."""

    heading: str
    lines: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


def number(value: float | None, digits: int = 6) -> str:
    return "" if value is None else f"{value:.{digits}g}"


def coefficient_block(heading: str, coefficients: Sequence[Coefficient], lines: Sequence[str] = ()) -> Block:
    """With the standard error, t and p, if any coefficient has them."""
    shown = coefficients[:_MOST_ROWS]
    rows = [("Term", "Value", "Std. error", "t", "p")]
    rows += [(c.name, number(c.value), number(c.error, 3), number(c.t, 3), number(c.p, 2)) for c in shown]
    width = 5 if any(c.error for c in shown) else 2
    more = [f"The first {_MOST_ROWS} of {len(coefficients):,} coefficients:"] * (len(shown) < len(coefficients))
    return Block(heading, [*lines, *more], [row[:width] for row in rows] if shown else ())


def as_text(blocks: Sequence[Block]) -> str:
    parts = []
    for block in blocks:
        widths = [max(map(len, column)) for column in zip(*block.rows, strict=True)]
        table = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in block.rows
        ]
        parts.append("\n".join([block.heading, *(f"  {line}" for line in (*block.lines, *table))]))
    return "\n\n".join(parts)


def as_html(blocks: Sequence[Block]) -> str:
    parts = []
    for block in blocks:
        parts += [f"<h4>{escape(block.heading)}</h4>", *(f"<p>{escape(line)}</p>" for line in block.lines)]
        if block.rows:
            tags = ["th"] + ["td"] * len(block.rows[1:])
            rows = (
                "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
                for tag, row in zip(tags, block.rows, strict=True)
            )
            parts.append("<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>")
    return "\n".join(parts)
