"""Projects, and the code and command that reproduce them."""

import json
import shlex
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import forewave as fw
from forewave.data.table import Column, Table
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import read_tables
from forewave.notes import Note
from forewave.procedures import PROCEDURES
from forewave.reproduce import Source, as_command, as_python
from signals import noise, tones

VERSION_1, VERSION_2 = (Path(__file__).with_name(f"version-{number}.forewave") for number in (1, 2))
DAYS = np.arange("2024-01-01", "2024-04-30", dtype="datetime64[D]").astype("datetime64[us]")
TABLE = Table(
    (
        Column("Day", DAYS),
        Column("Drive", noise(120), "V"),
        Column("Level é", 5 + tones(120), "m", notes=(Note("A note."),)),
        Column("Odd", np.resize([np.nan, -0.0, 5e-324, np.inf], 120), problem=fw.ForewaveError("Bad.", "y")),
    ),
    "Tank",
)
STEPS = [fw.Log(), fw.Detrend("linear", scale=True), fw.Section(x_start="2024-01-05T00:00")]


@pytest.fixture
def project():
    start = fw.Project(TABLE, ReadOptions(y="Level é"), test=TABLE)
    return start.changed(steps=STEPS, order="4:10:2", x_end="2024-04-10", snr=40, constant=False, n=7)


def test_shared_options_reach_every_procedure(project):
    changed = project.changed(algorithm="data-svd-bwd", difference=1).using("arma").changed(order=(2, 1))
    assert changed.procedures["predict"].order == (4, 6, 8, 10)
    assert (changed.settings.direction, changed.settings.constant) == ("backward", None)
    assert all(settings.steps == (*STEPS, fw.Difference()) for settings in changed.procedures.values())
    assert changed.using("fir").changed(taps=3).procedures["predict"].backward
    assert changed.changed(direction="forward").procedures["predict"].algorithm == "data-svd-fwd"
    assert project.changed(n=7) == project != project.changed(n=8)


def test_the_output_replaces_the_data_and_nothing_applies_twice(project):
    result = project.run()
    replaced = project.with_output(result)
    assert np.array_equal(replaced.series.y, result.y)
    assert np.array_equal(replaced.series.x, result.x)
    assert replaced.settings.given().keys() == {"order", "constant", "n"}


def test_editing_cells(project):
    edited = project.with_cell(9, 2, "2.5").with_cell(10, 2, "").with_cell(0, 0, "2023-12-31")
    assert edited.table.columns[2].values[9:11] == pytest.approx([2.5, np.nan], nan_ok=True)
    assert edited.table.columns[0].values[0] == np.datetime64("2023-12-31")
    assert project.series.y[9] != 2.5
    for column, wanted in [(0, "a date"), (2, "a number")]:
        with pytest.raises(fw.ForewaveError, match=wanted):
            project.with_cell(0, column, "soon")


def test_a_project_reopens_bit_for_bit(project, tmp_path):
    project = project.using("fir").changed(u=2, taps="1:5").using("arma").changed(order=(1, 1), seasonal=(0, 1, 7))
    project = replace(project.picked(regressors=2).with_pin().picked(regressors=None), content="table").with_pin()
    fw.save_project(project, tmp_path / "a.forewave")
    opened = fw.open_project(tmp_path / "a.forewave")
    assert replace(opened, table=TABLE, test=TABLE) == project
    for table in (opened.table, opened.test):
        for old, new in zip(TABLE.columns, table.columns, strict=True):
            assert (new.values.tobytes(), new.values.dtype) == (old.values.tobytes(), old.values.dtype)
            assert (new.heading, new.notes, str(new.problem)) == (old.heading, old.notes, str(old.problem))
    assert np.array_equal(opened.run().y, project.run().y)
    assert np.array_equal(fw.read(tmp_path / "a.forewave").y, project.series.y)
    assert fw.read(tmp_path / "a.forewave", y=2).name == "Drive"
    assert read_tables(tmp_path / "a.forewave")[0].name == "Tank"


def test_format_version_1_opens():
    result = fw.open_project(VERSION_1).run()
    t = np.arange(120, 127)
    assert result.predicted == pytest.approx(np.exp(0.01 * t + 0.2 * np.sin(0.3 * t)))
    assert result.predicted_x[0] == np.datetime64("2024-04-30")


def test_version_1_migrates_and_is_saved_as_version_2(tmp_path):
    old = fw.open_project(VERSION_1)
    assert (old.pins, old.content, old.tested) == ((), None, "fir")
    fw.save_project(old, tmp_path / "a.forewave")
    assert json.loads(zipfile.ZipFile(tmp_path / "a.forewave").read("project.json"))["version"] == 2
    assert np.array_equal(fw.open_project(tmp_path / "a.forewave").run().y, old.run().y)


def test_format_version_2_opens():
    """The file holds y = 3 + sin(0.3 t) + 2 u for t = 0..59, and u on to t = 65."""
    project = fw.open_project(VERSION_2)
    t = np.arange(60, 66)
    assert project.run().predicted == pytest.approx(3 + np.sin(0.3 * t) + 2 * (t % 7 == 0), abs=1e-4)
    assert project.content == "forecast"
    assert [(pin.settings.keyword, pin.regressors) for pin in project.pins] == [("arma", None), ("predict", 3)]


