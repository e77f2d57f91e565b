"""The Repair tab and command."""

import json

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDesktopServices

import forewave as fw
from driving import settle
from forewave_app.actions import output
from forewave_app.cli import main
from forewave_app.views.repair_fields import SensitivityField
from forewave_app.views.repair_list import RepairsView
from signals import noise

RATE, CLICKS = 8000, ((1000, 0), (2500, 1), (3200, 0))


@pytest.fixture
def recording(tmp_path):
    t = np.arange(4000)[:, None]
    samples = 0.4 * np.sin(t / [9, 13]) + 0.002 * noise(8000).reshape(-1, 2)
    for (row, channel), size in zip(CLICKS, (0.5, -0.5, 0.03), strict=True):
        samples[row, channel] += size
    soundfile.write(path := tmp_path / "in.wav", samples, RATE, "PCM_24")
    return path


@pytest.fixture
def tab(qtbot, window, recording):
    window.document.edit("Open", fw.load(recording).using("repair").changed(clicks=True))
    settle(qtbot, window)
    return window.findChild(RepairsView)


def changed(before, after):
    return list(map(tuple, np.argwhere(soundfile.read(before)[0] != soundfile.read(after)[0]).tolist()))


def test_the_command_repairs_every_channel(recording, tmp_path, capsys):
    out, spans = tmp_path / "out.flac", ["--span", "0.01:0.01", "--span", "0.02:0.02"]
    assert not main(["repair", str(recording), "--clicks", *spans, "-o", str(out), "--json"])
    assert changed(recording, out) == [(80, 0), (80, 1), (160, 0), (160, 1), *CLICKS]
    found = json.loads(capsys.readouterr().out)
    assert list(map(tuple, np.argwhere(found["repaired"]).tolist())) == changed(recording, out)
    assert [repair["kind"] for repair in found["repairs"]] == ["span"] * 4 + ["click"] * 3
    assert np.all(np.array(found["lower"]) <= found["y"])


def test_stepping_unticking_and_saving(qtbot, window, tab, recording, tmp_path):
    qtbot.mouseClick(tab.next, Qt.MouseButton.LeftButton)
    settle(qtbot, window)
    left, right = tab.plot.box.viewRange()[0]
    assert left < 2500 / RATE < right < left + 0.01
    assert np.nanmin(tab.traces.old.full[1] - tab.traces.new.full[1]) == pytest.approx(-0.5, abs=0.01)
    assert window.graph.view.channels.currentText() == "Channel 2"
    qtbot.keyClick(tab.list, Qt.Key.Key_Space)
    settle(qtbot, window)
    assert tab.list.currentIndex().row() == 1
    output.save_to(window, tmp_path / "out.wav")
    settle(qtbot, window)
    assert changed(recording, tmp_path / "out.wav") == [CLICKS[0], CLICKS[2]]
    qtbot.keyClick(tab.list, Qt.Key.Key_Space)
    settle(qtbot, window)
    assert window.analysis.result.repaired.sum() == 3


def test_a_drag_marks_a_span(qtbot, window, tab):
    view = window.graph.view
    view.grab()  # painting measures the axes, and the layout then follows
    qtbot.wait(50)
    start, middle, end = (
        view.canvas.mapFromScene(view.plot.box.mapViewToScene(QPointF(x, 0))) for x in (0.2, 0.21, 0.22)
    )
    qtbot.mousePress(view.canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
    for point in (middle, end):
        qtbot.wait(20)  # pyqtgraph drops moves that come faster
        qtbot.mouseMove(view.canvas.viewport(), point)
    qtbot.mouseRelease(view.canvas.viewport(), Qt.MouseButton.LeftButton, pos=end)
    settle(qtbot, window)
    assert window.document.project.settings.spans == (pytest.approx((0.2, 0.22), abs=0.002),)
    assert window.analysis.result.repaired[1620:1740].all()
    qtbot.mouseClick(tab.remove, Qt.MouseButton.LeftButton)
    settle(qtbot, window)
    assert window.analysis.result.repaired.sum() == 3


def test_the_slider_sets_the_sensitivity(qtbot, window, tab):
    qtbot.keyClick(window.findChild(SensitivityField).slider, Qt.Key.Key_Home)
    settle(qtbot, window)
    assert tab.list.model().rowCount() == 2


def test_listening_hands_a_file_to_the_system(qtbot, window, tab, monkeypatch):
    played = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: played.append(url.toLocalFile()) or True)
    for button in (window.graph.view.before, window.graph.view.after):
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    assert changed(*played) == list(CLICKS)
