"""Figures, from the library's results, the window and the command."""

import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog

import forewave as fw
from driving import settle, shown, type_into
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave_app import theme
from forewave_app.dialogs.figure import FigureDialog
from forewave_app.figures.export import Figure, save_figure
from forewave_app.figures.size import Size
from forewave_app.views.catalog import VIEWS
from signals import tones

SMALL = Size(800, 450)
SVG = "{http://www.w3.org/2000/svg}"
WORDS = {
    "prediction": {"Time (s)", "Data", "Average"},
    "residuals": {"Time (s)", "Residual (V)", "Within 1 SE"},
    "histogram": {"Count", "Normal curve"},
    "snp": {"s − r", "99.9%"},
    "actual": {"Actual (V)", "Perfect"},
    "acf": {"Lag", "Residual PACF", "95% band"},
    "criteria": {"Order", "MDL", "log 1/F", "In use"},
    "roots": {"Real", "Imaginary", "Unit circle"},
    "subspace": {"Eigenmode", "Signal: 4"},
    "surface": {"Order", "Time (s)"},
    "spectrum": {"Density (dB)", "Periodogram"},
    "model": {"Coefficient", "Amplitude", "a1"},
    "backtest": {"Points ahead", "Naive: the last value"},
}


@pytest.fixture(scope="module")
def result(themed):
    series = Series(Axis.even(200, name="Time", unit="s"), 20 * tones(200), "<b>a&b</b>", "V")
    return fw.predict(series, algorithm="data-svd-fwd", order=range(12, 17), signal=4)


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def inked(image):
    """Which squares of a coarse grid hold something."""
    dark = pixels(image).min(axis=2) < 200
    return dark[:450, :800].reshape(18, 25, 32, 25).any(axis=(1, 3))


def texts(drawing):
    """Each text of an SVG that starts within its clip."""
    root, found = ElementTree.fromstring(drawing), set()
    clips = {clip.get("id"): clip[0].get("d") for clip in root.iter(f"{SVG}clipPath")}
    for group in root.iterfind(".//*[@clip-path]"):
        corners = np.array(re.findall(r"-?[\d.]+", clips[group.get("clip-path")[5:-1]]), dtype=float).reshape(-1, 2)
        matrix = np.array(group[0].get("transform")[7:-1].split(","), dtype=float).reshape(3, 2)
        for text in group.iter(f"{SVG}text"):
            start = np.array([text.get("x"), text.get("y"), 1], dtype=float) @ matrix
            if ((corners.min(axis=0) <= start) & (start <= corners.max(axis=0))).all():
                found.add(text.text.strip())
    return found


@pytest.mark.parametrize("view", VIEWS)
def test_svg_shows_axis_titles_and_a_legend(result, view):
    assert WORDS[view] <= texts(Figure.of(result, view).encoded(".svg", SMALL))


def test_a_name_is_never_read_as_markup(result):
    assert "<b>a&b</b> (V)" in texts(Figure.of(result).encoded(".svg"))


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler")
@pytest.mark.parametrize("view", VIEWS)
def test_pdf_looks_like_the_png(result, view, tmp_path):
    figure = Figure.of(result, view)
    figure.save(tmp_path / "a.pdf", SMALL)
    subprocess.run(["pdftoppm", "-png", "-singlefile", "-scale-to", "800", "a.pdf", "a"], cwd=tmp_path, check=True)
    printed, drawn = inked(QImage(tmp_path / "a.png")), inked(figure.image(SMALL))
    assert drawn.mean() > 0.1
    assert (printed & drawn).sum() > 0.8 * (printed | drawn).sum()


@pytest.mark.parametrize("size", [(200, 200), (333, 1001), (3000, 700)])
def test_png_has_the_size_asked_for(result, size, tmp_path):
    save_figure(result, "criteria", tmp_path / "a.PNG", Size(*size))
    assert QImage(tmp_path / "a.PNG").size().toTuple() == size


def test_figures_are_white_in_the_dark_theme(result, themed):
    light = Figure.of(result, "model").image(SMALL)
    try:
        theme.apply(themed, theme.DARK)
        assert Figure.of(result, "model").image(SMALL) == light
    finally:
        theme.apply(themed, theme.LIGHT)
    assert light.pixelColor(0, 0).name() == "#ffffff"


@pytest.mark.parametrize(
    ("view", "name", "words"),
    [("roots", "a.jpg", ".png, .svg or .pdf"), ("roses", "a.png", "no view"), ("subspace", "a.png", "Only the SVD")],
)
def test_a_figure_that_cannot_be_made_leaves_no_file(themed, view, name, words, tmp_path):
    with pytest.raises(fw.ForewaveError, match=words):
        save_figure(fw.predict(tones(100)), view, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_command_draws_with_no_display(tmp_path):
    blind = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    flags = "predict --sample three-sinusoids --order 10:20 --view surface --plot a.png --width 900 --height 500"
    command = [sys.executable, "-m", "forewave_app", *flags.split()]
    subprocess.run(command, cwd=tmp_path, env=blind, check=True, capture_output=True)
    image = QImage(tmp_path / "a.png")
    assert image.size().toTuple() == (900, 500)
    assert inked(image).mean() > 0.7


def test_the_window_copies_the_view_as_it_is_set(qtbot, window):
    window.pane.show_view("residuals")
    mode = window.pane.live("residuals").view.mode
    mode.setCurrentIndex(mode.findText("SNP"))
    QApplication.clipboard().clear()
    qtbot.mouseClick(window.pane.buttons["copy"], Qt.MouseButton.LeftButton)
    result = settle(qtbot, window)
    assert (pixels(QApplication.clipboard().image()) == pixels(Figure.of(result, "snp").image())).all()


def test_the_window_exports_at_a_chosen_size(monkeypatch, qtbot, window, tmp_path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "figure"), ""))
    window.commands["picture"].trigger()
    dialog = shown(qtbot, window, FigureDialog)
    type_into(qtbot, dialog.form.fields["width"].entry, "9")
    assert dialog.isVisible()
    assert "200" in dialog.form.problems["width"].text()
    type_into(qtbot, dialog.form.fields["width"].entry, "1234")
    qtbot.waitUntil((tmp_path / "figure.png").exists)
    assert QImage(tmp_path / "figure.png").size().toTuple() == (1234, 900)
