"""Data into and out of the window."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QLocale, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

import forewave as fw
from driving import complaint, settle, shown, type_into
from forewave.io.formats import FORMATS
from forewave.io.reading import read_tables
from forewave_app.actions import files, output
from forewave_app.dialogs.importer import ImportDialog
from forewave_app.dialogs.save import SaveDialog
from signals import tones

A, B = tones(80), tones(80, seed=1)[::-1]


def csv(path, **columns):
    rows = zip(*columns.values(), strict=True)
    path.write_text("\n".join([",".join(columns), *(",".join(map(str, row)) for row in rows)]))
    return path


def idle(qtbot, window):
    qtbot.waitUntil(lambda: window.runner.idle)


def test_open_predict_and_save(qtbot, window, tmp_path, monkeypatch):
    path = csv(tmp_path / "mine.csv", t=np.arange(80) / 2, volts=A)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    window.commands["open"].trigger()
    settle(qtbot, window)
    type_into(qtbot, window.panel.field("order").entries["only"], "9")
    window.commands["save"].trigger()
    dialog = shown(qtbot, window, SaveDialog)
    dialog.boxes["interval"].setChecked(True)
    dialog.accept()
    settle(qtbot, window)
    (table,) = read_tables(tmp_path / "mine forecast.csv")
    assert [column.name for column in table.columns] == ["t", "volts fit", "Lower", "Upper"]
    assert_array_equal(table.columns[1].values, fw.predict(A, order=9).y)
    assert "mine.csv" in window.memory.value("recent", [], list)[0]


@pytest.mark.parametrize(
    "format", [format for format in FORMATS.values() if format.writer and not format.is_sound], ids=lambda f: f.key
)
def test_each_format_is_offered_and_saved(qtbot, window, tmp_path, format):
    window.commands["save"].trigger()
    dialog = shown(qtbot, window, SaveDialog)
    chosen = next(name for name in dialog.nameFilters() if name.startswith(f"{format.title} ("))
    dialog.selectNameFilter(chosen)
    dialog.filterSelected.emit(chosen)
    dialog.name.setText(str(tmp_path / "out"))
    assert dialog.format_key(f"out{format.extensions[0]}") == format.key
    dialog.accept()
    result = settle(qtbot, window)
    assert_array_equal(fw.read(tmp_path / f"out{format.extensions[0]}").y, result.y)


def test_a_dropped_file_with_several_columns_opens_and_can_be_switched(qtbot, window, tmp_path):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(csv(tmp_path / "two.csv", t=range(80), a=A, b=B))])
    window.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        )
    )
    assert_array_equal(settle(qtbot, window).prepared.input.y, A)
    box = window.panel.columns.output
    assert box.currentText() == "a"
    qtbot.keyClick(box, Qt.Key.Key_Down)
    assert_array_equal(settle(qtbot, window).prepared.input.y, B)


def test_uneven_x_is_resampled_on_request(qtbot, window, tmp_path):
    x = np.cumsum(np.random.default_rng(0).uniform(0.5, 1.5, 80))
    files.open_file(window, csv(tmp_path / "uneven.csv", time=x, y=np.sin(x / 5)))
    dialog = shown(qtbot, window, ImportDialog)
    assert not dialog.open_button.isEnabled()
    assert "resample" in dialog.message.text()
    dialog.choices.fields["resample"].box.click()
    idle(qtbot, window)
    dialog.open_button.click()
    series = settle(qtbot, window).prepared.input
    assert series.y == pytest.approx(np.sin(series.x / 5), abs=1e-3)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"only\nwords\n", "no rows of numbers"), (b"1\n2\n", "too few"), (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "bad.csv")],
)
def test_a_bad_file_leaves_the_window_as_it_was(qtbot, window, tmp_path, content, message):
    before = window.analysis.current
    (tmp_path / "bad.csv").write_bytes(content)
    files.open_file(window, tmp_path / "bad.csv")
    assert message in complaint(qtbot, window)
    assert window.analysis.current is before


def test_saving_to_a_missing_folder_says_so(qtbot, window, tmp_path):
    output.save_to(window, tmp_path / "absent" / "out.csv")
    assert "absent" in complaint(qtbot, window)


@pytest.mark.parametrize("locale", ["en_US", "de_DE"])
def test_copy_offers_a_workbook_and_text_that_pastes_back(qtbot, window, tmp_path, locale):
    result = window.analysis.current
    QLocale.setDefault(QLocale(locale))
    window.commands["copy"].trigger()
    QLocale.setDefault(QLocale.system())
    idle(qtbot, window)
    offered = QApplication.clipboard().mimeData()
    assert ("," in offered.text()) == (locale == "de_DE")
    (tmp_path / "copied.xls").write_bytes(offered.data("Biff8").data())
    assert_array_equal(fw.read(tmp_path / "copied.xls").y, result.y)
    window.commands["paste"].trigger()
    assert_array_equal(settle(qtbot, window).prepared.input.y, result.y)
    QApplication.clipboard().clear()


def test_fir_takes_two_columns_and_a_test_file(qtbot, window, tmp_path, monkeypatch):
    def record(name, u):
        return csv(tmp_path / name, u=u, y=np.convolve(u, [3, -2, 0.5])[:80])

    window.commands["fir"].trigger()
    files.open_file(window, record("train.csv", A))
    settle(qtbot, window)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(record("test.csv", B)), ""))
    window.panel.columns.test.click()
    result = settle(qtbot, window)
    assert result.taps == pytest.approx([3, -2, 0.5])
    assert result.held_out.count == 78
    window.panel.columns.test.click()
    window.document.set_options({"taps": 3})
    assert settle(qtbot, window).n == 0
    window.grab()
