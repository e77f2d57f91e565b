"""The main job, through the real widgets."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint, QPointF, Qt

import forewave as fw
from driving import complaint, settle, shown, type_into
from forewave.procedures import PROCEDURES
from forewave.procedures.predict import Predict
from forewave.progress import report
from forewave.samples import SAMPLES
from forewave_app import theme
from forewave_app.dialogs.listing import Listing
from forewave_app.document import State
from forewave_app.forms.form import Form
from signals import tones

LEFT = Qt.MouseButton.LeftButton
SAMPLE = fw.sample("three-sinusoids")


def drawn(window):
    return window.graph.view.forecast.full[1][1:]


def on_screen(view, x, y):
    return view.canvas.mapFromScene(view.plot.box.mapViewToScene(QPointF(x, y)))


def load(qtbot, window, y, **options):
    table = fw.Series(fw.predict(y, order=1, n=1).prepared.input.axis, np.array(y, float)).table()
    window.document.open("Open", State(fw.Project(table).changed(**options)))
    return settle(qtbot, window)


def test_it_opens_on_a_forecast(qtbot, window):
    view = window.graph.view
    assert_allclose(drawn(window), fw.predict(SAMPLE, order=range(10, 51)).predicted)
    assert sum(trace.isVisible() for trace in view.members.traces) == 5
    view.tools.all.click()
    settle(qtbot, window)
    assert sum(trace.isVisible() for trace in view.members.traces) == 41
    assert window.panel.readouts.figures[0].text() == f"{view.scene.result.r2:.4f}"


def test_the_graph_follows_the_controls_and_undo(qtbot, window):
    field, before = window.panel.field, drawn(window)
    field("algorithm").box.setCurrentText("Data SVD Fwd")
    type_into(qtbot, field("signal").entry, "6")
    type_into(qtbot, field("order").entries["inc"], "10")
    type_into(qtbot, field("n").entry, "40")
    settle(qtbot, window)
    expected = fw.predict(SAMPLE, algorithm="data-svd-fwd", signal=6, order=range(10, 51, 10), n=40)
    assert_allclose(drawn(window), expected.predicted)
    assert field("signal").meaning.text() == "6 = 3 sinusoids"
    for _ in range(4):
        window.commands["undo"].trigger()
    settle(qtbot, window)
    assert_array_equal(drawn(window), before)
    assert field("n").entry.text() == ""
    assert not field("signal").isEnabled()
    assert "SVD" in field("signal").toolTip()


@pytest.mark.parametrize("keyword", PROCEDURES)
def test_every_option_has_a_control(window, keyword):
    window.commands[keyword].trigger()
    controls = {name for form in window.panel.forms for name in form.fields}
    kind, page = PROCEDURES[keyword], window.analysis.page
    assert controls | {"steps", *page.elsewhere, *kind.omits, *kind().unused()} >= set(kind.options())
    assert window.panel.tabs.tabText(window.panel.tabs.currentIndex()) == kind.title
    assert window.pane.keys == [key for key in page.tabs if key not in ("effects", "subspace")]


def test_a_hundred_quick_changes_end_on_the_last(qtbot, window):
    order = window.panel.field("order")
    qtbot.mouseClick(order.single, LEFT, pos=QPoint(8, order.single.height() // 2))
    for value in np.random.default_rng(0).integers(1, 100, 100):
        order.sliders["only"].setValue(value)
        qtbot.wait(1)
    settle(qtbot, window)
    assert_allclose(drawn(window), fw.predict(SAMPLE, order=value).predicted)
    assert window.graph.current


def test_dragging_a_handle_holds_data_out_in_one_undo_step(qtbot, window):
    view = window.graph.view
    port, x = view.canvas.viewport(), SAMPLE.x
    qtbot.mouseMove(port, on_screen(view, x[-1], 0))
    qtbot.mousePress(port, LEFT, pos=on_screen(view, x[-1], 0))
    for index in (980, 900, 800):
        qtbot.wait(30)
        qtbot.mouseMove(port, on_screen(view, x[index], 0))
    qtbot.mouseRelease(port, LEFT, pos=on_screen(view, x[800], 0))
    result = settle(qtbot, window)
    assert result.settings.x_end == pytest.approx(x[800], abs=3 * SAMPLE.axis.step)
    assert window.document.stack.count() == 1
    assert len(view.held_out.full[0][1:]) == result.n
    assert window.panel.readouts.figures[1].text() == f"{result.held_out.rmse:.4g}"


def test_the_graphs_toggles_change_the_picture_and_not_the_average(qtbot, window):
    view, before = window.graph.view, drawn(window)
    tools = view.tools
    tools.toggles["orders"].menu().aboutToShow.emit()
    tools.order_list.item(0).setCheckState(Qt.CheckState.Unchecked)
    tools.bars_form.fields["kind"].box.setCurrentText("Normal coverage")
    qtbot.mouseClick(tools.toggles["interval"], LEFT)
    settle(qtbot, window)
    assert sum(trace.isVisible() for trace in view.members.traces) == 4
    assert not view.band.isVisible()
    assert_allclose(view.bars.full[2], 1.959964 * view.scene.result.forecasts.std(axis=0, ddof=1), rtol=1e-6)
    assert_array_equal(drawn(window), before)


def test_labels_and_the_cursor_readout(qtbot, window):
    view = window.graph.view
    window.document.set_options({"order": [10, 20, 30]})
    settle(qtbot, window)
    assert {label.toPlainText() for label in view.members.labels if label.isVisible()} == {"10", "20", "30"}
    view.plot.hovered.emit(QPointF(SAMPLE.x[500], 0))
    assert f"data {SAMPLE.y[500]:.6g}" in view.readout.text()
    qtbot.mouseClick(view.tools.toggles["labels"], LEFT)
    settle(qtbot, window)
    assert not any(label.isVisible() for label in view.members.labels)


def test_a_pin_stays_while_the_settings_move_on(qtbot, window):
    view, before = window.graph.view, drawn(window)
    view.tools.pin.click()
    window.document.set_options({"order": 4})
    settle(qtbot, window)
    assert_array_equal(view.pins[0].full[1], before)
    assert any("order 10:50" in key.text for key in view.plot.legend.keys)
    window.commands["undo"].trigger()
    window.commands["undo"].trigger()
    settle(qtbot, window)
    assert not window.document.project.pins and not len(view.pins[0].full[0])


@pytest.mark.parametrize(
    ("name", "text", "message"), [("n", "99999999999", "10,000,000"), ("x_start", "77", "runs from")]
)
def test_bad_input_is_explained_beside_its_cause(qtbot, window, name, text, message):
    before, field = drawn(window), window.panel.field(name)
    type_into(qtbot, field.entry, text)
    settle(qtbot, window)
    form = next(form for form in window.panel.findChildren(Form) if name in form.fields)
    assert message in form.problems[name].text()
    assert_array_equal(drawn(window), before)
    type_into(qtbot, field.entry, "")
    assert settle(qtbot, window)
    assert not form.problems[name].isVisible()
    assert not window.graph.veil.isVisible()


def test_saving_without_a_result_says_why(qtbot, window):
    window.document.set_options({"x_start": 77})
    settle(qtbot, window)
    window.commands["copy"].trigger()
    assert "runs from" in complaint(qtbot, window)


def test_cancel_stops_a_long_fit_and_restores_the_settings(qtbot, window, monkeypatch):
    threads, before = [], window.document.project

    def endless(self, series):
        threads.append(threading.current_thread())
        while not threading.Event().wait(0.01):
            report(0.5)

    monkeypatch.setattr(Predict, "run", endless)
    window.document.set_options({"order": 7})
    qtbot.waitUntil(lambda: window.notes.cancel.isVisible() and window.graph.veil.isVisible())
    qtbot.mouseClick(window.notes.cancel, LEFT)
    assert settle(qtbot, window)
    assert window.document.project == before
    assert threads != [threading.main_thread()]
    assert not window.graph.veil.isVisible()


def test_a_diverging_order_is_stabilized_in_one_click(qtbot, window):
    assert load(qtbot, window, tones(100), order=range(10, 50)).diverging
    low, high = window.graph.view.plot.box.viewRange()[1]
    assert high - low < 10
    assert "diverge" in window.notes.first.text.text()
    qtbot.mouseClick(window.notes.first.button, LEFT)
    assert np.abs(settle(qtbot, window).predicted).max() < 3


@pytest.mark.parametrize("y", [[7] * 50, [1, 3, 2], tones(99) * 1e170, tones(99) * 1e-170, 1e9 + tones(99)])
def test_odd_data_is_drawn(qtbot, window, y):
    result = load(qtbot, window, y)
    window.grab()
    low, high = window.graph.view.plot.box.viewRange()[1]
    assert low < result.predicted[0] < high


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_open(qtbot, window, name):
    window.commands[f"sample-{name}"].trigger()
    assert settle(qtbot, window).settings.keyword == SAMPLES[name].procedure
    assert window.graph.current and not window.graph.veil.isVisible()
    assert SAMPLES[name].title in window.windowTitle()


def test_a_million_points_are_thinned_and_listed(qtbot, window):
    result = load(qtbot, window, tones(1_000_000), order=20)
    view = window.graph.view
    assert view.overview.isVisible()
    view.overview.region.setRegion((0, 1_250_000))
    assert len(view.data.xData) < 5000
    assert view.data.yData.max() == result.prepared.data.y.max()
    window.commands["list"].trigger()
    model = shown(qtbot, window, Listing).model
    qtbot.waitUntil(lambda: model.rowCount() == 1_250_000)
    last = [model.index(1_249_999, column).data(Qt.ItemDataRole.EditRole) for column in range(3)]
    assert list(map(float, last)) == [1_250_000, 1_249_999, result.predicted[-1]]


def test_a_change_of_theme_redraws_with_the_same_options(qtbot, window, themed):
    window.graph.view.tools.toggles["bars"].setChecked(True)
    theme.apply(themed, theme.DARK)
    try:
        qtbot.waitUntil(lambda: window.graph.view.theme is theme.DARK and window.graph.view.scene is not None)
        assert window.graph.view.bars.isVisible()
    finally:
        theme.apply(themed, theme.LIGHT)


def test_n_follows_a_long_hold_out_until_it_is_set(qtbot, window):
    holdout, n = (window.panel.field(name).entry for name in ("holdout", "n"))
    for points, predicted in ((300, 300), (400, 400), (24, 250)):
        type_into(qtbot, holdout, str(points))
        result = settle(qtbot, window)
        assert (result.n, result.held_out.count) == (predicted, points)
    type_into(qtbot, n, "10")
    type_into(qtbot, holdout, "300")
    assert settle(qtbot, window).n == 10


def test_undo_works_from_inside_a_field(qtbot, window):
    entry = window.panel.field("n").entry
    with qtbot.waitActive(window):
        window.activateWindow()
    entry.setFocus()
    type_into(qtbot, entry, "40")
    qtbot.keyClick(entry, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert settle(qtbot, window).n == 256


def test_tab_goes_down_the_panel(qtbot, window):
    window.panel.tabs.setFocus()
    names = []
    for _ in range(18):
        window.focusNextPrevChild(True)
        names.append(window.focusWidget().accessibleName())
    wanted = ["Algorithm", "Stabilization", "x start", "n predicted", "Advanced"]
    assert [name for name in names if name in wanted] == wanted


def test_cancel_while_drawing_returns_to_what_the_graph_shows(qtbot, window):
    before = window.analysis.current
    window.document.set_options({"n": 100_000})
    while not (window.analysis.current and window.analysis.current.n == 100_000):
        qtbot.waitSignal(window.analysis.changed).wait()
    window.runner.cancel()
    assert settle(qtbot, window) is before
    assert window.graph.current
    assert not window.graph.veil.isVisible()


def test_going_straight_back_to_other_data_fits_it_again(qtbot, window):
    window.document.set_options({"n": 50})
    window.document.open("Open", State(fw.Project.of_sample("sunspots")))
    window.document.stack.undo()
    assert settle(qtbot, window).n == 50


def test_going_straight_back_to_a_problem_shows_it_again(qtbot, window):
    window.document.set_options({"holdout": 5000})
    qtbot.waitSignal(window.analysis.changed).wait()
    window.document.set_options({"n": 50})
    window.document.stack.undo()
    settle(qtbot, window)
    assert "hold-out" in str(window.analysis.problem)
