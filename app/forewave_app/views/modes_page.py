"""What the window shows for Modes."""

from typing import TYPE_CHECKING

from forewave.options.declarations import Option
from forewave.procedures.modes_result import ModesResult
from forewave.result.base import CONTENTS
from forewave_app.page import ADVANCED, Entry, Page, Readout
from forewave_app.views.forecast_pages import fit_readout, holdout_readout

if TYPE_CHECKING:
    from forewave_app.forms.fields import Field


def _readouts(result: ModesResult) -> tuple[Readout, ...]:
    channels = f"in {len(result.parts)} channels" * (len(result.parts) > 1)
    onset = f"from point {result.start + 1:,}" * bool(result.start)
    remark = "\n".join(filter(None, [channels, onset]))
    count = Readout("Modes", str(len(result.components) or "None"), remark, "The modes that stand above the noise.")
    return count, holdout_readout(result) if result.point_scores else fit_readout(result)


def _field(option: Option) -> "Field | None":
    from forewave_app.views.modes_fields import ChannelField, FrequenciesField

    editor = {"frequencies": FrequenciesField, "guesses": FrequenciesField, "channel": ChannelField}.get(option.name)
    return editor(option) if editor else None


PAGE = Page(
    graph="prediction",
    tabs=("modes", "stabilization", "spectrum", "residuals", "acf", "compare"),
    groups={
        "Model": ("count", "frequencies", "guesses", "onset", "channel"),
        "Range": ("x_start", "x_end", "holdout"),
        "Forecast": ("n", "direction"),
        ADVANCED: ("level", "floor", "snr", "seed"),
    },
    readouts=_readouts,
    resolved=lambda result: {
        "n": result.n,
        "count": len(result.components),
        "channel": result.component_table.channels,
    },
    views={
        "modes": Entry("modes", "ModesView", "Modes"),
        "stabilization": Entry("stabilization", "StabilizationView", "Stabilization"),
    },
    channels=True,
    content="modes",
    contents={"modes": CONTENTS["modes"]} | CONTENTS,
    noun="modes",
    field=_field,
)
