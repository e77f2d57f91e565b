import os
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMessageBox

import forewave as fw
from driving import shown
from forewave_app.cli import main
from forewave_app.dialogs.automation import AutomationDialog
from forewave_app.report import rtf
from signals import tones

AWKWARD = r"Ω 波 😀 {a} C:\par\x <b>"


def sets_file(folder, names, points=200):
    columns = [
        np.r_[1, np.full(points - 1, np.nan)] if name == "bad" else tones(points, seed=at)
        for at, name in enumerate(names)
    ]
    table = np.column_stack([np.arange(points), *columns])
    np.savetxt(folder / "in.csv", table, "%.5f", ",", header=",".join(["t", *names]), comments="", encoding="utf-8")
    return folder / "in.csv"


def batch(*words):
    return main(["batch", *map(str, words)])


def summary(path):
    return [(row[0], row[-1]) for row in openpyxl.load_workbook(path)["Summary"].iter_rows(2, values_only=True)]


def test_exit_status_and_messages(tmp_path, capsys):
    path, out = sets_file(tmp_path, ["a", "bad"]), tmp_path / "out.xlsx"
    assert batch(path, "--order", "4:8", "--step", "detrend:linear", "-o", out) == 1
    assert "bad failed." in capsys.readouterr().err
    assert summary(out) == [("a", "ok"), ("bad", "failed")]
    assert batch(path, "--y", "a", "--procedure", "arma", "--order", "2,1") == 0
    assert "ARMA(2" in capsys.readouterr().out
    for wrong in (["-o", path], ["--report", path], ["--period", "4"], ["--workers", "0"], ["-o", "out.wk1"]):
        assert batch(path, *wrong) == 2


def test_a_project_is_the_recipe(tmp_path, capsys):
    fw.save_project(fw.Project.of_sample("sunspots").changed(order=7), recipe := tmp_path / "tuned.forewave")
    for words in ([recipe], ["--recipe", recipe]):
        assert batch(*words, sets_file(tmp_path, ["a"])) == 0
        assert re.fullmatch(r'Name.*\na,"[^"]*order 7".*\n', capsys.readouterr().out)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    path, views = sets_file(folder, [AWKWARD, "bad", "c"]), ["--view", "prediction", "--view", "subspace"]
    assert batch(path, "--order", "6", "--holdout", "20", "--workers", "1", "--report", folder / "out.rtf", *views) == 1
    return folder / "out.rtf"


def test_the_report_has_a_graph_of_each_set(report):
    text = report.read_text(encoding="ascii")
    pictures = {bytes.fromhex(digits) for digits in re.findall(r"\\pichgoal\d+\n([^}]+)", text)}
    assert len(pictures) + text.count("There is no subspace figure") == 4
    assert len(pictures) >= 2
    assert text.count("in.csv") == 3
    assert not any(QImage.fromData(png).allGray() for png in pictures)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_reads_the_report(report):
    profile = f"-env:UserInstallation={(report.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "txt:Text (encoded):UTF8", report.name]
    subprocess.run(command, cwd=report.parent, check=True, capture_output=True)
    text = report.with_suffix(".txt").read_text(encoding="utf-8")
    assert text.count(AWKWARD) == 2
    assert f"{fw.predict(tones(200).round(5), order=6, holdout=20).held_out.rmse:.4g}" in text


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_ctrl_c_or_a_closed_terminal_saves_what_is_finished(tmp_path, name):
    path = sets_file(tmp_path, [*(f"s{at}" for at in range(5)), "bad", *(f"u{at}" for at in range(300))])
    command = [sys.executable, "-m", "forewave_app", "batch", path, "--procedure", "arma", "-o", tmp_path / "out.xlsx"]
    how = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([*command, "--workers", "2"], **how) as process:
        assert "bad failed" in process.stderr.readline()
        os.killpg(process.pid, getattr(signal, name))  # a terminal signals the workers too
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    statuses = [status for _, status in summary(tmp_path / "out.xlsx")]
    assert "ok" in statuses
    assert statuses.count("failed") == 1
    assert statuses[-1] == "not run"


@pytest.fixture
def dialog(qtbot, window, tmp_path):
    window.commands["automation"].trigger()
    dialog = shown(qtbot, window, AutomationDialog)
    dialog.setup.output.setText(str(tmp_path / "out.xlsx"))
    return dialog


