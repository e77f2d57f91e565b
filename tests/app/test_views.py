"""The lower pane's views, driven with the mouse."""

import ast
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication
from scipy.signal import lfilter

import forewave as fw
from driving import click, move, pixel, settle
from forewave.data.table import Column, Table
from forewave_app import theme
from forewave_app.views.residuals import MODES
from forewave_app.views.spectrum import SpectrumView
from forewave_app.views.surface.camera import Camera
from forewave_app.views.surface.stage import renderer
from signals import ar_process, noise, tones

LEFT = Qt.MouseButton.LeftButton
TAPS = [1.0, -0.6, 0.4, 0.3]


def project_of(y, step=1.0, unit="", name="y", **options):
    columns = Column("t", step * np.arange(len(y)), unit), Column(name, np.array(y, dtype=float))
    return fw.Project(Table(columns, "data")).changed(**options)


def fir_project(u):
    y = lfilter(TAPS, 1, u) + 0.01 * noise(len(u), 1)
    return fw.Project(Table((Column("t", np.arange(float(len(u)))), Column("u", u), Column("y", y)), "pair")).using(
        "fir"
    )


def drag(qtbot, view, start, *stops):
    move(view, start)
    qtbot.mousePress(view.canvas.viewport(), LEFT, pos=start)
    for stop in stops:
        move(view, stop, LEFT)
    qtbot.mouseRelease(view.canvas.viewport(), LEFT, pos=stops[-1])


def choose(box, text):
    box.setCurrentIndex(box.findText(text))


def legend(plot):
    return [key.text for key in plot.legend.keys]


def copied(view, name):
    next(action for action in view.copy.menu().actions() if action.text().startswith(name)).trigger()
    return QApplication.clipboard().text()


def test_residuals_are_of_the_lowest_order_until_another_is_picked(show):
    view = show("residuals", project_of(ar_process(seed=1), order="1:3"))
    assert (view.model.currentText(), "not white" in view.readout.text()) == ("Order 1", True)
    choose(view.model, "Order 2")
    assert show("residuals").readout.text() == "The residuals look white and normal."

    choose(view.mode, "Standardized")
    show("residuals")
    assert sum(len(cloud.full[1]) for cloud in view.points) == 298
    for size, cloud in enumerate(view.points[:3]):
        assert (np.abs(cloud.full[1]).astype(int) == size).all()

    choose(view.mode, "SNP")
    assert {"90%", "95%", "99%", "99.9%", "Within all limits"} <= set(legend(show("residuals").plot))


def test_acf_names_its_test(show):
    view = show("acf", project_of(ar_process(), order=1))
    assert legend(view.canvas.plots[2]) == ["Ljung-Box p < 0.001"]
    assert "not white" in view.readout.text()


def test_a_click_on_a_criterion_sets_the_order(qtbot, window, show):
    view = show("criteria", project_of(ar_process(), order="5:12"))
    panel = view.panels[0]
    assert [each.name for each in view.panels] == ["MDL", "AIC", "FPE", "log 1/F"]
    assert panel.least.full[0].tolist() == [2]
    click(qtbot, view, panel.plot, 2, panel.least.full[1][0])
    assert [member.order for member in settle(qtbot, window).models] == [2]
    click(qtbot, view, panel.plot, 9, view.table.scores["MDL"][8])
    assert [member.order for member in settle(qtbot, window).models] == [9]


def test_arma_selection_moves_its_split_and_picks_a_model(qtbot, window, show):
    view = show("criteria", project_of(ar_process()).using("arma").changed(max_order=2, grid=True))
    panel, before = view.panels[0], view.table.scores["Validation loss"]
    assert legend(panel.plot)[:2] == ["Validation", "Training"]
    qtbot.keyClick(view.split.slider, Qt.Key.Key_PageDown)
    assert window.document.project.settings.split == 57
    after = show("criteria").table.scores["Validation loss"]
    assert not np.allclose(before, after)

    click(qtbot, view, panel.plot, 2, after[view.table.labels.index("ARMA(0,2)")])
    assert settle(qtbot, window).models[0].order == (0, 2)
    assert not show("criteria", project_of(ar_process())).split.slider.isVisible()


