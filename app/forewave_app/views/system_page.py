"""What the window shows for System, and for FIR."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from forewave.models.modes.table import rounded
from forewave.options.declarations import Option
from forewave.procedures.system_result import SystemResult
from forewave.procedures.system_summary import gain_unit
from forewave.result.base import CONTENTS
from forewave_app.page import ADVANCED, Entry, Page, Readout

if TYPE_CHECKING:
    from forewave_app.forms.fields import Field

_POOR_FIT = 50.0


def _fit(result: SystemResult) -> Readout:
    tip = "100 (1 − |error| / |y − mean|) for the simulation, which uses the inputs alone. 100 is exact."
    if result.fit is None:
        return Readout("Fit", remark="Constant output", tip=tip)
    title, remark = "Fit", "On the fitted points"
    if result.test_fit is not None and result.point_scores:
        title, remark = "Test fit", f"MAE {result.point_scores.mae:.4g}"
        remark += "" if result.training_fit is None else f"\n{result.training_fit:.1f}% in training"
    figure = f"{result.fit:z.1f}%" if result.fit > -1000 else f"{result.fit:.2g}%"
    return Readout(title, figure, remark, tip, result.fit < _POOR_FIT)


def _gain(result: SystemResult) -> Readout:
    """That of the first input which has an effect."""
    plant, axis = result.plant, result.prepared.series.axis
    index = int(plant.b.any(axis=1).argmax())
    name = result.model.names[index]
    title = f"Gain, input {index + 1}" if plant.b[1:].size else "Gain"
    tip = f"The steady change of the output for one unit of {name}. The Plant view has all the figures."
    if not plant.b.any() or plant.integrates:
        return Readout("Gain", remark="Does not settle" if plant.integrates else "No effect", tip=tip)
    error = float(plant.gain_errors[index])
    spread = "" if math.isnan(error) else f"± {error:.2g} "
    wait = float(plant.delays[index] * axis.step)
    delay = f"Delay {wait:.4g} {axis.step_unit}" + "s" * (bool(axis.sampling.unit) and wait != 1)
    remark = f"{spread}{gain_unit(result, index)}\n{delay}".strip()
    return Readout(title, str(rounded(float(plant.gains[index]))), remark, tip)


def _resolved(result: SystemResult) -> dict[str, Any]:
    plant = result.plant
    taps = plant.b.shape[1]
    return {
        "order": (plant.order or (taps - int(plant.delays.min())) * bool(plant.b.any()),),
        "delay": tuple(plant.delays.tolist()),
        "taps": (taps,),
    }


def _field(option: Option) -> "Field | None":
    from forewave_app.forms.ar_fields import SweepField

    return SweepField(option) if option.name == "taps" else None


SYSTEM = Page(
    graph="simulation",
    tabs=("step", "bode", "poles", "plant", "criteria", "cross", "residuals", "acf", "compare"),
    groups={
        "Model": ("structure", "order", "delay", "taps"),
        "Range": ("x_start", "x_end", "holdout"),
        ADVANCED: ("level", "floor", "snr", "seed"),
    },
    readouts=lambda result: (_fit(result), _gain(result)),
    resolved=_resolved,
    views={
        "simulation": Entry("system.simulation", "SimulationView"),
        "step": Entry("system.responses", "StepView", "Step"),
        "bode": Entry("system.responses", "BodeView", "Bode"),
        "poles": Entry("system.plant", "PolesView", "Poles"),
        "plant": Entry("system.plant", "PlantView", "Plant"),
        "cross": Entry("system.responses", "CrossView", "Input test"),
    },
    titles={"criteria": "Selection"},
    elsewhere=("u",),
    lengths=("holdout", "delay", "taps"),
    output="Output",
    inputs="Inputs",
    content="table",
    contents=CONTENTS,
    noun="simulation",
    apply="Test file",
    field=_field,
)
# A project that was saved with FIR in use opens on it. Otherwise FIR is a structure of System.
FIR = replace(
    SYSTEM,
    tabs=("criteria", *(tab for tab in SYSTEM.tabs if tab not in ("criteria", "compare"))),
    groups={**SYSTEM.groups, "Model": ("taps",)},
    views={},
    inputs="Input",
    listed=False,
)
