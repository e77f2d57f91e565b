"""Extending complex signals by half with default settings, beside nmrglue's `lp` with its own.

Usage: complex.py FOLDER, where each CSV file has a time, a real and an imaginary column.
"""

import sys
from pathlib import Path

import numpy as np
from nmrglue.process.proc_lp import lp

import forewave as fw


def ratios(z):
    """Our RMSE over nmrglue's, and our largest value over the data's, for each length and start."""
    for count in (128, 256, 512, 1024, 2048):
        for start in (0, 100, 1500):
            y, future = np.split(z[start : start + count * 3 // 2], [count])
            if len(future) == count // 2:
                ours, theirs = fw.predict(y, n=len(future)).predicted, lp(y, pred=len(future))[count:]
                yield np.linalg.norm(ours - future) / np.linalg.norm(theirs - future), abs(ours).max() / abs(y).max()


def main():
    records = {path.stem: np.array(list(ratios(fw.read(path).y))) for path in sorted(Path(sys.argv[1]).glob("*.csv"))}
    print("| Record | Cases | RMSE over nmrglue's | Worst | Largest value over the data's |\n|---|---|---|---|---|")
    for name, found in (records | {"all": np.vstack(list(records.values()))}).items():
        errors, sizes = found.T
        print(
            f"| {name} | {len(found)} | {np.exp(np.log(errors).mean()):.2f} | {errors.max():.2f} | {sizes.max():.2f} |"
        )


if __name__ == "__main__":
    main()
