"""The Modes tab, the Spectrum view and the `modes` command."""

import json

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

import forewave as fw
from driving import click, settle, shown, type_into
from forewave.data.table import Column, Table
from forewave_app.cli import main
from forewave_app.views.modes_fields import FrequenciesField
from ringing import noise, ringing

BEAM = [9.0, 56.4, 157.9, 309.5]
LEFT = Qt.MouseButton.LeftButton


def frequencies(window):
    return [part.frequency for part in window.analysis.current.components]


def chosen(button, text):
    next(action for action in button.menu().actions() if action.text() == text).trigger()
    return QApplication.clipboard().text()


def fid():
    y = ringing([(-0.3, 0.004, 1, 0.8), (0.2, 0.004, 0.5, 0.8)], 256, True)
    y += 0.01 * noise(np.random.default_rng(0), 256, "white", True)
    return fw.Project(Table((Column("t", np.arange(256) / 1000, "s"), Column("real", y.real), Column("imag", y.imag))))


def test_the_table_copies_in_full_and_as_latex_and_a_row_is_drawn_over_the_data(qtbot, window, show):
    view = show("modes", fw.Project.of_sample("beam"))
    lines = [line.split("\t") for line in chosen(view.numbers, "Copy for a Spreadsheet").splitlines()]
    assert lines[0][1:3] == ["Frequency (Hz)", "Frequency error (Hz)"]
    assert [float(line[1]) for line in lines[1:]] == frequencies(window)
    assert chosen(view.numbers, "Copy as LaTeX").count(r"\pm") == 4 * 8

    with qtbot.waitSignal(view.selected) as caught:
        cell = view.grid.visualRect(view.grid.model().index(0, 1))
        qtbot.mouseClick(view.grid.viewport(), LEFT, pos=cell.center())
    t, drawn = np.arange(1408) / 1024, caught.args[0].y
    assert np.isnan(drawn[:128]).all()
    assert_allclose(drawn[128:], np.exp(-0.02 * 2 * np.pi * 9 * t) * np.sin(2 * np.pi * 8.998 * t), atol=0.01)
    qtbot.keyClick(view.grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().splitlines()[1].split("\t") == lines[1]


def test_a_click_on_the_diagram_removes_a_mode_and_another_brings_it_back(qtbot, window, show):
    view = show("stabilization", fw.Project.of_sample("beam"))
    click(qtbot, view, view.plot, 157.9, 20)
    view = show("stabilization")
    assert_allclose(frequencies(window), [9, 56.4, 309.5], rtol=1e-3)
    qtbot.wait(QApplication.doubleClickInterval() // 4)
    click(qtbot, view, view.plot, 158.5, 10)
    show("stabilization")
    assert_allclose(frequencies(window), BEAM, rtol=1e-3)
    window.document.stack.undo()
    assert len(settle(qtbot, window).components) == 3
    qtbot.mouseClick(show("stabilization").reset, LEFT)
    assert settle(qtbot, window).settings.guesses is None


def test_known_frequencies_are_typed_and_a_preset_that_does_not_fit_is_explained(qtbot, window, show):
    show("modes", fw.Project.of_sample("beam"))
    field = next(each for each in window.findChildren(FrequenciesField) if each.presets and each.isVisible())
    type_into(qtbot, field.entry, "56.4, 157.89")
    assert {56.4, 157.89} < {part.frequency for part in settle(qtbot, window).components}
    qtbot.mouseClick(field.presets["tides"], LEFT)
    settle(qtbot, window)
    assert "resolves no tidal constituent" in str(window.analysis.problem)


def test_the_spectrum_of_a_complex_decay_is_signed_phased_and_saved(qtbot, window, show, tmp_path):
    view = show("spectrum", fid().using("modes").changed(n=768))
    assert (view.boxes["window"].currentData(), view.switches["log_frequency"].isEnabled()) == ("none", False)
    assert_allclose(view.spectra.peaks[0], [-300, 200], atol=0.1)
    type_into(qtbot, view.form.fields["phase"].entry, str(180 - np.degrees(0.8)))
    f, levels = show("spectrum").traces["extended"].full
    assert levels.min() == pytest.approx(-1 / 0.004 / 256, rel=0.03)
    assert f[levels.argmin()] == pytest.approx(-300, abs=0.3)

    chosen(view.numbers, "Save…")
    dialog = shown(qtbot, window, QFileDialog)
    dialog.selectFile(str(tmp_path / "lines.csv"))
    dialog.accept()
    assert_allclose(np.loadtxt(tmp_path / "lines.csv", delimiter=",", skiprows=1)[:, [0, 2]].T, [f, levels])


def test_the_spectrums_axes_and_window_follow_their_controls(qtbot, show):
    view = show("spectrum")
    f, db = view.traces["measured"].full
    for name in ("in_db", "log_frequency", "extended"):
        qtbot.mouseClick(view.switches[name], LEFT)
    logs, levels = show("spectrum").traces["measured"].full
    assert_allclose([logs[0], logs[-1], levels.max()], [*np.log10(f[[0, -1]]), 10 ** (db.max() / 20)])
    assert 10 ** logs[levels.argmax()] == pytest.approx(f[db.argmax()], rel=1e-3)
    assert not len(view.traces["extended"].full[0])
    qtbot.keyClick(view.boxes["window"], Qt.Key.Key_Home)
    assert show("spectrum").spectra.fourier.window == "none"


def test_the_command_fits_all_like_columns_and_writes_the_table(tmp_path, capsys):
    source = tmp_path / "beam.csv"
    fw.write(fw.Project.of_sample("beam").table, source)
    main(["modes", str(source), "--json", "-o", str(tmp_path / "modes.xlsx")])
    printed = json.loads(capsys.readouterr().out)
    assert_allclose([part["natural_frequency"] for part in printed["components"]], BEAM, rtol=3e-4)
    assert np.shape(printed["components"][0]["shape"]) == (3, 2)
    rows = list(openpyxl.load_workbook(tmp_path / "modes.xlsx").worksheets[0].values)
    assert_allclose([row[1] for row in rows[1:]], [part["frequency"] for part in printed["components"]])
