"""The System tab, driven as a user does."""

import json

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from scipy.signal import lfilter

import forewave as fw
from driving import settle
from forewave.project import Project
from forewave.reproduce import Source
from forewave_app.cli import main
from forewave_app.document import State
from forewave_app.theme import LIGHT
from forewave_app.views.catalog import PAGES, VIEWS
from signals import noise

PAGE = PAGES["system"]


def record(seed, count=400):
    u, v = noise(count, seed), noise(count, seed + 50)
    y = 20 + lfilter([0, 0, 1], [1, -0.8], u) + lfilter([0, 2], [1, -0.8], v) + 0.05 * noise(count, seed + 100)
    return np.column_stack([np.arange(count) / 10, u, v, y])


def saved(path, rows, names="Time (s),Heat (W),Fan (V),Temp (K)"):
    np.savetxt(path, rows, delimiter=",", header=names, comments="")
    return str(path)


def drawn(qtbot, key, result, **options):
    kind = VIEWS[key].load()
    view = kind(LIGHT, kind.default_options and type(kind.default_options)(**options))
    qtbot.addWidget(view)
    view.resize(1000, 300)
    view.draw(kind.compute(result, view.options))
    view.grab()
    return view


_, U, V, Y = record(0).T
RESULTS = {
    "two inputs": lambda: fw.system(np.column_stack([U, V]), Y, holdout=50),
    "second record": lambda: fw.system(U, Y, test=(V, None), detrend="mean"),
    "taps": lambda: fw.fir(U, Y, "1:20", test=(U, Y)),
    "constant input": lambda: fw.system(np.ones(400), Y),
    "constant output": lambda: fw.system(U, np.ones(400)),
    "integrator": lambda: fw.system(U, np.cumsum(U)),
    "few points": lambda: fw.system(U[:6], Y[:6]),
}


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_every_view_draws(qtbot, themed, make):
    result = make()
    for key in (PAGE.graph, *(tab for tab in PAGE.tabs if tab != "compare")):  # which needs a project
        assert drawn(qtbot, key, result).canvas.plots
    assert len(PAGE.readouts(result)) == 2


def test_the_views_show_the_chosen_input_in_its_units(qtbot, themed, tmp_path):
    result = fw.load(saved(tmp_path / "a.csv", record(0)), y=4, regressors=[2, 3]).using("system").run()
    step = drawn(qtbot, "step", result, input="Fan (V)")
    x, y = step.panels[0].line.full
    assert (x[1], y[-1]) == pytest.approx((0.1, 10), rel=0.01) and "K/V" in step.panels[0].plot.left.labelText
    plant = drawn(qtbot, "plant", result)
    rows = {row[0]: row[1:] for row in plant.components.rows.cells}
    assert rows["Delay of Heat (W)"] == (pytest.approx(0.2), "s", None)
    assert rows["Time constant"][0] == pytest.approx(-0.1 / np.log(0.8), rel=0.01)
    next(action for action in plant.copy.menu().actions() if "SciPy" in action.text()).trigger()
    assert QGuiApplication.clipboard().text() == result.transfer_function("scipy")


def test_the_tab_fits_the_sample_and_takes_an_order(qtbot, window):
    window.document.open("Open", State(Project.of_sample("motor"), Source(sample="motor")))
    result = settle(qtbot, window)
    assert (result.order, result.delay) == (3, 5) and result.fit > 95
    window.document.set_options(dict(result.selection.choices[1]))
    assert settle(qtbot, window).order == 1


def test_the_command(tmp_path, capsys):
    first, inputs = saved(tmp_path / "a.csv", record(0)), tmp_path / "b.csv"
    saved(inputs, record(1)[:, [0, 2, 1]], "Time (s),Fan (V),Heat (W)")
    assert not main(["system", first, "--u", "2,3", "--y", "4", "--test", str(inputs), "--json"])
    data = json.loads(capsys.readouterr().out)
    assert data["delay"] == [2, 1] and data["predicted_x"][:2] == [0, 0.1]
    assert np.allclose(data["predicted"][50:], record(1)[50:, 3], atol=0.3)
    assert not main(["fir", first, "--u", "2", "--y", "4", "--taps", "1:30", "--test", first])
    assert "MAE" in capsys.readouterr().err
