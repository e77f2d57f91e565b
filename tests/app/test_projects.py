"""Projects, unsaved work, what the window remembers, and copying as code."""

import json
import shlex

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import forewave as fw
from driving import complaint, settle
from forewave_app.actions import files, output
from forewave_app.cli import main
from forewave_app.main_window import MainWindow
from signals import noise, tones

BUTTON = QMessageBox.StandardButton
OWN = {"predict": {"order": "4:8"}, "arma": {"order": (2, 1)}, "fir": {"taps": 3, "holdout": 20}, "auto": {"n": 9}}
OWN |= {"system": {"structure": "arx", "holdout": 20}, "modes": {"count": 2}}


@pytest.fixture
def answers(monkeypatch):
    """The buttons that the user will press, in turn. All must be asked for."""
    waiting = []
    monkeypatch.setattr(QMessageBox, "exec", lambda _box: waiting.pop(0))
    yield waiting
    assert not waiting


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Where the user saves."""
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "it's mine"), ""))
    return tmp_path / "it's mine.forewave"


def record(path, seed=0):
    u = noise(90, seed)
    y = 10 + np.convolve(u, [3, -2, 0.5])[:90] + tones(90, seed=seed)
    path.write_text("t,u,y,note\n" + "".join(f"{i / 2},{u[i]},{y[i]},calm\n" for i in range(90)))
    return path


def with_record(qtbot, window, tmp_path, keyword):
    window.commands["fir"].trigger()
    files.open_file(window, record(tmp_path / "a $record.csv"))
    settle(qtbot, window)
    window.document.set_options({"procedure": keyword, "steps": "detrend:mean", "x_start": 2, "snr": 30} | OWN[keyword])
    return settle(qtbot, window)


def choose_test(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(record(tmp_path / "test.csv", 1)), ""))
    window.panel.columns.test.click()
    return settle(qtbot, window)


def edit_cell(window, value=9):
    window.document.edit("Edit Cell", window.document.project.with_cell(3, 1, value))


def check_copies(qtbot, window, capsys):
    settle(qtbot, window)
    qtbot.waitUntil(lambda: bool(window.graph.current))
    on_screen = window.graph.view.forecast.full[1][1:]
    names = {}
    window.commands["copy-python"].trigger()
    exec(QApplication.clipboard().text(), names)
    assert_allclose(names["result"].predicted, on_screen)
    window.commands["copy-command"].trigger()
    program, *words = shlex.split(QApplication.clipboard().text())
    assert (program, main([*words, "--json"])) == ("forewave", 0)
    assert_allclose(json.loads(capsys.readouterr().out)["predicted"], on_screen)


@pytest.mark.parametrize("keyword", OWN)
def test_a_project_reopens_to_the_same_numbers(qtbot, window, tmp_path, path, monkeypatch, keyword):
    result = with_record(qtbot, window, tmp_path, keyword)
    if keyword == "fir":
        result = choose_test(qtbot, window, tmp_path, monkeypatch)
    window.commands["project"].trigger()
    settle(qtbot, window)
    assert not window.isWindowModified() and window.windowTitle().startswith("it's mine")
    window.commands["sample-ring-down"].trigger()
    settle(qtbot, window)
    recent = window.commands["recent"].menu()
    recent.aboutToShow.emit()
    assert [action.text() for action in recent.actions()] == [str(path), str(tmp_path / "a $record.csv")]
    recent.actions()[0].trigger()
    assert_array_equal(settle(qtbot, window).y, result.y)
    assert window.commands[keyword].isChecked() and len(window.panel.local_options.rows) == 1


@pytest.mark.parametrize("keyword", OWN)
def test_copied_text_gives_what_is_on_screen(qtbot, window, tmp_path, capsys, keyword):
    with_record(qtbot, window, tmp_path, keyword)
    check_copies(qtbot, window, capsys)


def test_copied_text_follows_the_test_file_and_edited_data(qtbot, window, tmp_path, path, answers, capsys, monkeypatch):
    with_record(qtbot, window, tmp_path, "fir")
    choose_test(qtbot, window, tmp_path, monkeypatch)
    check_copies(qtbot, window, capsys)
    edit_cell(window)
    answers.append(BUTTON.Save)
    check_copies(qtbot, window, capsys)
    assert str(path) in shlex.split(QApplication.clipboard().text())
    window.document.set_options({"taps": 5})
    check_copies(qtbot, window, capsys)
    window.panel.columns.test.click()
    answers.append(BUTTON.Save)
    check_copies(qtbot, window, capsys)


def test_closing_asks_and_saves(qtbot, window, path, answers):
    edit_cell(window)
    answers += [BUTTON.Cancel, BUTTON.Save]
    assert not window.close() and not path.exists()
    assert window.close()
    assert fw.read(path).y[3] == 9


def test_a_failed_save_keeps_the_window_open(qtbot, window, path, answers):
    path.mkdir()
    window.document.note_saved(window.document.state, path)
    edit_cell(window)
    answers.append(BUTTON.Save)
    assert not window.close()
    assert path.name in complaint(qtbot, window) and window.isWindowModified()


@pytest.mark.parametrize("how", ["paste", "drop", "sample"])
def test_new_data_asks_about_data_that_is_in_no_file(qtbot, window, tmp_path, answers, how):
    (other := tmp_path / "other.txt").write_text("\n".join(map(str, tones(40))))
    offered = QMimeData()
    offered.setUrls([QUrl.fromLocalFile(str(other))])
    QApplication.clipboard().setText(other.read_text())
    drop = QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, offered, Qt.MouseButton.NoButton, Qt.KeyboardModifier(0))
    acts = {
        "paste": window.commands["paste"].trigger,
        "drop": lambda: window.dropEvent(drop),
        "sample": window.commands["sample-sunspots"].trigger,
    }
    edit_cell(window)
    edited = window.document.project
    for answer in (BUTTON.Cancel, BUTTON.Discard):
        answers.append(answer)
        acts[how]()
        settle(qtbot, window)
        assert (window.document.project == edited) == (answer == BUTTON.Cancel)
    window.commands["undo"].trigger()
    assert window.document.project == edited and window.isWindowModified()


def test_saving_the_output_over_the_data_file_leaves_the_data_unsaved(qtbot, window, tmp_path, path, answers, capsys):
    with_record(qtbot, window, tmp_path, "predict")
    output.save_to(window, tmp_path / "a $record.csv")
    answers.append(BUTTON.Save)
    check_copies(qtbot, window, capsys)


def test_a_damaged_project_is_explained_and_changes_nothing(qtbot, window, path):
    path.write_bytes(b"PK\3\4 and no more")
    files.open_file(window, path)
    assert "Could not open" in complaint(qtbot, window)
    assert window.document.stack.count() == 0


def test_the_layout_is_remembered(qtbot, window):
    window.splitter.setSizes([300, 380])
    window.pane.show_view("roots")
    settle(qtbot, window)
    state = window.splitter.saveState()
    assert window.close()
    again = MainWindow(window.document.state)
    again.setParent(window, Qt.WindowType.Window)
    settle(qtbot, again)
    assert (again.splitter.saveState(), again.pane.key) == (state, "roots")
    assert again.memory.value("geometry") == window.saveGeometry()
