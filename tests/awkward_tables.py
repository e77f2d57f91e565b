"""Tables that are hard to save exactly."""

import numpy as np

from forewave.data.table import Column, Table
from forewave.io.formats import FORMATS

SAVED = [key for key, format in FORMATS.items() if format.writer and not format.is_sound]
_rng = np.random.default_rng(0)
NUMBERS = np.array(
    [
        0.1 + 0.2,
        1 / 3,
        np.pi * 1e-300,
        1e300,
        -0.0,
        np.nan,
        7,
        *_rng.normal(size=300) * 10 ** _rng.uniform(-20, 20, 300),
    ]
)
DATES = {
    name: (np.datetime64(first) + np.timedelta64(*step) * np.arange(14)).astype("datetime64[us]")
    for name, first, step in (
        ("days", "2024-02-20", (1, "D")),
        ("minutes", "2024-02-28T23:00", (6, "m")),
        ("milliseconds", "2024-02-28T23:59:59.000", (125, "ms")),
        ("old months", "1899-06", (1, "M")),
    )
}


def number_table():
    return Table((Column("Größe µ", np.arange(len(NUMBERS)) / 10), Column("=1+1", NUMBERS)))


def dated_table(dates):
    return Table((Column("Date", dates), Column("Level", np.sin(np.arange(len(dates)) + 1))))


def assert_same_bits(found, expected):
    found, expected = np.array(found, dtype=float), np.array(expected, dtype=float)
    np.testing.assert_array_equal(found, expected)
    known = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(found[known]), np.signbit(expected[known]))
