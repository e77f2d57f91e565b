"""The manual's examples run, its links lead somewhere, and F1 shows it."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import forewave as fw
from driving import shown
from forewave_app.cli import main
from forewave_app.dialogs.manual import Manual

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Python blocks whole, and each line of the other blocks that runs a command."""
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        if language == "python":
            yield language, code
        else:
            commands = re.findall(r"^(?:python3? packaging/run.py )?forewave +([a-z]+ .*)", code, re.M)
            yield from (("command", command) for command in commands)


@pytest.fixture
def readers_data(tmp_path, monkeypatch):
    """The files and variables that the examples suppose a reader to have."""
    monkeypatch.chdir(tmp_path)
    rng, t = np.random.default_rng(0), np.arange(600)
    data = 3 + np.sin(t / 20) + 0.05 * rng.standard_normal(600)
    times = pd.date_range("2024-01-01", periods=600, freq="6min")
    pd.DataFrame({"Date Time": times, "Water Level": data}).to_csv("tides.csv", index=False)
    pd.DataFrame({"t": t, "y": data}).to_csv("data.csv", index=False)
    u, u2 = rng.standard_normal((2, 600))
    y, y2 = (np.convolve(drive, [3, -2, 0.5])[:600] for drive in (u, u2))
    np.savetxt("train.txt", np.c_[u, y])
    np.savetxt("test.txt", np.c_[u2, y2])
    pd.DataFrame({"Sales": data, "Price": u, "Promotion": t % 7 == 0}).astype(float).to_excel("shop.xlsx", index=False)
    passengers = np.exp(5 + t[:144] / 100 + 0.1 * np.sin(t[:144] * np.pi / 6) + 0.02 * rng.standard_normal(144))
    return {"fw": fw, "data": data, "u": u, "y": y, "u2": u2, "y2": y2, "passengers": passengers}


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_run(page, readers_data, themed):
    for language, code in examples(page):
        if language == "python":
            exec(code, readers_data)
        else:
            assert main(shlex.split(code, comments=True)) == 0, code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_f1_shows_every_page(qtbot, window):
    assert window.commands["manual"].shortcut().toString() == "F1"
    window.commands["manual"].trigger()
    manual = shown(qtbot, window, Manual)
    assert set(manual.pages) == {page.name for page in PAGES} - {"README.md"}
    for row, name in enumerate(manual.pages):
        manual.contents.setCurrentRow(row)
        heading = (ROOT / "docs" / name).read_text(encoding="utf-8").splitlines()[0]
        assert manual.page.toPlainText().startswith(heading.removeprefix("# "))