def test_the_dialog_applies_the_windows_settings(qtbot, window, dialog, tmp_path):
    dialog.start.click()
    assert "Add the files" in dialog.status.text()
    dialog.setup.add([str(path := sets_file(tmp_path, ["a", "bad"]))])
    window.document.set_options({"order": 9, "x_start": None, "x_end": None, "steps": "detrend:linear"})
    assert "detrend:linear" in dialog.recipe.text()
    (tmp_path / "out.xlsx").write_text("older")
    dialog.start.click()
    shown(qtbot, dialog, QMessageBox).button(QMessageBox.StandardButton.Yes).click()
    qtbot.waitUntil(lambda: dialog.job is None, timeout=60_000)
    assert dialog.status.text() == "1 data set done, 1 failed. Saved out.xlsx."
    assert summary(tmp_path / "out.xlsx") == [("a", "ok"), ("bad", "failed")]
    expected = window.document.project.settings.run(fw.read(path, y="a"))
    np.testing.assert_allclose(dialog.results.forecast.full[1], expected.predicted)
    dialog.results.table.selectRow(1)
    assert dialog.results.remarks.isVisible()
    assert "too few" in dialog.results.remarks.text()


@pytest.mark.parametrize("how", ["cancel", "reset", "close"])
def test_stopping_from_the_window_saves_what_is_finished(qtbot, window, dialog, tmp_path, how):
    dialog.setup.add([str(sets_file(tmp_path, [f"s{at}" for at in range(600)]))])
    window.document.set_options({"procedure": "arma", "max_order": 3, "x_start": None, "x_end": None})
    dialog.start.click()
    qtbot.waitUntil(lambda: dialog.results.shown is not None, timeout=60_000)
    window.document.stack.setClean()
    {"cancel": dialog.cancel.click, "reset": window.runner.cancel, "close": window.close}[how]()
    qtbot.waitUntil(lambda: dialog.job is None, timeout=60_000)
    statuses = [status for _, status in summary(tmp_path / "out.xlsx")]
    assert (statuses[0], statuses[-1]) == ("ok", "not run")


def test_the_dialog_repairs_files_into_a_folder(qtbot, window, dialog, tmp_path):
    y = np.where(np.arange(200) == 90, np.nan, tones(200))
    np.savetxt(tmp_path / "in.csv", np.c_[np.arange(200), y], delimiter=",", header="t,y", comments="")
    window.document.set_options({"procedure": "repair"})
    dialog.setup.add([str(tmp_path / "in.csv")])
    dialog.setup.output.setText(str(tmp_path / "mended"))
    dialog.setup.report.setText(str(tmp_path / "report"))
    dialog.start.click()
    qtbot.waitUntil(lambda: dialog.job is None, timeout=60_000)
    assert "Saved 1 file in" in dialog.status.text()
    np.testing.assert_array_equal(fw.read(tmp_path / "mended" / "in.csv").y, fw.repair(y).y)
    assert (tmp_path / "report.rtf").read_text(encoding="ascii").count("pngblip") == 1


def test_a_failed_save_can_be_made_again_with_no_new_fit(qtbot, window, dialog, tmp_path, monkeypatch):
    def refuse(*_):
        raise fw.ForewaveError("Close it there.")

    window.document.set_options({"order": 4, "x_start": None, "x_end": None})
    dialog.setup.add([str(path := sets_file(tmp_path, ["a"]))])
    with monkeypatch.context() as patch:
        patch.setattr("forewave.automation.outputs.Output.write", refuse)
        patch.setattr("tempfile.tempdir", str(tmp_path))
        dialog.start.click()
        qtbot.waitUntil(lambda: dialog.job is None, timeout=60_000)
    assert dialog.save.isVisible() and dialog.status.text() == "Close it there."
    path.unlink()
    dialog.save.click()
    qtbot.waitUntil(lambda: dialog.job is None, timeout=60_000)
    assert summary(tmp_path / "out.xlsx") == [("a", "ok")] and not dialog.save.isVisible()


def test_a_wide_table_of_a_report_goes_on_below_with_its_first_column():
    rows = [["Mode", *(f"h{at}" for at in range(12))], ["first", *(f"{at}.12345 ± 0.00123" for at in range(12))]]
    text = "".join(rtf.table(rows))
    assert text.count("first") == text.count("Mode") == 3
    assert all(text.count(f" {at}.12345") == 1 for at in range(12))
    assert max(map(int, re.findall(r"cellx(\d+)", text))) <= rtf.WIDTH
