"""Output, columns, other files, pins and units, through the real widgets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import forewave as fw
from driving import settle, shown, type_into
from forewave.data.table import Column, Table
from forewave.io.reading import read_tables
from forewave_app.actions import files, output
from forewave_app.dialogs.data_table import DataTable
from forewave_app.dialogs.listing import Listing
from forewave_app.forms.lengths import duration, in_samples, in_x
from forewave_app.panels.adviser import Adviser
from forewave_app.panels.content import ContentBox
from forewave_app.views.date_ticks import date_labels, date_ticks
from signals import noise, tones

MONTHS = np.arange("2015-01", "2024-01", dtype="datetime64[M]").astype("datetime64[us]")
T = np.arange(len(MONTHS))
PROMO = 1.0 * (noise(len(T), 3) > 1)
SALES = 200 + 2 * T + 20 * np.sin(2 * np.pi * T / 12) + 9 * PROMO + noise(len(T))


def write(path, **columns):
    fw.write(Table(tuple(Column(name, values) for name, values in columns.items())), path)
    return path


def sales(qtbot, window, tmp_path, rows=96):
    files.open_file(window, write(tmp_path / "sales.csv", Month=MONTHS[:rows], Sales=SALES[:rows]))
    return settle(qtbot, window)


def choose(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def press_ok(qtbot, window):
    window.commands["ok"].trigger()
    shown(qtbot, window, QMessageBox).button(QMessageBox.StandardButton.Ok).click()
    settle(qtbot, window)
    return window.document.project.table


@pytest.mark.parametrize(
    ("label", "headings", "rows"),
    [
        ("Fit and forecast", ["Sales fit"], 120),
        ("Data and forecast", ["Sales"], 120),
        ("Forecast and interval", ["forecast", "lower", "upper"], 24),
        ("Table of all", ["actual", "fit", "forecast", "lower", "upper"], 120),
    ],
)
def test_list_copy_save_and_ok_obey_one_control(qtbot, window, tmp_path, label, headings, rows):
    result = sales(qtbot, window, tmp_path)
    choose(window.findChild(ContentBox), label)
    assert window.analysis.current is result
    window.commands["list"].trigger()
    window.commands["copy"].trigger()
    output.save_to(window, tmp_path / "out.csv")
    settle(qtbot, window)
    lines = QApplication.clipboard().text().splitlines()
    QApplication.clipboard().clear()
    assert (lines[0].split("\t")[1:], len(lines) - 1) == (headings, rows)
    listed = shown(qtbot, window, Listing).model.table.columns[2:]
    for columns in (listed, read_tables(tmp_path / "out.csv")[0].columns[1:], press_ok(qtbot, window).columns[1:]):
        assert ([column.name for column in columns], len(columns[0].values)) == (headings, rows)
        assert_array_equal(columns[0].values, listed[0].values)


def test_other_forecasts_default_to_the_table(window):
    assert window.findChild(ContentBox).currentText() == "Fit and forecast"
    window.commands["arma"].trigger()
    assert window.findChild(ContentBox).currentText() == "Table of all"


def test_complex_data_shows_each_part_and_ok_keeps_both(qtbot, window, tmp_path):
    z = np.exp((0.4j - 0.01) * np.arange(80))
    files.open_file(window, write(tmp_path / "fid.csv", t=np.arange(80.0), real=z.real, imag=z.imag))
    result, view = settle(qtbot, window), window.graph.view
    for name, part in (("Imaginary", np.imag), ("Magnitude", np.abs)):
        view.tools.part.box.setCurrentText(name)
        settle(qtbot, window)
        assert_allclose(view.data.full[1], part(z))
        assert_allclose(view.forecast.full[1][1:], part(result.predicted))
    press_ok(qtbot, window)
    assert_allclose(window.document.project.series.y, result.y)


def test_a_ticked_column_is_a_regressor(qtbot, window, tmp_path):
    known = np.where(T < 100, SALES, np.nan)
    files.open_file(window, write(tmp_path / "sales.csv", Month=MONTHS, Sales=known, Promo=PROMO))
    settle(qtbot, window)
    inputs = window.panel.columns.inputs
    inputs.showPopup()
    spot = inputs.list.visualItemRect(inputs.list.item(0)).center()
    qtbot.mouseClick(inputs.list.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    QApplication.activePopupWidget().close()
    assert_allclose(settle(qtbot, window).predicted, fw.predict(SALES[:100], regressors=PROMO).predicted)
    assert inputs.currentText() == "Promo" and "effects" in window.pane.keys
    window.commands["undo"].trigger()
    assert not settle(qtbot, window).prepared.regressors and inputs.currentText() == "None"


def test_channels_are_ticked_and_one_stays_for_a_forecast(qtbot, window):
    window.commands["sample-beam"].trigger()
    settle(qtbot, window)
    window.panel.columns.channels.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    assert len(settle(qtbot, window).parts) == 2
    window.commands["predict"].trigger()
    assert settle(qtbot, window).prepared.input.name in window.panel.columns.output.currentText()


def test_ticked_channels_come_back_after_a_forecast(qtbot, window):
    window.commands["sample-beam"].trigger()
    settle(qtbot, window)
    window.panel.columns.channels.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    for procedure in ("repair", "predict", "modes"):
        window.commands[procedure].trigger()
    assert len(settle(qtbot, window).parts) == 2


def test_modes_sets_known_inputs_aside(qtbot, window, tmp_path):
    known = np.where(T < 100, SALES, np.nan)
    files.open_file(window, write(tmp_path / "sales.csv", Month=MONTHS, Sales=known, Promo=PROMO))
    settle(qtbot, window)
    window.document.set_options({"regressors": 3})
    before = settle(qtbot, window).predicted
    window.commands["modes"].trigger()
    assert settle(qtbot, window).settings.keyword == "modes"
    assert "possible-regressors" not in [note.kind for note in window.notes.notes]
    window.commands["predict"].trigger()
    assert_array_equal(settle(qtbot, window).predicted, before)


def test_a_project_that_was_moved_with_its_data_can_reload(qtbot, window, tmp_path):
    (old := tmp_path / "old").mkdir()
    sales(qtbot, window, old)
    fw.save_project(window.document.project.changed(order=13), old / "sales.forewave")
    new = old.rename(tmp_path / "new")
    write(new / "sales.csv", Month=MONTHS, Sales=SALES)
    files.open_file(window, new / "sales.forewave")
    settle(qtbot, window)
    window.commands["reload"].trigger()
    assert_allclose(settle(qtbot, window).predicted, fw.predict(SALES, order=13).predicted)


def test_pins_of_a_system_are_drawn_and_scored_on_the_test_file(qtbot, window, tmp_path, monkeypatch):
    def record(seed):
        u = noise(200, seed)
        y = np.convolve(u, [0, 1, 0.5])[:200] + 0.05 * noise(200, seed + 10)
        return write(tmp_path / f"{seed}.csv", **{"Time (s)": np.arange(200.0), "u": u, "y": y})

    window.commands["system"].trigger()
    files.open_file(window, record(1))
    settle(qtbot, window)
    window.pane.show_view("compare")
    window.graph.view.pin()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(record(2)), ""))
    window.commands["apply"].trigger()
    result, view = settle(qtbot, window), window.graph.view
    assert_array_equal(view.pins[0].full, view.scene.predicted)
    assert window.pane.live("compare").view.grid.rows.cells[0][1] == pytest.approx(result.point_scores.rmse)


def test_apply_to_file_fits_nothing_again(qtbot, window, tmp_path, monkeypatch):
    fitted, other = window.analysis.current, tones(200, seed=5)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(write(tmp_path / "other.csv", Y=other)), ""))
    window.commands["apply"].trigger()
    assert_allclose(settle(qtbot, window).predicted, fitted.apply(other).predicted)
    window.panel.columns.test.click()
    assert_array_equal(settle(qtbot, window).predicted, fitted.predicted)


def test_reload_and_pasted_rows_keep_the_settings(qtbot, window, tmp_path):
    options = {"order": 13, "detrend": "linear", "n": 4}
    sales(qtbot, window, tmp_path)
    window.document.set_options(options)
    write(tmp_path / "sales.csv", Month=MONTHS[:99], Sales=SALES[:99])
    window.commands["reload"].trigger()
    assert_allclose(settle(qtbot, window).predicted, fw.predict(SALES[:99], **options).predicted)

    window.commands["table"].trigger()
    table = shown(qtbot, window, DataTable)
    QApplication.clipboard().setText(f"Month\tSales\r\n2023-04-01\t{SALES[99]}\r\n")
    table.paste.click()
    QApplication.clipboard().clear()
    table.add.click()
    table.model.setData(table.model.index(100, 1), str(SALES[100]))
    result = settle(qtbot, window)
    assert_allclose(result.predicted, fw.predict(SALES[:101], **options).predicted)
    assert result.predicted_x[0] == MONTHS[101]
    window.document.stack.setIndex(window.document.stack.index() - 2)
    assert_array_equal(settle(qtbot, window).prepared.input.y, SALES[:100])


def test_pins_are_compared_back_tested_and_taken_up_again(qtbot, window, tmp_path):
    sales(qtbot, window, tmp_path)
    window.document.set_options({"order": 13, "holdout": 12, "n": 12})
    window.pane.show_view("compare")
    best, view = settle(qtbot, window), window.pane.live("compare").view
    view.add.click()
    window.document.set_options({"procedure": "arma", "order": (1, 0)})
    settle(qtbot, window)
    cells = view.grid.rows.cells
    assert (cells[0][0], len(cells)) == ("AR: order 13", 4)
    assert cells[0][1] == best.held_out.rmse and cells[0][6] == best.held_out.coverage
    window.pane.show_view("backtest")
    settle(qtbot, window)
    assert len(window.pane.live("backtest").view.pins[0].full[1]) == 12
    window.pane.show_view("compare")
    settle(qtbot, window)
    view.grid.selectRow(0)
    view.use.click()
    assert_array_equal(settle(qtbot, window).predicted, best.predicted)


def test_a_note_leads_to_auto(qtbot, window, tmp_path):
    Adviser(window.analysis, window).advised.connect(window.notes.advise)
    sales(qtbot, window, tmp_path)
    window.document.set_options({"order": 1})
    qtbot.waitUntil(lambda: window.notes.notes[0].kind == "auto-is-better", timeout=60_000)
    window.notes.first.button.click()
    assert settle(qtbot, window).settings.keyword == "auto"
    assert "auto-is-better" not in [note.kind for note in window.notes.notes]


def test_views_along_x_line_up_and_share_the_zoom(qtbot, window):
    window.pane.show_view("residuals")
    settle(qtbot, window)
    window.grab()
    qtbot.wait(20)
    graph, below = window.graph.view, window.pane.live("residuals").view
    assert graph.plot.box.sceneBoundingRect().left() == below.plot.box.sceneBoundingRect().left()
    home = graph.plot.box.viewRange()[0]
    for canvas, key in ((graph.canvas, Qt.Key.Key_Plus), (below.canvas, Qt.Key.Key_Left)):
        qtbot.keyClick(canvas, key)
        assert below.plot.box.viewRange()[0] == graph.plot.box.viewRange()[0] != home
    qtbot.keyClick(below.canvas, Qt.Key.Key_Home)
    assert below.plot.box.viewRange()[0] == graph.plot.box.viewRange()[0] == home


def test_parts_are_equally_high_and_in_the_graphs_unit(qtbot, window, tmp_path):
    t = np.arange(600)
    y = np.sin(2 * np.pi * t / 10) + np.sin(2 * np.pi * t / 47) + 0.1 * noise(len(t))
    files.open_file(window, write(tmp_path / "a.csv", **{"Time (s)": t / 1e4, "y": y}))
    window.pane.show_view("decomposition")
    settle(qtbot, window)
    window.grab()
    qtbot.wait(20)
    plots = window.pane.live("decomposition").view.along_x
    heights = [plot.box.height() for plot in plots]
    assert len(plots) == 4 and min(heights) > 0.7 * max(heights)
    assert plots[-1].bottom.labelUnitPrefix == window.graph.view.plot.bottom.labelUnitPrefix == "m"


def test_lengths_are_typed_with_a_unit(qtbot, window, tmp_path):
    sales(qtbot, window, tmp_path)
    field = window.panel.field("n")
    type_into(qtbot, field.entry, "2 years")
    assert (settle(qtbot, window).n, field.entry.text(), field.unit.text()) == (24, "24", "2 years")
    type_into(qtbot, field.entry, "40 ms")
    assert any("less than one sample" in form.problems["n"].text() for form in window.panel.forms if "n" in form.fields)


def test_units_on_each_kind_of_axis(tmp_path):
    seconds = fw.read(write(tmp_path / "a.csv", **{"Time (s)": T / 1000, "y": SALES})).axis
    weekdays = np.busday_offset("2024-01-01", T).astype("datetime64[us]")
    working = fw.read(write(tmp_path / "b.csv", Day=weekdays, y=SALES)).axis
    assert [in_samples(text, seconds) for text in ("40 ms", "0.5s", "1e3", "10ms:1 s")] == [
        "40",
        "500",
        "1e3",
        "10:1000",
    ]
    assert (in_x("40 ms", seconds), duration(40, seconds), in_samples("2 weeks", working)) == ("0.04", "40 ms", "10")
    with pytest.raises(fw.ForewaveError, match="no unit"):
        in_samples("7 days", fw.sample("three-sinusoids").axis)


@pytest.mark.parametrize("characters", [25, 60, 140])
def test_date_ticks_never_collide(characters):
    for span in np.geomspace(1e-2, 3e10, 150):
        spacing, places = date_ticks(1.7e9, 1.7e9 + span, characters)
        labels = date_labels(places, spacing)
        assert characters < 60 or places
        if places[1:]:
            assert np.diff(places).min() / span * characters > max(map(len, labels)) + 1
    spacing, places = date_ticks(1_700_000_000, 1_710_000_000, 50)
    assert date_labels(places, spacing) == ["Dec", "2024", "Feb", "Mar"]
