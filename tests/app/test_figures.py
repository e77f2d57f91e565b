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
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QFileDialog

import forewave as fw
from driving import settle, shown, type_into
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave_app import theme
from forewave_app.cli import main
from forewave_app.dialogs.figure import FigureDialog
from forewave_app.figures.export import Figure, save_figure
from forewave_app.figures.style import Style
from signals import tones

SMALL = Style(800, 450)
SVG = "{http://www.w3.org/2000/svg}"
WORDS = {
    "prediction": {"Time (s)", "Data", "95% prediction interval"},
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
    "model": {"Coefficient", "Frequency (Hz)", "a1"},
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


@pytest.mark.parametrize("view", WORDS)
def test_svg_shows_axis_titles_and_a_legend(result, view):
    assert WORDS[view] <= texts(Figure.of(result, view).encoded(".svg", SMALL))


def test_a_name_is_never_read_as_markup(result):
    assert "<b>a&b</b> (V)" in texts(Figure.of(result).encoded(".svg"))


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler")
@pytest.mark.parametrize("view", WORDS)
def test_pdf_looks_like_the_png(result, view, tmp_path):
    figure = Figure.of(result, view)
    figure.save(tmp_path / "a.pdf", SMALL)
    subprocess.run(["pdftoppm", "-png", "-singlefile", "-scale-to", "800", "a.pdf", "a"], cwd=tmp_path, check=True)
    printed, drawn = inked(QImage(tmp_path / "a.png")), inked(figure.image(SMALL))
    assert drawn.mean() > 0.1
    assert (printed & drawn).sum() > 0.8 * (printed | drawn).sum()


@pytest.mark.parametrize("size", [(200, 200), (333, 1001), (3000, 700)])
def test_png_has_the_size_asked_for(result, size, tmp_path):
    save_figure(result, "criteria", tmp_path / "a.PNG", Style(*size))
    assert QImage(tmp_path / "a.PNG").size().toTuple() == size


def printed(path):
    """The size of a PDF's page and of its fonts, in points, and its words with their corners."""
    boxes = subprocess.run(["pdftotext", "-bbox", path, "-"], check=True, capture_output=True).stdout
    page = ElementTree.fromstring(boxes).find(".//{*}page")
    words = [(word.text, *map(float, word.attrib.values())) for word in page]
    fonts = subprocess.run(["pdftohtml", "-xml", "-i", "-zoom", "3", "-stdout", path], capture_output=True).stdout
    sizes = {int(size) / 3 for size in re.findall(rb'<fontspec[^>]* size="(\d+)"', fonts)}
    return (float(page.get("width")), float(page.get("height"))), sizes, words


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
@pytest.mark.parametrize("view", WORDS)
def test_a_journal_column_has_text_of_the_size_asked_for_and_none_cut_off(result, view, tmp_path):
    title = "A title that is far too long to stand on one line of a narrow column"
    save_figure(result, view, tmp_path / "a.pdf", Style(width="85mm", font_size=7, title=title))
    (width, height), sizes, words = printed(tmp_path / "a.pdf")
    assert (width, sizes) == (pytest.approx(85 / 25.4 * 72, abs=0.5), {7})
    assert " ".join(word[0] for word in words).startswith(title)
    assert [word for word in words if min(word[1:3]) < 0 or word[3] > width or word[4] > height] == []


def test_sizes_on_paper(result, tmp_path):
    figure = Figure.of(result)
    image = figure.image(Style(width="3in", height="50.8mm", dpi=200))
    assert (image.size().toTuple(), round(image.dotsPerMeterX() * 0.0254)) == ((600, 400), 200)
    drawing = ElementTree.fromstring(figure.encoded(".svg", Style(preset="slide", height="10cm")))
    assert (drawing.get("width"), drawing.get("height")) == ("310mm", "100mm")


def test_points_lie_where_they_do_on_the_screen_under_a_title_and_at_any_scale(result):
    def dots(image):
        blue = np.argwhere((np.abs(pixels(image) - QColor(theme.LIGHT.accent).getRgb()[:3]) < 12).all(axis=2))
        return blue.max(axis=0) / (image.height(), image.width())

    figure, style = Figure.of(result, "roots"), Style(width="170mm", height="80mm", font_size=6, title="Roots", dpi=150)
    drawn = QImage(figure.image(style))
    drawn.fill("white")
    with QPainter(drawn) as painter:
        QSvgRenderer(figure.encoded(".svg", style)).render(painter)
    np.testing.assert_allclose(dots(drawn), dots(figure.image(style)), atol=0.01)


def test_titles_limits_and_curves(result):
    style = Style(x_title="<i>When</i>", y_title="Level", x_min=150, x_max=210, y_min=-500, curves="data,forecast")
    whole, chosen = (texts(Figure.of(result).encoded(".svg", each)) for each in (SMALL, style))
    assert {"<i>When</i>", "Level", "160", "-400", "Data"} <= chosen
    assert {"240", "Time (s)", "95% prediction interval"} <= whole - chosen
    bare = pixels(Figure.of(result).image(Style(curves="data", legend=False)))
    assert (np.ptp(bare, axis=2) > 100).mean() < 0.1 * (np.ptp(pixels(Figure.of(result).image()), axis=2) > 100).mean()


def test_y_follows_the_data_that_the_limits_of_x_bring_into_sight(themed):
    figure = Figure.of(fw.predict(np.arange(9000.0) + tones(9000), order=4, n=50))
    assert "0" not in texts(figure.encoded(".svg"))
    assert "0" in texts(figure.encoded(".svg", Style(x_min=100, legend=False)))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"width": "85 furlongs"}, "85mm"),
        ({"width": "40mm", "font_size": 12}, "font size 5.6 at most"),
        ({"width": "1000mm"}, "lower its dots"),
        ({"curves": "data,wave"}, "no curve 'wave'.*forecast"),
        ({"x_min": 9, "x_max": 3}, "lower one first"),
        ({"x_min": "2024-01-01"}, "must be a number"),
    ],
)
def test_a_style_that_cannot_be_met_is_refused(result, options, words):
    with pytest.raises(fw.ForewaveError, match=words):
        Figure.of(result).image(Style(**options))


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


