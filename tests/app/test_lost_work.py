"""Nothing that the user has measured or done may be lost."""

import gc
import threading
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QEvent, QLocale, QUrl
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QMessageBox

import forewave as fw
from driving import complaint, settle, shown
from forewave.data.table import Column, Table
from forewave.procedures.predict import Predict
from forewave.progress import report
from forewave_app.actions import files, output
from forewave_app.dialogs.listing import Listing
from forewave_app.dialogs.save import SaveDialog
from forewave_app.document import Document, State
from forewave_app.launch import FileOpener
from forewave_app.recovery import Recovery
from forewave_app.views.catalog import PAGES
from forewave_app.views.grid import Rows
from signals import tones

BUTTON = QMessageBox.StandardButton


def opened(qtbot, window, path):
    path.write_text("\n".join(map(str, tones(60))))
    files.open_file(window, path)
    settle(qtbot, window)
    return path


@pytest.fixture
def gate(monkeypatch):
    """AR fits wait until it is set."""
    event, run = threading.Event(), Predict.run

    def slow(*arguments):
        while not event.wait(0.005):
            report(0.5)
        return run(*arguments)

    monkeypatch.setattr(Predict, "run", slow)
    return event


@pytest.mark.parametrize("name", ["x.wav", "x.png", "x.forewave", "x.ods", "x.5"])
def test_an_extension_that_cannot_be_written_is_refused(qtbot, window, tmp_path, name):
    (path := tmp_path / name).write_bytes(b"precious")
    window.commands["save"].trigger()
    dialog = shown(qtbot, window, SaveDialog)
    dialog.name.setText(str(path))
    dialog.accept()
    settle(qtbot, window)
    assert name in dialog.problem.text() and dialog.isVisible()
    assert path.read_bytes() == b"precious"
    dialog.reject()


def test_the_extension_decides_the_format(qtbot, window, tmp_path):
    window.commands["save"].trigger()
    dialog = shown(qtbot, window, SaveDialog)
    dialog.name.setText(str(tmp_path / "x.xlsx"))
    dialog.accept()
    settle(qtbot, window)
    assert (tmp_path / "x.xlsx").read_bytes().startswith(b"PK")


def test_replacing_the_open_data_file_is_asked_plainly(qtbot, window, tmp_path, monkeypatch):
    path, asked = opened(qtbot, window, tmp_path / "mine.csv"), []
    before = path.read_bytes()
    window.document.edit("Edit Cell", window.document.project.with_cell(1, 0, 2))
    monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()) or BUTTON.Cancel)
    window.commands["save"].trigger()
    dialog = shown(qtbot, window, SaveDialog)
    dialog.name.setText(str(path))
    dialog.accept()
    settle(qtbot, window)
    assert "your data came from" in asked[0] and path.read_bytes() == before
    dialog.reject()


@pytest.mark.parametrize("then", ["open", "close"])
def test_a_save_during_a_fit_writes_the_result_that_was_asked_for(qtbot, window, tmp_path, gate, then):
    window.document.set_options({"order": 7})
    window.document.stack.setClean()
    output.save_to(window, tmp_path / "out.csv")
    if then == "open":
        window.document.open("Open", State(fw.Project.of_sample("sunspots")))
        qtbot.wait(150)
        gate.set()
        settle(qtbot, window)
    else:
        threading.Timer(0.1, gate.set).start()
        assert window.close()
    assert_array_equal(fw.read(tmp_path / "out.csv", y=2).y, fw.predict(fw.sample("three-sinusoids"), order=7).y)


def test_a_cancelled_save_says_so(qtbot, window, tmp_path, gate):
    window.document.set_options({"order": 7})
    output.save_to(window, tmp_path / "out.csv")
    window.runner.cancel()
    assert "out.csv was not saved" in complaint(qtbot, window)
    assert settle(qtbot, window) and not (tmp_path / "out.csv").exists()


def test_unsaved_work_is_offered_once_its_window_is_gone(qtbot, window, tmp_path):
    source = opened(qtbot, window, tmp_path / "mine.csv")
    first = Recovery(window, tmp_path / "recovery")
    window.document.edit("Edit Cell", window.document.project.changed(order=5).with_cell(3, 0, 42))
    first.update()
    expected = settle(qtbot, window).predicted
    second = Recovery(window, tmp_path / "recovery")
    second.offer()
    assert window.runner.idle  # the first still holds its lock

    first.copy.lock.unlock()
    first.blockSignals(True)
    window.commands["undo"].trigger()
    second.offer()
    shown(qtbot, window, QMessageBox).button(BUTTON.Open).click()
    assert_array_equal(settle(qtbot, window).predicted, expected)
    assert window.isWindowModified() and second.copy.path.exists()
    assert window.document.reads_from(source)
    window.document.stack.setClean()
    second.update()
    settle(qtbot, window)
    assert not [path for path in (tmp_path / "recovery").iterdir() if path.suffix != ".lock"]


def test_undo_keeps_the_cell_and_not_the_column(qapp):
    y = np.arange(200_000.0)
    document = Document(State(fw.Project(Table((Column("y", y),)))), PAGES)
    tracemalloc.start()
    for row in range(30):
        document.edit("Edit Cell", document.project.with_cell(row, 0, "" if row % 3 else -1))
        document.set_options({"n": row + 1})
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 3 * y.nbytes
    last = document.project.table.columns[0].values.copy()
    document.stack.setIndex(7)
    assert_array_equal(document.project.table.columns[0].values[:6], [-1, np.nan, np.nan, -1, 4, 5])
    document.stack.setIndex(0)
    assert document.project.table.columns[0].values is y
    document.stack.setIndex(60)
    assert_array_equal(document.project.table.columns[0].values, last)


def test_no_work_outlives_its_dialog(qtbot, window, qapp):
    window.commands["list"].trigger()
    listing, delivered = shown(qtbot, window, Listing), []
    window.runner.submit(listing, "Listing", lambda: None, delivered.append)
    listing.close()
    window.document.set_options({"order": 3})
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert settle(qtbot, window) and not delivered


def test_copied_tables_heed_the_decimal_comma():
    QLocale.setDefault(QLocale("de_DE"))
    text = Rows(["Term", "Value"], [["a.1", 1.25]]).text()
    QLocale.setDefault(QLocale.system())
    assert text == "Term\tValue\na.1\t1,25\n"


def test_a_file_that_the_system_hands_over_is_opened(qtbot, window, tmp_path, qapp):
    fw.save_project(fw.Project.of_sample("sunspots"), path := tmp_path / "spots.forewave")
    assert FileOpener(window).eventFilter(qapp, QFileOpenEvent(QUrl.fromLocalFile(str(path))))
    assert settle(qtbot, window).n == 33