def test_fir_marks_the_best_taps_and_a_click_picks_others(qtbot, window, show):
    view = show("criteria", fir_project(noise(300)).changed(taps="1:12", holdout=100))
    panel, errors = view.panels[0], view.table.scores["Test MAE"]
    assert panel.least.full[0].tolist() == [len(window.analysis.current.taps)] == [errors.argmin() + 1]
    click(qtbot, view, panel.plot, 4, errors[3])
    assert settle(qtbot, window).settings.taps == (4,)

    assert window.analysis.current.taps == pytest.approx(TAPS, abs=0.01)
    choose(show("residuals").mode, "Predicted against actual")
    actual, predicted = show("residuals").held_out.full
    assert len(actual) == 100
    assert predicted == pytest.approx(actual, abs=0.05)


def test_auto_lists_its_candidates_and_carries_one_to_its_tab(qtbot, window, show):
    view = show("criteria", project_of(tones(200)).using("auto"))
    grid, carry = view.candidates.grid, view.candidates.carry
    assert view.readout.text().startswith("2 sinusoids, periods")
    names = [cells[0] for cells in grid.rows.cells]
    assert sum(cells[1] for cells in grid.rows.cells) == pytest.approx(1)
    grid.selectRow(names.index("Sinusoids"))
    assert not carry.isEnabled()
    grid.selectRow(names.index("Long AR"))
    qtbot.mouseClick(carry, LEFT)
    assert (window.document.project.active, settle(qtbot, window).settings.algorithm) == ("predict", "burg")


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_the_equation_of_sinusoids_gives_the_signal(show, direction):
    t = 0.5 * np.arange(300)
    y = 3 - 0.02 * t + 2 * np.exp(-0.01 * t) * np.sin(0.6 * t)
    project = project_of(y + 1e-7 * noise(300), 0.5).using("auto").changed(direction=direction)
    terms = show("model", project).sheet.terms
    level, slope, wave = terms[:3]
    damping, frequency, phase = wave.numbers
    curve = wave.factor * np.exp(damping * t) * np.cos(2 * np.pi * frequency * t + phase)
    assert wave.name == "exp({} t) cos(2π·{} t + {})"
    assert level.factor + slope.factor * t + curve == pytest.approx(y, abs=1e-5)


def test_hand_made_settings_are_back_tested(show):
    view = show("backtest", project_of(tones(300), order=20, n=30))
    (_, error), (_, naive) = view.error[0].full, view.naive[0].full
    assert len(error) == 30
    assert error == pytest.approx(0.12, abs=0.07)
    assert naive.mean() > 0.8


def test_hovering_a_root_gives_it_in_the_datas_units(show):
    t = 0.01 * np.arange(200)
    view = show("roots", project_of(np.exp(-3 * t) * np.cos(2 * np.pi * 12.5 * t), 0.01, "s", order=2))
    root = np.exp((-3 + 2j * np.pi * 12.5) * 0.01)
    move(view, pixel(view, view.circle, root.real, root.imag))
    assert view.readout.text() == "Order 2: frequency 12.5 Hz   period 0.08 s   modulus 0.970446   damping 3 per s"
    move(view, pixel(view, view.circle, -0.5, 0))
    assert view.readout.text().startswith("Stable")
    top, middle, right = (pixel(view, view.circle, *point) for point in ((0, 1), (0, 0), (1, 0)))
    assert (right - middle).x() == pytest.approx((middle - top).y(), abs=2)


