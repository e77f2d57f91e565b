"""A plant's transfer function as a few lines for MATLAB, SciPy or python-control."""

from collections.abc import Iterable

import numpy as np

from forewave.models.system.plant import Plant

LANGUAGES = {"matlab": "MATLAB", "scipy": "SciPy", "control": "python-control"}


def transfer_function(plant: Plant, step: float, language: str) -> str:
    """Code that defines `plant` and `offset`, with the output equal to the offset plus the plant's response.

    All three take descending powers of z, so both polynomials are filled up to one length.
    """
    size = max(len(plant.a), plant.b.shape[1])
    a = _list(np.pad(plant.a, (0, size - len(plant.a))).tolist())
    rows = [_list(np.trim_zeros(np.pad(b, (0, size - len(b))), "f").tolist() or [0.0]) for b in plant.b]
    step, one = float(f"{step:.15g}"), len(rows) == 1
    if language == "matlab":
        numerators, denominators = (parts[0] if one else f"{{{', '.join(parts)}}}" for parts in (rows, [a] * len(rows)))
        return f"plant = tf({numerators}, {denominators}, {step});\noffset = {plant.offset};\n"
    if language == "scipy":
        each = [f"signal.dlti({b}, {a}, dt={step})" for b in rows]
        return f"from scipy import signal\n\nplant = {each[0] if one else _list(each)}\noffset = {plant.offset}\n"
    numerators, denominators = (parts[0] if one else f"[{_list(parts)}]" for parts in (rows, [a] * len(rows)))
    return f"import control\n\nplant = control.tf({numerators}, {denominators}, {step})\noffset = {plant.offset}\n"


def _list(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"
