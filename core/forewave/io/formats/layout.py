"""The choices that settle how a file's cells are read, where the file itself leaves room for doubt."""

from dataclasses import dataclass

from forewave.options.declarations import Options, option
from forewave.options.kinds import Choice

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
ENCODINGS = {
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp850": "DOS (850)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (949)",
    "cp950": "Traditional Chinese (Big5)",
    "gb18030": "Simplified Chinese (GB18030)",
}


@dataclass(frozen=True)
class Layout(Options):
    """A file must be read again when one of these changes."""

    separator: str | None = option(
        None,
        Choice({key: key.capitalize() for key in SEPARATORS}),
        "Separator",
        "What stands between the columns of a text file.",
        "from the file",
    )
    decimal: str | None = option(
        None,
        Choice({"point": "Point (1.5)", "comma": "Comma (1,5)"}),
        "Decimal mark",
        "The decimal mark of numbers that are written as text.",
        "from the file",
    )
    date_order: str | None = option(
        None,
        Choice({"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}),
        "Date order",
        "How to read a date such as 01/02/03.",
        "the order that gives even steps",
    )
    series_in: str | None = option(
        None,
        Choice({"columns": "Columns", "rows": "Rows"}),
        "Series in",
        "Whether each series runs down a column or along a row.",
        "from the table's shape",
    )
    encoding: str | None = option(
        None,
        Choice(ENCODINGS),
        "Encoding",
        "The code page of a text file whose names come out garbled.",
        "Unicode or Western",
    )