def test_roots_show_outliers_and_where_they_were_moved(window, show):
    t = np.arange(100)
    view = show("roots", project_of(1.02**t * np.cos(t), order=2))
    marks = view.marks[1]
    assert marks["Outside"].full[1] == pytest.approx([1.02, 1.02])
    window.document.set_options({"stabilize": "reflect"})
    assert show("roots").readout.text() == "Stabilization moved 2 roots."
    assert [*marks["Before"].full[1], *marks["After"].full[1]] == pytest.approx([1.02] * 2 + [1 / 1.02] * 2)
    assert not len(marks["Outside"].full[1])


def test_arma_has_poles_and_zeros(window, show):
    view = show("roots", project_of(ar_process()).using("arma").changed(order=(2, 1)))
    assert {"Pole", "Zero"} <= set(legend(view.unrolled))
    assert view.marks[0]["Zero"].full[0] == pytest.approx(-window.analysis.current.models[0].ma)


def test_a_click_or_a_drag_sets_the_signal_space(qtbot, window, show):
    view = show("subspace", project_of(tones(300), algorithm="data-svd-fwd", order="20:24"))
    assert (len(view.signal.full[0]), len(view.noise.full[0]), view.suggested.value()) == (4, 16, 4.5)
    before = window.analysis.current.predicted
    click(qtbot, view, view.plot, 2, view.split.values[1])
    assert show("subspace").split.subspace.signal == 2
    assert not np.allclose(window.analysis.current.predicted, before)

    drag(qtbot, view, *(pixel(view, view.plot, x, -10) for x in (2.5, 4.5, 6.5, 8.4)))
    assert settle(qtbot, window).subspace.signal == 8
    window.document.stack.undo()
    assert settle(qtbot, window).subspace.signal == 2

    window.document.set_options({"algorithm": "data-fwd"})
    assert "subspace" not in window.pane.keys
    assert window.pane.key != "subspace"


def test_the_spectrum_labels_its_peaks(show):
    view = show("spectrum")
    assert sorted(round(float(label.toPlainText())) for label in view.labels if label.isVisible()) == [20, 47, 83]


