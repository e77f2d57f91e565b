"""A plant in words and in the user's units, for the summary and the window."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from forewave.data.series import Series
from forewave.io.infer.heading import split_unit
from forewave.models.modes.table import frequency_unit
from forewave.result.summary import Block, number

if TYPE_CHECKING:
    from forewave.procedures.system_result import SystemResult

_MOST_TERMS = 8  # of a polynomial that is written out


class Quantity(NamedTuple):
    name: str
    value: float
    error: float | None
    unit: str


def quantities(result: "SystemResult") -> list[Quantity]:
    """Each input's gain and delay, the offset, and the dynamics of each pole."""
    plant, output = result.plant, _unit(result, result.prepared.series)
    time = result.prepared.series.axis.step_unit
    found = []
    for index, each in enumerate(result.prepared.inputs):
        whose = f" of {each.name}" * (len(plant.b) > 1)
        if plant.b[index].any():
            gain = Quantity(f"Gain{whose}", plant.gains[index], plant.gain_errors[index], gain_unit(result, index))
            found += [gain, Quantity(f"Delay{whose}", plant.delays[index] * result.step, None, time)]
    found += [Quantity("Offset", plant.offset, plant.offset_error, output)] * (
        plant.has_offset and not plant.integrates
    )
    for place, pole in enumerate(result.dynamics, 1):
        which = f" {place}" * (len(result.dynamics) > 1)
        name = "Time constant" if pole.natural_frequency is None else "Decay time"
        found.append(Quantity(f"{name}{which}", pole.time_constant, pole.time_constant_error, time))
        if pole.natural_frequency is not None and pole.damping_ratio is not None:
            frequency = pole.natural_frequency, pole.natural_frequency_error, frequency_unit(time)
            found.append(Quantity(f"Natural frequency{which}", *frequency))
            found.append(Quantity(f"Damping ratio{which}", pole.damping_ratio, pole.damping_ratio_error, ""))
    return [
        Quantity(name, float(value), None if error is None or np.isnan(error) else float(error), unit)
        for name, value, error, unit in found
    ]


def gain_unit(result: "SystemResult", index: int) -> str:
    output, given = _unit(result, result.prepared.series), _unit(result, result.prepared.inputs[index])
    given = f"({given})" if "/" in given else given
    return f"{output or 1}/{given}" if given else output


def _unit(result: "SystemResult", series: Series) -> str:
    """A unit in the column's name holds only while no step has changed the values."""
    return series.unit or ("" if result.prepared.steps else split_unit(series.name)[1])


def equation(result: "SystemResult", digits: int = 5, most: int | None = None) -> str:
    """As in y = 2 + (0.5 z^-1) / (1 - 0.9 z^-1) u. A polynomial of more than `most` terms is cut short."""
    plant = result.plant
    below = f" / ({_polynomial(plant.a.tolist(), digits, most)})" * bool(plant.order)
    terms = [f"{plant.offset:.{digits}g}"] * (plant.has_offset and not plant.integrates)
    named = zip(result.model.names, plant.b.tolist(), strict=True)
    paths = [(f"({_polynomial(b, digits, most)})", name) for name, b in named if any(b)]
    if below and paths[1:]:
        terms.append(f"({' + '.join(map(' '.join, paths))}){below}")
    else:
        terms += [f"{above}{below} {name}" for above, name in paths]
    return f"{result.prepared.series.name} = {' + '.join(terms) or 0}"


def _polynomial(coefficients: list[float], digits: int, most: int | None) -> str:
    terms = [f"{value:.{digits}g}" + f" z^-{lag}" * bool(lag) for lag, value in enumerate(coefficients) if value]
    if most and len(terms) > most:
        terms[most - 2 : -1] = ["…"]
    return " + ".join(terms).replace("+ -", "- ")


def blocks(result: "SystemResult") -> list[Block]:
    rows = [(each.name, number(each.value), number(each.error, 3), each.unit) for each in quantities(result)]
    fits = {"the processed points": result.training_fit, "the predicted points": result.test_fit}
    lines = [f"The simulation fits {fit:z.1f}% on {name}." for name, fit in fits.items() if fit is not None]
    return [
        Block(
            "Plant", [equation(result, most=_MOST_TERMS), *lines], [("Quantity", "Value", "Std. error", "Unit"), *rows]
        )
    ]
