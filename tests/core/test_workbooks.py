"""Saving: workbooks, byte-order marks, and files that cannot be replaced."""

import os
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

import forewave as fw
from forewave.data.table import Column, Table
from forewave.errors import Cancelled
from forewave.io.formats import table_text, write_table
from forewave.io.formats.atomic import check_targets
from forewave.io.reading import read_tables
from forewave.progress import watched


def forecast_table(past=40, ahead=10):
    t = np.arange(past + ahead)
    y, later = np.sin(t / 3), np.where(t >= past, 1, np.nan)
    parts = {"actual": np.where(t < past, y, np.nan), "fit": np.where(t < past, y, np.nan), "forecast": y * later}
    parts |= {"lower": (y - 0.2) * later, "upper": (y + 0.2) * later}
    days = Column("Day", np.datetime64("2024-01-01", "us") + t * np.timedelta64(1, "D"))
    columns = (Column(role, values, "V", role=role) for role, values in parts.items())
    return Table((days, *columns), "=Level", summary="=Level\n\n  a1   0.5")


def long_table(rows):
    return Table((Column("x", np.arange(rows) / 7), Column("y", np.arange(rows) / 3)))


def test_numbers_keep_every_bit_and_words_stay_text(tmp_path):
    random = np.random.default_rng(0)
    numbers = np.r_[
        0.1 + 0.2, -0.0, 1e300, np.pi * 1e-300, random.normal(size=200) * 10 ** random.uniform(-20, 20, 200)
    ]
    words = np.resize(np.array(["=1+1", "#N/A", "12", " a\x01b"], dtype=object), len(numbers))
    write_table(Table((Column("=A1", numbers), Column("#REF!", words), Column("z", -numbers))), tmp_path / "a.xlsx")
    head, *rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows()
    assert np.array([row[0].value for row in rows], dtype=float).tobytes() == numbers.tobytes()
    assert {cell.data_type for cell in (*head, *(row[1] for row in rows))} == {"s"}
    other = CalamineWorkbook.from_path(tmp_path / "a.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[2] for row in other[1:]] == (-numbers).tolist()
    assert [row[1] for row in other[:5]] == ["#REF!", "=1+1", "#N/A", "12", " a b"]


def test_a_forecast_table_has_a_frozen_header_a_summary_and_a_chart(tmp_path):
    write_table(forecast_table(), tmp_path / "a.xlsx")
    data, summary = openpyxl.load_workbook(tmp_path / "a.xlsx").worksheets
    assert data.freeze_panes == "B2"
    assert [(cell.value, cell.data_type) for cell in summary["A"] if cell.value] == [
        ("=Level", "s"),
        ("  a1   0.5", "s"),
    ]
    (chart,) = data._charts
    assert [series.tx.v for series in chart.series] == ["actual", "forecast", "lower", "upper"]
    assert chart.series[1].yVal.numRef.f == "'=Level'!$D$2:$D$51"
    assert len(fw.read(tmp_path / "a.xlsx", y=2)) == 40


@pytest.mark.parametrize(("backward", "cells"), [(False, "$B$2502:$B$3011"), (True, "$B$2:$B$511")])
def test_the_chart_of_a_long_table_stays_near_the_forecast(tmp_path, backward, cells):
    table = forecast_table(past=3000)
    columns = [replace(column, values=column.values[:: -1 if backward else 1]) for column in table.columns[1:]]
    write_table(replace(table, columns=(table.columns[0], *columns)), tmp_path / "a.xlsx")
    assert f"{cells}<" in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/charts/chart1.xml").decode()


@pytest.mark.skipif(not (shutil.which("soffice") and shutil.which("pdftotext")), reason="needs LibreOffice")
def test_libreoffice_draws_the_chart(tmp_path):
    write_table(forecast_table(), tmp_path / "a.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "a.xlsx"], cwd=tmp_path, check=True)
    text = subprocess.run(["pdftotext", "a.pdf", "-"], cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert "=Level (V)" in text  # only the chart's axis has this title


def test_memory_does_not_grow_with_the_rows(tmp_path):
    peaks = []
    for rows in (1, 400, 600):
        table = Table(long_table(rows).columns * 50)
        tracemalloc.start()
        write_table(table, tmp_path / "a.xlsx")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]


def test_cancel_keeps_the_old_workbook_and_leaves_no_scraps(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (path := tmp_path / "a.xlsx").write_text("older")

    def watch(fraction):
        if fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled), watched(watch):
        write_table(long_table(50_000), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.xlsx", "older")]


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_a_workbook_that_finds_no_room_gives_a_message(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    script = f"{limit}; from forewave_app.cli import main; raise SystemExit(main())"
    words = ["predict", "--sample", "sunspots", "--order", "2", "--n", "5000", "-o", "a.xlsx"]
    done = subprocess.run([sys.executable, "-c", script, *words], cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith("forewave: Could not save a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_only_files_with_letters_beyond_ascii_get_a_byte_order_mark(tmp_path, name):
    plain = long_table(5)
    warm = Table((plain.columns[0], replace(plain.columns[1], unit="°C")))
    write_table(plain, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(b"x")
    write_table(warm, tmp_path / name)
    assert (tmp_path / name).read_bytes().count(b"\xef\xbb\xbf") == 1
    assert (tmp_path / name).read_bytes().startswith(b"\xef\xbb\xbfx")
    assert (fw.read(tmp_path / name).axis.name, read_tables(tmp_path / name)[0].columns[1].heading) == ("x", "y (°C)")
    assert table_text(warm).startswith("x")


def test_a_file_that_another_program_holds_is_to_be_closed(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    (path := tmp_path / "a.csv").write_text("older")
    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(fw.ForewaveError, match="close it"):
        write_table(long_table(5), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]


def test_targets_are_checked_before_the_work(tmp_path):
    check_targets([tmp_path / "a.csv", None], [None, tmp_path / "b.csv"])
    for targets, words in (("a.csv ./a.csv", "another of"), ("b.csv", "inputs"), ("absent/a.csv", "no folder")):
        with pytest.raises(fw.ForewaveError, match=words):
            check_targets([f"{tmp_path}/{name}" for name in targets.split()], [tmp_path / "b.csv"])
    assert not list(tmp_path.iterdir())
