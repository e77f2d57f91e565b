"""The local options' dialogs and their list."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF, Qt

import forewave as fw
from driving import settle, shown, type_into
from forewave.data.table import Column, Table
from forewave.transforms.catalog import STEPS
from forewave_app.dialogs.steps.dialog import StepDialog
from forewave_app.document import State
from signals import tones

LEFT = Qt.MouseButton.LeftButton
SAMPLE = fw.sample("three-sinusoids")


def opened(qtbot, window, keyword):
    window.commands[keyword].trigger()
    dialog = shown(qtbot, window, StepDialog)
    previewed(qtbot, dialog)
    return dialog


def previewed(qtbot, dialog):
    qtbot.waitUntil(lambda: bool(dialog.graph.preview and dialog.graph.preview.step == dialog.value), timeout=30_000)
    qtbot.wait(20)  # for the plots to be laid out


def enter(qtbot, dialog, **texts):
    for name, text in texts.items():
        type_into(qtbot, dialog.form.fields[name].entry, text)
    previewed(qtbot, dialog)


def place(dialog, plot, x, y):
    return dialog.graph.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))


def drag(qtbot, dialog, plot, start, end, keys=Qt.KeyboardModifier.NoModifier):
    port, start, end = dialog.graph.viewport(), place(dialog, plot, *start), place(dialog, plot, *end)
    qtbot.mouseMove(port, start)
    qtbot.mousePress(port, LEFT, keys, start)
    for point in ((start + end) / 2, end):
        qtbot.wait(20)  # the scene skips moves that come faster
        qtbot.mouseMove(port, point)
    qtbot.mouseRelease(port, LEFT, keys, end)
    previewed(qtbot, dialog)


def click(qtbot, dialog, plot, x, y):
    qtbot.mouseClick(dialog.graph.viewport(), LEFT, pos=place(dialog, plot, x, y))
    previewed(qtbot, dialog)


def confirm(qtbot, window, dialog):
    qtbot.mouseClick(dialog.ok, LEFT)
    return settle(qtbot, window)


def steps(window):
    return window.document.project.settings.steps


@pytest.mark.parametrize(
    ("keyword", "texts", "step"),
    [
        ("section", {"x_start": "0.1", "y_max": "2"}, fw.Section(0.1, y_max=2)),
        ("detrend", {}, fw.Detrend("linear")),
        ("difference", {"lags": "1,12"}, fw.Difference([1, 12])),
        ("log", {"shift": "5"}, fw.Log(5)),
        ("decimate", {"factor": "3"}, fw.Decimate(3)),
        ("fourier", {"high": "60"}, fw.FourierFilter(high=60)),
        ("eigen", {"modes": "1:6"}, fw.EigenFilter(range(1, 7))),
    ],
)
def test_the_preview_is_what_the_model_then_gets(qtbot, window, keyword, texts, step):
    dialog = opened(qtbot, window, keyword)
    enter(qtbot, dialog, **texts)
    graph = dialog.graph
    after = (graph.overlay if keyword in ("fourier", "eigen") else graph.after).full[1]
    assert_array_equal(graph.before.full[1], SAMPLE.y)
    assert steps(window) == ()
    result = confirm(qtbot, window, dialog)
    assert_array_equal(result.prepared.series.y, after)
    assert_allclose(result.y, fw.predict(SAMPLE, order=range(10, 51), steps=[step]).y)
    assert [row.text.toolTip() for row in window.panel.local_options.rows] == [f"<p>{step.describe()}</p>"]
    assert window.document.stack.count() == 1


def test_a_section_is_dragged_and_its_edge_moved(qtbot, window):
    dialog = opened(qtbot, window, "section")
    plot = dialog.graph.upper
    drag(qtbot, dialog, plot, (0.2, -1.8), (0.8, 1.5))
    box = dialog.value
    assert (box.x_start, box.x_end, box.y_min, box.y_max) == pytest.approx((0.2, 0.8, -1.8, 1.5), abs=0.04)
    drag(qtbot, dialog, plot, (box.x_end, 0), (1.2, 0))
    assert dialog.value == box.changed(x_end=None)
    result = confirm(qtbot, window, dialog)
    inside = SAMPLE.y[np.searchsorted(SAMPLE.x, result.x[0] - 1e-9) :][: len(result.fitted)]
    assert_array_equal(result.prepared.filled, (inside < box.y_min) | (inside > box.y_max))


def test_a_section_of_dates_is_dragged(qtbot, window):
    window.commands["sample-co2"].trigger()
    qtbot.waitUntil(lambda: window.document.state.source.sample == "co2")
    dialog = opened(qtbot, window, "section")
    assert "Detrend" in dialog.place.text()
    axis = fw.sample("co2").axis
    drag(qtbot, dialog, dialog.graph.upper, (axis.number("1970-07-01"), 0), (axis.number("1990-07-01"), 0))
    box = dialog.value
    assert (box.x_start[:4], box.x_end[:4], box.y_min, box.y_max) == ("1970", "1990", None, None)


def test_the_spectrum_takes_a_band_an_amplitude_and_single_bins(qtbot, window):
    dialog = opened(qtbot, window, "fourier")
    graph = dialog.graph
    drag(qtbot, dialog, graph.chooser, (35, -1), (200, -1))
    assert (dialog.value.low, dialog.value.high) == pytest.approx((35, 200), abs=2)
    drag(qtbot, dialog, graph.chooser, (120, graph.selector.in_sight()["bottom"]), (120, -1))
    assert dialog.value.weakest == pytest.approx(0.1, rel=0.15)
    x, y = graph.spectrum.full
    peak = np.abs(x - 83).argmin()
    assert np.isfinite(graph.kept.full[1][peak]) and np.isnan(graph.kept.full[1][x < 30]).all()
    click(qtbot, dialog, graph.chooser, x[peak], y[peak])
    assert dialog.value.flip == pytest.approx([x[peak]])
    assert np.std(graph.overlay.full[1] - 0.7 * np.sin(2 * np.pi * 47 * SAMPLE.x + 1)) < 0.12


def test_eigenmodes_are_boxed_and_clicked(qtbot, window):
    dialog = opened(qtbot, window, "eigen")
    graph = dialog.graph
    assert_array_equal(graph.overlay.full[1], SAMPLE.y)
    drag(qtbot, dialog, graph.chooser, (12, 0), (0, 1.8))
    assert dialog.value.modes == (1, 2, 3, 4, 5, 6)
    click(qtbot, dialog, graph.chooser, 30, graph.dots.full[1][29])
    assert dialog.value.modes == (1, 2, 3, 4, 5, 6, 30)
    assert np.std(graph.after.full[1]) == pytest.approx(0.025 * np.std(SAMPLE.y), rel=0.2)


def test_a_step_that_cannot_work_is_explained_and_not_taken(qtbot, window):
    dialog = opened(qtbot, window, "log")
    assert "above zero" in dialog.form.problems["shift"].text() and not dialog.ok.isEnabled()
    type_into(qtbot, dialog.form.fields["shift"].entry, "five")
    assert "five" in dialog.form.problems["shift"].text() and not dialog.ok.isEnabled()
    enter(qtbot, dialog, shift="5")
    assert dialog.ok.isEnabled() and not dialog.form.problems["shift"].text()
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert window.document.stack.count() == 0


def test_enter_previews_an_entry_and_a_second_enter_is_ok(qtbot, window):
    dialog = opened(qtbot, window, "decimate")
    enter(qtbot, dialog, factor="4")
    assert dialog.isVisible() and dialog.message.text().startswith("1,024 points become 256.")
    qtbot.keyClick(dialog.form.fields["factor"].entry, Qt.Key.Key_Return)
    assert steps(window) == (fw.Decimate(4),)


def test_ok_waits_for_what_is_still_being_typed(qtbot, window):
    dialog = opened(qtbot, window, "decimate")
    entry = dialog.form.fields["factor"].entry
    entry.selectAll()
    qtbot.keyClicks(entry, "4")
    dialog.ok.click()
    qtbot.waitUntil(lambda: steps(window) == (fw.Decimate(4),))


def test_the_list_edits_moves_and_removes_and_reset_discards(qtbot, window):
    first = (fw.Detrend(), fw.Difference(1))
    window.document.set_options({"steps": first})
    confirm(qtbot, window, opened(qtbot, window, "decimate"))
    assert steps(window) == (first[0], fw.Decimate(2), first[1])
    listed = window.panel.local_options
    qtbot.mouseClick(listed.rows[1].edit, LEFT)
    dialog = shown(qtbot, window, StepDialog)
    enter(qtbot, dialog, factor="3")
    confirm(qtbot, window, dialog)
    qtbot.mouseClick(listed.rows[2].up, LEFT)
    assert "before Difference" in listed.problem.text()
    qtbot.mouseClick(listed.rows[1].up, LEFT)
    qtbot.mouseClick(listed.rows[2].remove, LEFT)
    assert steps(window) == (fw.Decimate(3), first[0])
    window.commands["reset"].trigger()
    assert not listed.isVisible()
    assert_allclose(settle(qtbot, window).y, fw.predict(SAMPLE, order=range(10, 51)).y)
    window.commands["undo"].trigger()
    assert steps(window) == (fw.Decimate(3), first[0])


def test_the_switch_shows_the_transformed_series(qtbot, window):
    confirm(qtbot, window, opened(qtbot, window, "difference"))
    view = window.graph.view
    qtbot.waitUntil(lambda: view.tools.toggles["transformed"].isVisible())
    view.tools.toggles["transformed"].click()
    qtbot.waitUntil(lambda: len(view.data.full[1]) == len(SAMPLE) - 1)
    assert_allclose(view.data.full[1], np.diff(SAMPLE.y))


@pytest.mark.parametrize(
    "y", [[1, 3, 2, np.nan, 4, 6], [7.0] * 40, 1e9 + tones(60), 1e-170 * tones(60)], ids=["six", "flat", "far", "tiny"]
)
def test_every_dialog_previews_awkward_data(qtbot, window, y):
    window.document.open("Open", State(fw.Project(Table((Column("y", np.array(y, dtype=float)),)))))
    for keyword in STEPS:
        dialog = opened(qtbot, window, keyword)
        problem = dialog.graph.preview.problem
        assert dialog.ok.isEnabled() == (problem is None)
        assert problem is None or keyword == "log"
        dialog.reject()
