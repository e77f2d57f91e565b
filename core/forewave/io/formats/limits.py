"""How much Forewave opens."""

from forewave.errors import ForewaveError

MOST_VALUES = 50_000_000
MOST_COLUMNS = 100_000
MOST_BYTES = 1_500_000_000  # of a file, and of a workbook once unpacked


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_VALUES:
        raise ForewaveError(
            f"It has about {rows * columns:,} cells, and the limit is {MOST_VALUES:,} values. Open a part of it."
        )
    if columns > MOST_COLUMNS:
        raise ForewaveError(
            f"It has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Open a part of it, or say that its series run along rows.",
            "series_in",
        )


def check_bytes(size: int, what: str = "It holds") -> None:
    if size > MOST_BYTES:
        raise ForewaveError(
            f"{what} {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:,.0f} MB. Open a part of it."
        )
