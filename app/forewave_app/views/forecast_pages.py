"""What the window shows for AR, ARMA and Auto."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from forewave.options.declarations import Option
from forewave.project import Project
from forewave.result import Result
from forewave.result.base import CONTENTS
from forewave_app.page import ADVANCED, ALONG_X, Entry, Page, Readout

if TYPE_CHECKING:
    from forewave_app.forms.fields import Field

_GOOD_FIT = 0.95


def fit_readout(result: Result, caveat: str = "") -> Readout:
    title, r2 = "r² of the fit", result.r2
    if r2 is None:
        return Readout(title, remark="Constant data")
    low = r2 < _GOOD_FIT
    return Readout(
        title,
        f"{r2:.4f}" if r2 > -100 else f"{r2:.2g}",
        "\n".join(filter(None, [f"Below {_GOOD_FIT}" * low, caveat])),
        f"Good predictions need {_GOOD_FIT} or more. A trend makes any r² look good, so hold data out too.",
        low,
    )


def holdout_readout(result: Result) -> Readout:
    title = "Hold-out RMSE"
    if not (held := result.point_scores):
        return Readout(
            title, remark="Hold out points, or drag a handle", tip="The error on points kept from the model."
        )
    ratio = held.naive_ratio
    return Readout(
        title,
        f"{held.rmse:.4g}",
        f"MAE {held.mae:.4g}" + ("" if ratio is None else f"\n{ratio:.3g} × naive"),
        f"The error over {held.count:,} points that the model did not see. The naive forecast repeats the last value.",
        ratio is not None and ratio > 1,
    )


def _resolved(result: Result) -> dict[str, Any]:
    order = getattr(result.blend.models[-1], "order", None)
    return {
        "n": result.n,
        "order": (order,) if isinstance(order, int) else order,
        "signal": result.subspace and result.subspace.signal,
    }


def _sweep_field(option: Option) -> "Field | None":
    from forewave_app.forms.ar_fields import SignalField, SweepField

    editor = {"order": SweepField, "signal": SignalField}.get(option.name)
    return editor(option) if editor else None


def _has_signal_space(project: Project) -> bool:
    return "signal" not in project.settings.unused()


_JUDGING = ("decomposition", "compare", "backtest")
_FORECAST = Page(
    graph="prediction",
    tabs=("effects", "criteria", "residuals", "acf", "roots", "spectrum", "model", *_JUDGING),
    groups={
        "Model": (),
        "Range": ("x_start", "x_end", "holdout"),
        "Forecast": ("n", "direction", "snr"),
        ADVANCED: ("level", "floor", "seed", "constant", "lags", "starts"),
    },
    readouts=lambda result: (fit_readout(result), holdout_readout(result)),
    resolved=_resolved,
    titles={"criteria": "Selection"},
    lengths=("n", "holdout", "period", "lags"),
    inputs="Known inputs",
    content="table",
    contents={key: CONTENTS[key] for key in ALONG_X},
    noun="forecast",
)
AR = replace(
    _FORECAST,
    tabs=("effects", "residuals", "acf", "criteria", "roots", "subspace", "surface", "spectrum", "model", *_JUDGING),
    readouts=lambda result: (fit_readout(result, "Means less under Bwd" * result.backward), holdout_readout(result)),
    views={
        "prediction": Entry("prediction", "PredictionView"),
        "effects": Entry("effects", "EffectsView", "Inputs", lambda project: project.pick.regressors is not None),
        "residuals": Entry("residuals", "ResidualsView", "Residuals"),
        "histogram": Entry("residuals", "HistogramView"),
        "snp": Entry("residuals", "SnpView"),
        "actual": Entry("residuals", "ActualView"),
        "acf": Entry("acf", "AcfView", "ACF"),
        "criteria": Entry("criteria", "CriteriaView", "Criteria"),
        "roots": Entry("roots", "RootsView", "Roots"),
        "subspace": Entry("subspace", "SubspaceView", "Subspace", _has_signal_space),
        "surface": Entry("surface", "SurfaceView", "3D"),
        "spectrum": Entry("spectrum", "SpectrumView", "Spectrum"),
        "model": Entry("model", "ModelView", "Model"),
        "decomposition": Entry("decomposition", "DecompositionView", "Parts"),
        "compare": Entry("compare", "CompareView", "Compare", stays=True),
        "backtest": Entry("backtest", "BacktestView", "Back-test", stays=True),
    },
    titles={},
    content="stream",
    advises_auto=True,
    lengths=(*_FORECAST.lengths, "order"),
    field=_sweep_field,
)
ARMA = replace(_FORECAST, advises_auto=True)
AUTO = replace(
    _FORECAST,
    resolved=lambda result: {"n": result.n, "period": result.periods or (1,)},
    titles={"criteria": "Candidates"},
)
