"""Check an installed Forewave on Linux: it must compute and draw just what this checkout does.

xvfb-run -a -s "-screen 0 1366x768x24" .venv/bin/python packaging/bundle/check.py [FOLDER]

FOLDER holds `forewave` and `forewave-window`: dist/forewave, or the bin folder of an environment. They run outside the
checkout, with nothing on the PATH. This needs xdotool, cc and OpenGL, and leaves its pictures in build/check.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication, QImage

from forewave.io.formats import FORMATS
from forewave_app import menus
from forewave_app.desktop import application
from forewave_app.views.catalog import PAGES
from forewave_app.views.surface.stage import renderer

ROOT = Path(__file__).resolve().parents[2]
PICTURES = ROOT / "build" / "check"
DIALOGS = ("manual", "generate", "table", "list", "picture")
COMMANDS = (
    "predict --sample three-sinusoids --algorithm data-svd-fwd --order 20:30 --json",
    "predict --sample co2 --order 60 --step log --step detrend:linear --interval",
    "predict --sample sunspots --step eigen --step fourier --step decimate:2",
    "arma --sample sunspots --order 2,1 --method ml",
    "auto --sample sunspots",
    "auto --sample ice-cream --content table",
    "predict --sample fid --content extended",
    "system --sample motor --summary",
    "modes --sample beam",
    "repair tone.wav --span 0.010:0.011 -o repaired.flac",
    "predict repaired.flac --order 4",
    "generate ring-down.sig",
    "fir sets.csv --u a --y b --taps 1:8",
    "batch sets.csv --order 4:8 --workers 2 -o out.xlsx --report out.rtf",
    "batch --library example.so --argument 3 --order 2",
)
_TOLERANCE = 0.002  # of the pixels
_PATIENCE = 120  # seconds


class Copy:
    """One Forewave, with a home folder of its own."""

    def __init__(self, name: str, command: list[str], window: list[str], home: Path) -> None:
        self.name, self._command, self._window, self.home = name, command, window, home
        screen = {key: os.environ[key] for key in ("DISPLAY", "XAUTHORITY") if key in os.environ}
        self._environment = {"HOME": str(home), "PATH": "/nonexistent", "LANG": "C.UTF-8", **screen}

    def run(self, words: str) -> str:
        command = [*self._command, *words.split()]
        done = subprocess.run(command, cwd=self.home, env=self._environment, capture_output=True, text=True)
        require(not done.returncode and "Traceback" not in done.stderr, f"{self.name}: {words}\n{done.stderr}")
        return done.stdout

    def screens(self) -> Iterator[tuple[str, QImage]]:
        """The window as it opens on a project, with each view, and with some dialogs."""
        shortcuts = {item.key: item.shortcut for items in menus.MENUS.values() for item in items}
        with (log := self.home / "window.log").open("w") as file:
            window = subprocess.Popen(
                [*self._window, "project.forewave"], cwd=self.home, env=self._environment, stderr=file
            )
        try:
            main = xdotool("search", "--sync", "--onlyvisible", "--pid", str(window.pid)).split()[0]
            xdotool("mousemove", "0", "0", "windowfocus", "--sync", main)
            yield "window", (before := settled(window.pid))
            for key in (*reversed([key for key in shortcuts if key.startswith("view-")]), *DIALOGS):
                xdotool("windowfocus", "--sync", main, "key", shortcuts[key].lower().replace("f1", "F1"))
                after = settled(window.pid)
                require(not alike(before, after), f"{self.name}: {shortcuts[key]} did nothing. {log.read_text()}")
                yield key, after
                for dialog in set(xdotool("search", "--onlyvisible", "--pid", str(window.pid)).split()) - {main}:
                    xdotool("windowfocus", "--sync", dialog, "key", "Escape")
                before = settled(window.pid) if key in DIALOGS else after
        finally:
            window.kill()
            window.wait()
        require("Traceback" not in log.read_text(), log.read_text())


def require(condition: object, problem: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {problem}")


def xdotool(*words: str) -> str:
    return subprocess.run(["xdotool", *words], check=True, capture_output=True, text=True, timeout=_PATIENCE).stdout


def settled(pid: int) -> QImage:
    """The screen, once the process has been idle for a second."""
    used, deadline = [-1], time.monotonic() + _PATIENCE
    while len(used) < 6 or used[-1] - used[-6] > 1:
        require(time.monotonic() < deadline, "The window never came to rest.")
        time.sleep(0.2)
        used.append(sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13])))
    return QGuiApplication.primaryScreen().grabWindow(0).toImage()


def alike(*images: QImage) -> bool:
    """By their shares of 64 colours: an axis may lie a few pixels aside, depending on what it first showed."""
    pixels = (np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3] for image in images)
    one, other = (np.bincount(each // 64 @ (1, 4, 16), minlength=64) / len(each) for each in pixels)
    return bool(np.abs(one - other).sum() / 2 < _TOLERANCE)


def check_commands(ours: Copy, theirs: Copy) -> None:
    for words in COMMANDS:
        require(ours.run(words) == theirs.run(words), f"The output differs: {words}")
        print("ok", words)
    require((theirs.home / "out.rtf").read_text().count("pngblip") == 3, "The report lacks graphs.")
    words = "predict out.xlsx --sheet Data --y c --order 2"
    require(ours.run(words) == theirs.run(words), "The batch's workbook differs.")


def check_formats(ours: Copy, theirs: Copy) -> None:
    for key, format in FORMATS.items():
        if format.writer and not format.is_sound:
            save = f"predict --sample co2 --order 8 --format {key} -o {key}{format.extensions[0]}"
            reopen = f"predict {key}{format.extensions[0]} --order 4"
            require(ours.run(save) + ours.run(reopen) == theirs.run(save) + theirs.run(reopen), f"{key} differs.")
            print("ok saved and reopened", key)
    for words in ("predict project.forewave", *(f"predict tone.{kind} --order 4" for kind in ("wav", "mat", "tdms"))):
        require(ours.run(words) == theirs.run(words), f"The output differs: {words}")
        print("ok", words)


def check_figures(ours: Copy, theirs: Copy) -> None:
    words = "predict --sample sunspots --algorithm data-svd-fwd --order 6:12 --plot"
    commands = {
        "predict": words,
        "auto": "auto --sample ice-cream --plot",
        "system": "system --sample motor --plot",
        "modes": "modes --sample beam --plot",
        "repair": "repair --sample damaged-melody --clicks --plot",
    }
    views = {view: keyword for keyword in commands for view in PAGES[keyword].views} | {"effects": "auto"}
    del views["compare"]  # pins exist only in the window
    for view, keyword in views.items():
        for copy in (ours, theirs):
            copy.run(f"{commands[keyword]} {view}.png --view {view}")
        drawn = shutil.copy(theirs.home / f"{view}.png", PICTURES / f"figure-{view}.png")
        require(alike(QImage(str(ours.home / f"{view}.png")), QImage(str(drawn))), f"{drawn} differs.")
        print("ok figure", view)
    for name, mark in {"out.svg": b"<path", "out.pdf": b"%%EOF"}.items():
        theirs.run(f"{words} {name}")
        require(mark in (theirs.home / name).read_bytes(), f"{name} is not whole.")
        print("ok figure", name)


def check_window(ours: Copy, theirs: Copy) -> None:
    require(renderer(), "This display has no OpenGL, so the 3D view cannot be checked.")
    expected = dict(ours.screens())
    for key, image in list(theirs.screens()):
        image.save(str(PICTURES / f"{key}.png"))
        if not alike(expected[key], image):
            expected[key].save(str(PICTURES / "expected.png"))
            sys.exit(f"FAILED: {key}.png differs from expected.png, in {PICTURES}.")
        print("ok on screen:", key)


def make_inputs(folder: Path) -> None:
    from nptdms import ChannelObject, TdmsWriter
    from scipy.io import savemat, wavfile

    import forewave as fw

    walks = np.random.default_rng(0).standard_normal((200, 3)).cumsum(axis=0)
    np.savetxt(folder / "sets.csv", np.c_[np.arange(200), walks], delimiter=",", header="t,a,b,c", comments="")
    tone = np.sin(np.arange(200))
    wavfile.write(folder / "tone.wav", 8000, (9000 * tone).astype(np.int16))
    savemat(folder / "tone.mat", {"y": tone})
    with TdmsWriter(str(folder / "tone.tdms")) as writer:
        writer.write_segment([ChannelObject("run", "y", tone)])
    fw.save_project(
        fw.Project.of_sample("three-sinusoids").changed(algorithm="data-svd-fwd"), folder / "project.forewave"
    )
    shutil.copy(ROOT / "resources/samples/ring-down.sig", folder)
    example = ROOT / "resources/acquisition/example.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "example.so", example, "-lm"], check=True)


def main(scratch: Path) -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "dist" / "forewave").resolve()
    require((folder / "forewave").exists(), f"There is no forewave in {folder}. Build the bundle first.")
    if (folder / "_internal").is_dir():  # a bundle must work wherever it is put
        folder = shutil.copytree(folder, scratch / "moved bundle é", symlinks=True)
    application("The check needs a display: run it with xvfb-run.")
    PICTURES.mkdir(parents=True, exist_ok=True)
    source = [sys.executable, "-m", "forewave_app"]
    ours = Copy("the checkout", source, source, scratch / "ours")
    theirs = Copy(
        "the installed copy", [str(folder / "forewave")], [str(folder / "forewave-window")], scratch / "theirs"
    )
    ours.home.mkdir()
    make_inputs(ours.home)
    shutil.copytree(ours.home, theirs.home)
    for check in (check_window, check_commands, check_formats, check_figures):
        check(ours, theirs)
    print("All is well.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