def test_the_window_exports_with_a_preset_a_title_and_chosen_curves(monkeypatch, qtbot, window, tmp_path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "figure.svg"), ""))
    window.commands["picture"].trigger()
    dialog = shown(qtbot, window, FigureDialog)
    preset = dialog.form.fields["preset"].box
    preset.setCurrentIndex(preset.findText("Journal column"))
    assert dialog.caption.text().startswith("85 × ")
    dialog.curves["interval"].click()
    type_into(qtbot, dialog.form.fields["font_size"].entry, "30")
    assert "no room" in dialog.form.problems["font_size"].text()
    assert not dialog.save.isEnabled()
    dialog.form.fields["title"].edited.emit("Shot 7", False)
    type_into(qtbot, dialog.form.fields["font_size"].entry, "7")
    qtbot.waitUntil((tmp_path / "figure.svg").exists)
    drawing = (tmp_path / "figure.svg").read_text()
    assert ('width="85mm"' in drawing, ">Shot 7<" in drawing, "prediction interval" in drawing) == (True, True, False)


def test_the_window_saves_a_report_of_the_present_analysis(monkeypatch, qtbot, window, tmp_path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "a"), ""))
    window.document.set_options({"order": 7})
    window.pane.show_view("roots")
    window.commands["report"].trigger()
    window.document.set_options({"order": 3})
    qtbot.waitUntil((tmp_path / "a.rtf").exists, timeout=20_000)
    text = (tmp_path / "a.rtf").read_text(encoding="ascii")
    assert (text.count("pngblip"), "order 7" in text, " a7" in text) == (2, True, True)


def test_a_view_of_another_procedure_is_refused(result, tmp_path, capsys):
    for view in ("bode", "modes", "repair"):
        with pytest.raises(fw.ForewaveError, match="The views are prediction"):
            Figure.of(result, view)
    words = ["batch", "in.csv", "--procedure", "repair", "--view", "roots", "--report", str(tmp_path / "a.rtf")]
    assert main(words) == 2 and "no view 'roots' for repair" in capsys.readouterr().err
