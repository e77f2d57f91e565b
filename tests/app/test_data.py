"""The main data table: OK, its cells, and Generate Signal."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

import forewave as fw
from driving import settle, shown, type_into
from forewave_app.dialogs.data_table import DataTable
from forewave_app.dialogs.generator import GeneratorDialog

SAMPLE = fw.sample("three-sinusoids")


def edit_cell(qtbot, table, row, column, text):
    index = table.model.index(row, column)
    table.view.setCurrentIndex(index)
    table.view.edit(index)
    (editor,) = (line for line in table.view.findChildren(QLineEdit) if line.isVisible())
    type_into(qtbot, editor, text)
    qtbot.waitUntil(lambda: table.view.state() != table.view.State.EditingState)


def generator(qtbot, window, formula):
    window.commands["generate"].trigger()
    dialog = shown(qtbot, window, GeneratorDialog)
    dialog.editor.setPlainText(formula)
    return dialog


def test_ok_replaces_the_data_clears_what_would_apply_twice_and_is_undone(qtbot, window):
    window.document.set_options({"detrend": "linear", "snr": 20, "x_start": 0.1, "x_end": 0.9, "holdout": 50})
    before, result = window.document.project, settle(qtbot, window)
    window.commands["ok"].trigger()
    shown(qtbot, window, QMessageBox).button(QMessageBox.StandardButton.Cancel).click()
    assert window.document.project == before
    window.commands["ok"].trigger()
    shown(qtbot, window, QMessageBox).button(QMessageBox.StandardButton.Ok).click()
    again = settle(qtbot, window)
    assert_array_equal(again.prepared.series.y, result.y)
    assert_allclose(again.prepared.series.x, result.x)
    assert again.settings.given() == {"order": tuple(range(10, 51))}
    window.commands["undo"].trigger()
    assert window.document.project == before
    assert_array_equal(settle(qtbot, window).y, result.y)
    window.commands["redo"].trigger()
    assert_array_equal(settle(qtbot, window).y, again.y)


def test_cells_are_edited_blanked_and_undone(qtbot, window):
    window.commands["table"].trigger()
    table = shown(qtbot, window, DataTable)
    edit_cell(qtbot, table, 3, 1, "2.5")
    edit_cell(qtbot, table, 5, 1, "")
    expected = SAMPLE.y.copy()
    expected[[3, 5]] = 2.5, np.nan
    assert_allclose(settle(qtbot, window).y, fw.predict(expected, order=range(10, 51)).y)
    edit_cell(qtbot, table, 7, 1, "<b>many</b>")
    assert "Row 8 is unchanged" in table.caption.text() and table.isVisible()
    assert window.isWindowModified() and window.document.stack.count() == 2
    for _ in range(2):
        window.commands["undo"].trigger()
    assert float(table.model.index(3, 1).data(Qt.ItemDataRole.EditRole)) == SAMPLE.y[3]
    assert not window.isWindowModified()


def test_a_cell_of_dates_takes_only_dates(qtbot, window):
    window.commands["sample-co2"].trigger()
    qtbot.waitUntil(lambda: window.document.state.source.sample == "co2")
    window.commands["table"].trigger()
    table = shown(qtbot, window, DataTable)
    edit_cell(qtbot, table, 0, 0, "12")
    assert "needs a date" in table.caption.text()
    edit_cell(qtbot, table, 0, 0, "1958-03-22")
    assert settle(qtbot, window).x[0] == np.datetime64("1958-03-22")


def test_a_signal_is_previewed_and_becomes_the_data(qtbot, window):
    dialog = generator(qtbot, window, "f=2\nY=sin(2*pi*F*x)+X^2")
    for name, text in {"x_end": "3", "x_step": "0.01", "noise": "0"}.items():
        type_into(qtbot, dialog.form.fields[name].entry, text)
    x = np.arange(301) / 100
    qtbot.waitUntil(lambda: dialog.trace.full[1] == pytest.approx(np.sin(4 * np.pi * x) + x**2))
    dialog.ok.click()
    assert_allclose(settle(qtbot, window).prepared.input.y, np.sin(4 * np.pi * x) + x**2, atol=1e-12)
    assert window.isWindowModified()

    window.commands["generate"].trigger()
    dialog = shown(qtbot, window, GeneratorDialog)
    assert dialog.editor.toPlainText().startswith("f=2")
    dialog.editor.setPlainText("Y=X")
    dialog.ok.click()
    qtbot.waitUntil(lambda: window.document.project.series.y == pytest.approx(x))


def test_a_mistake_is_shown_with_its_line(qtbot, window):
    dialog = generator(qtbot, window, "A=1\n\nB=SINE(X)\nY=A+B")
    qtbot.waitUntil(lambda: dialog.editor.marked == 3)
    assert dialog.message.text().startswith("Line 3") and not dialog.ok.isEnabled()
    dialog.editor.setPlainText("Y=SIN(X)")
    qtbot.waitUntil(lambda: dialog.editor.marked is None)
    type_into(qtbot, dialog.form.fields["x_step"].entry, "0")
    qtbot.waitUntil(lambda: "above 0" in dialog.form.problems["x_step"].text())
    assert not dialog.ok.isEnabled()
    dialog.reject()


def test_a_signal_is_saved_and_loaded(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "mine"), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "mine.sig"), ""))
    dialog = generator(qtbot, window, "Y=COS(40*X)")
    saved = dialog.value
    dialog.save_button.click()
    dialog.examples.actions()[1].trigger()
    assert dialog.value != saved
    dialog.load_button.click()
    assert dialog.value == saved
    qtbot.waitUntil(lambda: np.array_equal(dialog.trace.full[1], fw.read(tmp_path / "mine.sig").y))
    dialog.reject()
