"""Opening and saving files, beside the fastest plain readers: python tests/benchmarks/files.py"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from forewave import read
from forewave.data.table import Column, Table
from forewave.io.formats import table_text, write_table

ROWS = 1_000_000
SHEET_ROWS = 200_000


def seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def compare(name, peer_name, peer, ours):
    theirs, own = np.min([(seconds(peer), seconds(ours)) for _ in range(3)], axis=0)
    print(f"| {name} | {peer_name} | {theirs:.2f} | {own:.2f} | {own / theirs:.2f} |", flush=True)


def table(x, y):
    return Table((Column("t", x), Column("y", y)))


def main(folder):
    y = np.random.default_rng(0).normal(size=ROWS)
    x = np.arange(ROWS) / 1000
    dates = (np.datetime64("2020-01-01T00:00") + np.arange(ROWS).astype("timedelta64[m]")).astype("datetime64[us]")
    print("| Job | Peer | Peer, CPU s | Forewave, CPU s | Ratio |\n|---|---|---|---|---|")
    path = folder / "a.csv"
    for name, own, types in (
        ("17 digits", table(x, y), float),
        ("4 decimals", table(x, y.round(4)), float),
        ("ISO dates", table(dates, y.round(4)), "datetime64[us],float"),
    ):
        write_table(own, path)
        compare(
            f"Open a CSV, {ROWS:,} × 2, {name}",
            "numpy.loadtxt",
            lambda types=types: np.loadtxt(path, types, delimiter=",", skiprows=1),
            lambda: read(path),
        )
    book = folder / "a.xlsx"
    for name, own in (("numbers", x), ("dates", dates)):
        write_table(table(own[:SHEET_ROWS], y[:SHEET_ROWS]), book)
        compare(
            f"Open an xlsx, {SHEET_ROWS:,} × 2, {name}",
            "python-calamine",
            lambda: CalamineWorkbook.from_path(book).get_sheet_by_index(0, load_merged_cells=False).to_python(),
            lambda: read(book),
        )
    frame = pd.DataFrame({"t": x, "y": y})
    compare(
        f"Make CSV text, {ROWS:,} × 2",
        "pandas",
        lambda: frame.to_csv(index=False),
        lambda: table_text(table(x, y)),
    )
    compare(
        "Save an xlsx, 20,000 × 2",
        "pandas and openpyxl",
        lambda: frame[:20_000].to_excel(book, index=False, engine="openpyxl"),
        lambda: write_table(table(x[:20_000], y[:20_000]), book),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
