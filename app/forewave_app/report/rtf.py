"""The pieces of an RTF document, as 7-bit text. Lengths are twips, 1,440 to the inch."""

import re
import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate

WIDTH = 9638  # of the text on an A4 page
_LETTER = 100  # the width of a digit in a table, with a little to spare
_ROOMY = 1.4  # times the width that a narrow table needs
PLAIN, BOLD, MUTED, ALERT = "", r"\b", r"\cf1", r"\cf2"
OPENING = (
    r"{\rtf1\ansi\ansicpg1252\deff0\uc1{\fonttbl{\f0\fswiss Arial;}}"
    r"{\colortbl;\red100\green108\blue121;\red198\green43\blue54;\red211\green215\blue222;\red244\green245\blue247;}"
    r"{\stylesheet{\s0 Normal;}{\s1\outlinelevel0\b\fs28 heading 1;}}"
    r"\paperw11906\paperh16838\margl1134\margr1134\margt1134\margb1134"
    r"{\footer\pard\qr\fs16\cf1{\field{\*\fldinst PAGE}{\fldrslt 1}}\par}"
    "\n"
)
CLOSING = "}\n"


def escaped(text: str) -> str:
    def units(found: re.Match[str]) -> str:
        codes = struct.iter_unpack("<h", found[0].encode("utf-16-le", "replace"))
        return "".join(rf"\u{code}?" for (code,) in codes)

    text = re.sub(r"[\\{}]", r"\\\g<0>", re.sub(r"[\x00-\x1f]+", " ", text))
    return re.sub(r"[^\x00-\x7e]+", units, text)


def paragraph(text: str, style: str = PLAIN, points: int = 10, *, keep: bool = False) -> str:
    """With `keep`, it stays on the page of what follows."""
    together = r"\keepn" * keep
    return rf"\pard\plain{together}\sa80{{\fs{2 * points}{style} {escaped(text)}}}\par" + "\n"


def heading(text: str, *, new_page: bool = False) -> str:
    start = r"\pagebb" * new_page
    return rf"\pard\plain\s1\outlinelevel0\keepn{start}\sb240\sa100{{\b\fs28 {escaped(text)}}}\par" + "\n"


def subheading(text: str) -> str:
    return rf"\pard\plain\keepn\sb200\sa80{{\b\fs22 {escaped(text)}}}\par" + "\n"


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Numbers under a header, as wide as they need. Columns that do not fit go on below, after the first again."""
    needs = [
        min(WIDTH // 2, _LETTER * (2 + max(map(len, [*name.split(), *cells, ""]))))
        for name, *cells in zip(*rows, strict=True)
    ]
    parts = [[0]] if needs else []
    for at in range(1, len(needs)):
        if sum(needs[each] for each in parts[-1]) + needs[at] > WIDTH:
            parts.append([0])
        parts[-1].append(at)
    for number, part in enumerate(parts):
        yield paragraph("", points=4) * bool(number)
        shares = [needs[at] for at in part]
        width = min(WIDTH, round(_ROOMY * sum(shares)))
        for index, cells in enumerate(rows):
            yield row([cells[at] for at in part], shares, PLAIN if index else BOLD, range(1, len(part)), width)


def row(
    cells: Sequence[str], shares: Sequence[float], style: str = PLAIN, right: Sequence[int] = (), width: int = WIDTH
) -> str:
    """One row of a table. A bold one is its header; the columns in `right` hold numbers."""
    header, shade = (r"\trhdr", r"\clcbpat4") if style == BOLD else ("", "")
    edges = (round(width * share / sum(shares)) for share in accumulate(shares))
    frame = "".join(rf"\clbrdrb\brdrs\brdrw10\brdrcf3{shade}\cellx{edge}" for edge in edges)
    texts = "".join(
        r"\pard\plain\intbl\sb30\sa30" + r"\qr" * (at in right) + rf"\fs17{style} {escaped(cell)}\cell"
        for at, cell in enumerate(cells)
    )
    return rf"\trowd\trgaph80\trkeep{header}{frame}{texts}\row" + "\n"


def picture(png: bytes) -> str:
    """As wide as the text."""
    width, height = struct.unpack(">II", png[16:24])
    size = rf"\picw{width}\pich{height}\picwgoal{WIDTH}\pichgoal{WIDTH * height // width}"
    digits = png.hex("\n", -64)
    return rf"\pard\plain\sb80{{\pict\pngblip{size}" + f"\n{digits}" + "}\\par\n"
