"""The main tidal constituents, and those of them that a record can tell apart."""

import numpy as np

# Degrees an hour: the mean lunar day, and the mean longitudes of the Moon, the Sun and the lunar perigee.
_SPEEDS = (14.4920521, 0.5490165, 0.0410686, 0.0046418)
_YEAR = 365 * 24
# The multiples of those in each constituent (Doodson, 1921), in the order of their usual size in coastal waters.
_CONSTITUENTS = {
    "M2": (2, 0, 0, 0), "K1": (1, 1, 0, 0), "S2": (2, 2, -2, 0), "O1": (1, -1, 0, 0), "N2": (2, -1, 0, 1),
    "M4": (4, 0, 0, 0), "P1": (1, 1, -2, 0), "K2": (2, 2, 0, 0), "Q1": (1, -2, 0, 1), "MS4": (4, 2, -2, 0),
    "M6": (6, 0, 0, 0), "MN4": (4, -1, 0, 1), "NU2": (2, -1, 2, -1), "L2": (2, 1, 0, -1), "MU2": (2, -2, 2, 0),
    "2N2": (2, -2, 0, 2), "2MS6": (6, 2, -2, 0), "2MN6": (6, -1, 0, 1), "T2": (2, 2, -3, 0), "LDA2": (2, 1, -2, 1),
    "MK3": (3, 1, 0, 0), "MO3": (3, -1, 0, 0), "M3": (3, 0, 0, 0), "J1": (1, 2, 0, -1), "NO1": (1, 0, 0, 1),
    "OO1": (1, 3, 0, 0), "M8": (8, 0, 0, 0), "3MS8": (8, 2, -2, 0), "MK4": (4, 2, 0, 0), "S4": (4, 4, -4, 0),
    "2SM2": (2, 4, -4, 0), "MSN2": (2, 3, -2, -1), "EPS2": (2, -3, 2, 1), "2MK6": (6, 2, 0, 0), "2SM6": (6, 4, -4, 0),
    "SK3": (3, 3, -2, 0), "RHO1": (1, -2, 2, -1), "2Q1": (1, -3, 0, 2), "S1": (1, 1, -1, 0), "SA": (0, 0, 1, 0),
    "SSA": (0, 0, 2, 0), "MF": (0, 2, 0, 0), "MM": (0, 1, 0, -1), "MSF": (0, 2, -2, 0),
}  # fmt: skip
FREQUENCIES = {name: float(np.dot(multiples, _SPEEDS)) / 360 for name, multiples in _CONSTITUENTS.items()}  # an hour


def resolved(count: int, hours: float) -> dict[str, float]:
    """The constituents that `count` samples, so many `hours` apart, resolve; in cycles a sample.

    By Rayleigh's criterion, each drifts a whole cycle over the record against the mean level and all larger ones. It
    must also lie below half the sampling rate, by as much against its own alias. In less than a year the
    weather is larger than the constituents of a fortnight and longer, which would only carry it on.
    """
    kept: dict[str, float] = {}
    for name, frequency in FREQUENCIES.items():
        if not _CONSTITUENTS[name][0] and count * hours < _YEAR:
            continue
        cycles = frequency * hours
        if cycles < 0.5 and all(abs(cycles - other) * count >= 1 for other in (0.0, 1 - cycles, *kept.values())):
            kept[name] = cycles
    return kept