def test_reloading_keeps_the_settings_and_finds_the_columns_by_name(project, tmp_path):
    project = project.picked(y=3, regressors=2).with_pin()
    day, drive, level, _ = TABLE.columns
    fw.write(Table((day, replace(level, unit=""), replace(drive, unit=""))), tmp_path / "next.csv")
    again = project.reloaded(tmp_path / "next.csv")
    assert (again.pick.y, again.pick.regressors, again.pins[0].regressors) == (2, 3, 3)
    assert again.procedures == project.procedures
    assert np.array_equal(again.run().y, project.run().y)
    fw.write(Table((day, replace(drive, unit=""))), tmp_path / "next.csv")
    with pytest.raises(fw.ForewaveError, match="no column named Level"):
        project.reloaded(tmp_path / "next.csv")


def test_rows_are_added_at_the_step_of_x(project):
    grown = project.with_cells(121, 1, [["1", "2"], ["3"]])
    day, drive, level, _ = (column.values[120:] for column in grown.table.columns)
    assert np.array_equal(day, np.arange("2024-04-30", "2024-05-03", dtype="datetime64[D]"))
    assert np.array_equal([drive, level], [[np.nan, 1, 3], [np.nan, 2, np.nan]], equal_nan=True)
    pasted = project.with_cells(120, 0, [["30/04/2024", 0, 1], ["01/05/2024", 0, 2]])
    assert pasted.series.x[-1] == np.datetime64("2024-05-01")
    with pytest.raises(fw.ForewaveError, match="5 columns wide"):
        project.with_cells(0, 0, [[""] * 5])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda header: header.update(version=99), "newer Forewave"),
        (lambda header: header.update(procedures=[]), "damaged"),
        (lambda header: header.pop("pick"), "damaged"),
        (lambda header: header["tables"]["data"].update(rows=119), "damaged"),
        (lambda header: header["tables"]["data"].update(rows=10**9), "limit"),
        (lambda header: header["procedures"]["predict"].update(n=-1), "n predicted must be"),
    ],
)
def test_a_bad_header_gets_a_clear_message(change, words, tmp_path):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(tmp_path / "a.forewave", "w") as new:
        header = json.loads(old.read("project.json"))
        change(header)
        for name in old.namelist():
            new.writestr(name, json.dumps(header) if name == "project.json" else old.read(name))
    with pytest.raises(fw.ForewaveError, match=words):
        fw.open_project(tmp_path / "a.forewave")


def test_a_damaged_file_is_never_misread(tmp_path):
    whole, path = VERSION_1.read_bytes(), tmp_path / "a.forewave"
    expected = fw.open_project(VERSION_1).table.columns[1].values
    for at in range(0, len(whole), 7):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            try:
                assert np.array_equal(fw.open_project(path).table.columns[1].values, expected)
            except fw.ForewaveError as error:
                assert "a.forewave" in str(error)


def test_a_failed_save_keeps_the_old_file(project, tmp_path):
    path = tmp_path / "a.forewave"
    path.write_text("old")
    with pytest.raises(fw.ForewaveError, match="numbers and dates"):
        fw.save_project(replace(project, test=Table((Column("Words", np.array(["a"])),))), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def by_python(source, settings):
    names = {}
    exec(as_python(source, settings), names)
    return names["result"].y


def by_command(source, settings):
    words = shlex.split(as_command(source, settings, powershell=False))
    done = subprocess.run([sys.executable, "-m", "forewave_app", *words[1:], "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["y"]


@pytest.mark.parametrize("again", [by_python, by_command])
@pytest.mark.parametrize("keyword", PROCEDURES)
def test_copied_text_gives_the_same_numbers(keyword, again, project, tmp_path):
    path = tmp_path / "it's $HOME; a file.csv"
    fw.write(Table(TABLE.columns[:3]), path)
    project = replace(fw.load(path, y=3), procedures=project.procedures, active=keyword).changed(steps=STEPS[1:])
    assert again(Source(path, project.pick), project.settings) == pytest.approx(project.run().y, rel=1e-9)


@pytest.mark.parametrize("again", [by_python, by_command])
def test_a_sample_is_copied_by_name(again):
    project = fw.Project.of_sample("three-sinusoids").changed(x_start=-1e-7, algorithm="nrml-bwd")
    assert again(Source(sample="three-sinusoids"), project.settings) == pytest.approx(project.run().y, abs=1e-9)


def test_the_command_as_text():
    settings = PROCEDURES["predict"]().changed(order=range(10, 51), constant=False, difference=[1, 12])
    source = Source(sample="co2", pick=ReadOptions(y="it's"))
    assert as_command(source, settings, powershell=True) == (
        "forewave predict --sample co2 '--y=it''s' --step 'difference:1,12' --no-constant '--order=10:50:1'"
    )
