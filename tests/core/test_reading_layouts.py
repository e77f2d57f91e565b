"""A known series in random layouts comes back, or gets a message; it never comes back as other numbers."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from forewave import read
from forewave.errors import ForewaveError

TITLES = ["Station 12, upper field", "Exported by Logger 2.1", "Größe 40.10 100.20 1500 m", "# gain = 5", "", "Run 7"]
NAMES = {"utf-8": "Δp", "utf-8-sig": "Größe", "utf-16": "Höhe", "cp1252": "T °C", "cp850": "Größe"}
NAMES |= {"cp1251": "Уровень", "shift_jis": "気温ポ", "gb18030": "温度"}
SPELLINGS = {
    "%Y-%m-%d %H:%M:%S": "15min",
    "%Y-%m-%dT%H:%M": "h",
    "%d.%m.%Y %H:%M": "6h",
    "%m/%d/%Y %I:%M %p": "6h",
    "%d/%m/%Y": "D",
    "%d-%b-%Y": "B",
    "%b %Y": "MS",
    "%Y%m%d": "D",
    "%Y%m%d%H": "h",
    "%Y-%m": "MS",
    "%Y|%m": "MS",
    "%Y|%m|%d|%H": "3h",
    "%m|%d|%Y": "D",
    "%Y|%j|%H%M": "30min",
    "%Y-%m-%d|%H:%M": "2h",
    "%Y-%m-%d|%H": "h",
    "": None,
}
HEADINGS = {"%Y": "Year", "%m": "Month", "%d": "Day", "%H": "Hour", "%j": "DOY", "%H%M": "HHMM", "%H:%M": "Time"}


def layout(rng):
    """The bytes of a file, and the x and y that it holds."""
    count = int(rng.integers(30, 120))
    y = rng.choice([0, 20, 900]) + rng.choice([1, 30]) * (np.sin(0.4 * np.arange(count)) + rng.normal(0, 0.2, count))
    y = y.round(2) + 0.0
    spelling = str(rng.choice(list(SPELLINGS)))
    separator, encoding = str(rng.choice([",", ";", "\t", "|"])), str(rng.choice(list(NAMES)))
    mark = "," if separator == ";" and rng.random() < 0.7 else "."
    extras = {
        "Record": np.maximum(0, np.arange(count) - rng.integers(3)) + rng.choice([0, 1, 5310]),
        "Station": np.full(count, 433),
        "Site": np.full(count, "Upper field"),
        "QC": rng.choice([1, 3, 9], count, p=[0.6, 0.3, 0.1]),
        "Status": rng.choice(["ok", "est"], count),
    }
    if spelling:
        start = pd.Timestamp("2019-01-01") + pd.Timedelta(days=int(rng.integers(1500)))
        index = pd.date_range(start, periods=count, freq=SPELLINGS[spelling])
        x = index.to_numpy().astype("datetime64[us]")
        times = {HEADINGS.get(part, "Date"): index.strftime(part) for part in spelling.split("|")}
        extras |= {"Weekday": index.dayofweek, "Qtr": index.quarter} if index.freqstr in ("D", "MS") else {}
    else:
        x = (rng.integers(50) + np.arange(count)) / 8
        times = {"Time (s)": [str(value).replace(".", mark) for value in x]}
    chosen = [str(name) for name in rng.permutation(list(extras))[: rng.integers(4)]]
    first, second = np.sort(rng.integers(len(chosen) + 1, size=2))
    before, between, after = ({name: extras[name] for name in part} for part in np.split(chosen, [first, second]))
    columns = before | times | between | {NAMES[encoding]: [f"{value:.2f}".replace(".", mark) for value in y]} | after
    rows = list(zip(*columns.values(), strict=True))[:: rng.choice([1, 1, -1]) if "Record" not in chosen else 1]

    text, end = io.StringIO(), str(rng.choice(["\n", "\r\n"]))
    text.writelines(title + end for title in rng.permutation(TITLES)[: rng.integers(4)])
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator=end, quoting=int(quoting)).writerows([list(columns), *rows])
    text.write(str(rng.choice(["", "", f"{end}Source: office of 2024{end}", f"Total{separator}{y.sum():.0f}{end}"])))
    data = text.getvalue().encode(encoding, "replace")
    return gzip.compress(data) if rng.random() < 0.1 else data, x, y


@pytest.mark.parametrize("seed", range(3))
def test_a_series_comes_back_from_any_layout(seed, tmp_path):
    rng, refused = np.random.default_rng(seed), 0
    for _ in range(100):
        data, x, y = layout(rng)
        (tmp_path / "a.csv").write_bytes(data)
        try:
            series = read(tmp_path / "a.csv")
        except ForewaveError as error:
            assert error.__cause__ is None
            refused += 1
        else:
            assert np.array_equal(series.y, y) and np.array_equal(series.x, x), data[:400]
    assert refused <= 3
