"""The table of views. It imports no Qt, and each view is loaded when it is first shown."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from forewave_app.views.view import View


@dataclass(frozen=True)
class Entry:
    """`tab` names it in the lower pane; a view without one is shown elsewhere."""

    module: str
    name: str
    tab: str = ""

    def load(self) -> type["View"]:
        return cast("type[View]", getattr(import_module(f"forewave_app.views.{self.module}"), self.name))


VIEWS = {
    "prediction": Entry("prediction", "PredictionView"),
    "residuals": Entry("residuals", "ResidualsView", "Residuals"),
    "histogram": Entry("residuals", "HistogramView"),
    "snp": Entry("residuals", "SnpView"),
    "actual": Entry("residuals", "ActualView"),
    "acf": Entry("acf", "AcfView", "ACF"),
    "criteria": Entry("criteria", "CriteriaView", "Criteria"),
    "roots": Entry("roots", "RootsView", "Roots"),
    "subspace": Entry("subspace", "SubspaceView", "Subspace"),
    "surface": Entry("surface", "SurfaceView", "3D"),
    "spectrum": Entry("spectrum", "SpectrumView", "Spectrum"),
    "model": Entry("model", "ModelView", "Model"),
    "backtest": Entry("backtest", "BacktestView", "Back-test"),
}