def test_the_model_copies_in_full_precision(qtbot, window, show):
    view = show("model", project_of(5 + ar_process(), order=60))
    model = window.analysis.current.models[0]
    assert ast.literal_eval(copied(view, "Polynomial [1, -a]")) == [1, *-model.ar]
    assert copied(view, "Equation").count("y[t-") == 60
    assert "…" in view.equation.text()
    assert view.equation.text().endswith("y[t−60] + e[t]")
    name, value, error, _t, _p = copied(view, "Coefficients").splitlines()[2].split("\t")
    assert (name, float(value), float(error)) == ("a1", model.ar[0], model.coefficient_errors[1])
    assert len(copied(view, "Components").splitlines()) == 1 + np.count_nonzero(model.roots.imag >= 0)

    view.coefficients.selectRow(0)
    qtbot.keyClick(view.coefficients, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().splitlines()[1].startswith(f"c\t{model.constant!r}")


def test_without_opengl_the_surface_is_a_colour_map(monkeypatch, show):
    monkeypatch.setattr("forewave_app.views.surface.view.renderer", lambda: None)
    view = show("surface")
    assert (view.plot.isVisible(), view.stage.isVisible(), view.look.isEnabled()) == (True, False, False)
    assert "OpenGL" in view.readout.text()
    assert view.plot.width() > 0.8 * view.width()
    move(view, pixel(view, view.plot, view.surface.mesh.x[100], 30))
    assert view.readout.text().startswith("Order 30")


def test_the_surface_turns_and_has_labelled_axes(qtbot, show):
    if not renderer():
        pytest.skip("OpenGL needs a display: QT_QPA_PLATFORM=xcb xvfb-run pytest")
    view = show("surface")
    assert {"Order", "30", "1.1"} <= set(view.stage.words)
    before = view.canvas.grab().toImage()
    drag(qtbot, view, QPoint(300, 80), QPoint(350, 80), QPoint(400, 80))
    assert view.stage.camera.azimuth != Camera().azimuth
    assert view.canvas.grab().toImage() != before
    qtbot.keyClick(view.canvas, Qt.Key.Key_Home)
    assert view.stage.camera == Camera()


def test_a_view_that_cannot_draw_says_why_and_nothing_else(window, show):
    view = show("surface")
    window.document.set_options({"order": "10:12"})
    show("surface")
    assert "at least 4" in window.pane.live("surface").veil.text
    assert (view.readout.text(), view.canvas.isEnabled()) == ("", False)
    window.document.set_options({"order": "10:13"})
    assert show("surface").canvas.isEnabled()


def test_only_visible_views_compute_and_never_on_the_gui_thread(monkeypatch, qtbot, window, show):
    threads, compute = [], SpectrumView.compute

    def counting(*arguments):
        threads.append(threading.current_thread())
        return compute(*arguments)

    def change(n):
        window.document.set_options({"n": n})
        settle(qtbot, window)

    monkeypatch.setattr(SpectrumView, "compute", staticmethod(counting))
    show("spectrum")
    show("roots")
    change(10)
    assert len(threads) == 1
    show("spectrum")
    window.pane.toggle()
    change(20)
    assert len(threads) == 2
    assert threading.main_thread() not in threads


def test_a_floating_view_stays_live_and_follows_the_theme(qtbot, themed, window, show):
    show("roots")
    live = window.pane.live("roots")
    qtbot.mouseClick(window.pane.buttons["float"], LEFT)
    assert live.window() is not window
    window.document.set_options({"order": 7})
    show("acf")
    qtbot.waitUntil(lambda: live.current)
    assert len(live.view.placed.roots) == 7
    try:
        theme.apply(themed, theme.DARK)
        qtbot.waitUntil(lambda: live.view.theme == theme.DARK and live.view.placed is not None)
    finally:
        theme.apply(themed, theme.LIGHT)
    (frame := live.window()).close()
    assert live.window() is window
    qtbot.waitUntil(lambda: not frame.internalWinId())  # its pixels go with its native window
    show("roots")
    qtbot.mouseClick(window.pane.buttons["float"], LEFT)
    assert live.window() is frame
    assert live.isVisible()
    frame.close()


AWKWARD = {
    "constant": lambda: project_of([7] * 50, algorithm="data-svd-fwd", order="1:5"),
    "zeros": lambda: project_of([0] * 50).using("arma"),
    "three points": lambda: project_of([1, 3, 2], algorithm="data-svd-fwd", order=1),
    "six points": lambda: project_of([1, 3, 2, 5, 4, 4.5]).using("auto"),
    "tiny": lambda: project_of(1e-170 * tones(200), algorithm="data-svd-bwd", order="6:10"),
    "huge": lambda: project_of(1e170 * tones(200)).using("auto"),
    "nanoseconds": lambda: project_of(1e9 + tones(200), 2e-8, "s", "<h1>a&b", order="6:10"),
    "dates and gaps": lambda: fw.Project.of_sample("co2").changed(order="50:53"),
    "diverging": lambda: project_of(noise(41), order="17:20", n=300),
    "one input": lambda: fir_project(np.ones(60)),
    "long": lambda: project_of(tones(200_000), algorithm="data-svd-fwd", order="8:11"),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_view_draws_awkward_data_or_says_why_not(qtbot, window, show, name):
    show("residuals", AWKWARD[name]())
    for key in window.pane.keys:
        view = show(key)
        if why := window.pane.live(key).veil.text:
            assert key in ("surface", "backtest", "compare")
            assert "unexpected" not in why
            continue
        for mode in MODES.values() if key == "residuals" else [None]:
            if mode:
                choose(view.mode, mode)
                show(key)
            for plot in (plot for plot in view.canvas.plots if plot.isVisible()):
                assert np.isfinite(plot.box.viewRange()).all()
                assert (np.diff(plot.box.viewRange()) > 0).all()
                move(view, view.canvas.mapFromScene(plot.box.sceneBoundingRect().center()))
            assert view.readout.text()
            assert "nan" not in view.readout.text().split()
