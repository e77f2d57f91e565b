"""What the window shows for Repair."""

from typing import TYPE_CHECKING

from forewave.options.declarations import Option
from forewave.procedures.repair_result import RepairResult
from forewave_app.page import ADVANCED, Entry, Page, Readout

if TYPE_CHECKING:
    from forewave_app.forms.fields import Field


def _readouts(result: RepairResult) -> tuple[Readout, Readout]:
    made = sum(repair.used for repair in result.repairs)
    skipped, left = len(result.repairs) - made, sum(len(patch.left) for patch in result.patches)
    remarks = [f"{count:,} {what}" for count, what in ((skipped, "unticked"), (left, "left unfilled")) if count]
    share = 100 * result.count / (len(result.data) * len(result.patches))
    return (
        Readout("Repairs", f"{made:,}", "\n".join(remarks), "Runs of samples that were replaced.", bool(left)),
        Readout("Samples changed", f"{result.count:,}", f"{share:.2g}% of all", "All others are kept bit for bit."),
    )


def _field(option: Option) -> "Field | None":
    from forewave_app.views.repair_fields import SensitivityField

    return SensitivityField(option) if option.name == "sensitivity" else None


PAGE = Page(
    graph="repair",
    tabs=("repairs",),
    groups={
        "Find": ("dropouts", "clicks", "clipping", "sensitivity"),
        "Where": ("spans", "x_start", "x_end"),
        ADVANCED: ("level", "peaks", "skips"),
    },
    readouts=_readouts,
    views={"repair": Entry("repair_graph", "RepairView"), "repairs": Entry("repair_list", "RepairsView", "Repairs")},
    lengths=(),
    output="Channels",
    channels=True,
    noun="repaired",
    apply="",
    steps=False,
    field=_field,
)
