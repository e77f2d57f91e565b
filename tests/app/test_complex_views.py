"""Complex data in every view of the AR tab, and in the local options' dialogs."""

import pytest

import forewave as fw
from driving import settle, shown
from forewave_app.dialogs.steps.dialog import StepDialog
from forewave_app.document import State


def decay(**options):
    return fw.Project.of_sample("fid").changed(**options)


@pytest.mark.parametrize(
    "key", ["residuals", "acf", "criteria", "roots", "subspace", "surface", "spectrum", "model", "backtest"]
)
def test_every_view_draws(window, show, key):
    view = show(key, decay(algorithm="data-svd-fwd", order="20:50:10"))
    assert view.isVisible()
    assert not window.analysis.problem


@pytest.mark.parametrize("keyword", ["section", "detrend", "difference", "decimate", "fourier", "eigen"])
def test_every_step_is_previewed_and_applied(qtbot, window, keyword):
    window.document.open("Open", State(decay(order=20)))
    settle(qtbot, window)
    window.commands[keyword].trigger()
    dialog = shown(qtbot, window, StepDialog)
    qtbot.waitUntil(lambda: bool(dialog.graph.preview))
    dialog.ok.click()
    assert settle(qtbot, window).predicted.imag.any()
    assert [step.keyword for step in window.document.project.settings.steps] == [keyword]
