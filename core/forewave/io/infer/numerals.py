"""Numbers as people write them: 1,234.5 and 1.234,5, (12), 0.1D-01, $5 and 3 V."""

import re
import unicodedata
from collections.abc import Iterable

MISSING = re.compile(
    r"|[-–—.:?*_…]+|: [a-z]{1,2}|[-+]?(?:nan|1\.#(?:ind|qnan)\d*)|n[./]?[ad]\.?|nat|null|none|nil|missing|no ?data"
    r"|<na>|\\n|#(?:n/a|nv|[a-z/0]+[!?]|##+)",
    re.IGNORECASE,
)


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    """A star, a hash or a letter in brackets at the end marks an estimate, which is still a value."""
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}|\d+"
    return re.compile(
        rf"(?P<open>\()?(?:(?P<sign>[-+]) *)?(?:(?P<money>[$€£¥₹]) ?(?P<late>-)?)?"
        rf"(?=[{decimal}]?\d)(?P<whole>{whole})?(?:[{decimal}](?P<part>\d*))?(?:[ed](?P<power>[-+]?\d+))?"
        r"(?P<minus>-)?(?: ?(?P<unit>[%‰$€£¥₹°]|°?[^\W\d_]{1,4}(?:/[^\W\d_]{1,3}2?| [ad]c)?))?(?(open)\))"
        r"(?: ?(?:\*+|[#†]|\([a-z]\)|\[[a-z]\]))?",
        re.IGNORECASE,
    )


_NUMBERS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_ACCOUNTING = re.compile(r" *([$€£¥₹]) *(?:-|\(([\d.,]+)\)) *")  # Excel's zero and negatives
_YEAR = re.compile(r"(?:[A-Z]{1,2} ?)?(1[5-9]\d\d|2[01]\d\d)(?:[-–/](\d\d|\d{4}))?(?: ?(?:[\[(].*[\])]|\*+))?")
_GROUPED = re.compile(r"[-+(]?[1-9]\d{0,2}[.,]\d{3}\)?")


def number_in(text: str, decimal: str) -> tuple[float, str] | None:
    """The number and its unit, if the text is one."""
    if decimal == "." and "_" not in text:
        try:
            return float(text), ""
        except ValueError:
            pass
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    if accounting := _ACCOUNTING.fullmatch(text):
        text = f"({accounting[1]}{accounting[2]})" if accounting[2] else f"{accounting[1]}0"
    found = _NUMBERS[decimal].fullmatch(text.strip()) if len(text) < 400 else None
    if not found:
        return None
    whole = found["whole"] or "0"
    if decimal == "," and found["money"] and len(found["part"] or "") == 3 and _GROUPED.fullmatch(f"{whole},000"):
        return None  # prices have no three decimals, so $11,200 is eleven thousand
    digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    negative = found["open"] or found["sign"] == "-" or found["late"] or found["minus"]
    value = float(f"{digits}.{found['part'] or 0}e{found['power'] or 0}")
    return -value if negative else value, found["money"] or found["unit"] or ""


def year_in(text: str) -> int | None:
    """The year in 1990, FY1990 or 1990 [YR1990], and the first one of a financial year such as 1990/91."""
    found = _YEAR.fullmatch(text.strip())
    return int(found[1]) if found and (not found[2] or str(int(found[1]) + 1).endswith(found[2])) else None


def complex_in(text: str) -> complex | None:
    """A number as Python, MATLAB or a spreadsheet writes it: 1.5, (1+2j) or 1 - 2i."""
    try:
        return complex(re.sub(r"[iI](?=\)?$)", "j", text.replace(" ", "").replace(",", ".").replace("+-", "-")))
    except ValueError:
        return None


def is_complex(text: str) -> bool:
    """Whether the text has both parts: 5 J alone is an energy."""
    return bool(re.search(r"[\d.] ?[-+][- ]?[\d.][\d.,eE+-]*[ij]\)? *$", text)) and complex_in(text) is not None


def decimal_of(cells: Iterable[str]) -> str | None:
    """The decimal mark that these cells prove, if they prove one: 1,234 and 1.234 do not."""
    votes = 0
    for cell in cells:
        if "." in cell or "," in cell:
            votes += bool(number_in(cell, ".")) - bool(number_in(cell, ","))
    return "." if votes > 0 else "," if votes < 0 else None


def thousands_of(cells: Iterable[str]) -> str | None:
    """The mark that groups thousands in a column such as 987, 1.020, 1.100.

    Numbers written with fixed decimals all have the mark, and others have no zero at the end.
    """
    cells = [cell.strip() for cell in cells]
    marked = [cell for cell in cells if _GROUPED.fullmatch(cell)]
    bare = [cell for cell in cells if re.fullmatch(r"-?\d{1,3}", cell)]
    padded = any(cell.endswith("0") for cell in marked)
    if marked and any(abs(int(cell)) >= (10 if padded else 500) for cell in bare):
        return "," if "," in marked[0] else "."
    return None
