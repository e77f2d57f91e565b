"""Channels, complex values, regressors, time zones and resampling."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

import forewave as fw
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats import archive, write_table
from forewave.io.infer.dataset import as_in_version_1, data_from, series_from
from forewave.io.infer.memory import as_dataset
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import parse_text

A, B, C = np.random.default_rng(0).normal(size=(3, 40)).round(4)
Z = A + 1j * B


def data(heading, pattern, **options):
    lines = (pattern.format(t=t, a=A[t], b=B[t], c=C[t], early=A[t] if t < 30 else "") for t in range(40))
    return data_from(parse_text("\n".join([heading, *lines])), ReadOptions(**options))


@pytest.mark.parametrize("y", [[2, 4], "2,4", ("a", "c, mV"), 'a,"c, mV"'])
def test_channels(y):
    assert_array_equal(data("t;a;b;c, mV", "{t};{a};{b};{c}", y=y).y, np.c_[A, C])
    assert_array_equal(data("t;a;b;c, mV", "{t};{a};{b};{c}", y="c, mV").y, C)
    kind = ReadOptions.options()["y"].kind
    assert ReadOptions(y=kind.text(ReadOptions(y=y).y)) == ReadOptions(y=y)


@pytest.mark.parametrize("names", ["real,imag", "Re,Im", "S11 Re,S11 Im", "re(z),im(z)", "zReal,zImag", "I,Q"])
def test_parts_pair_by_their_names(names):
    assert_array_equal(data(f"t,{names}", "{t},{a},{b}").y, Z)
    for options in ({"imag": "none"}, {"y": 2}):
        assert_array_equal(data(f"t,{names}", "{t},{a},{b}", **options).y, A)


def test_complex_values_from_cells_columns_and_arrays(tmp_path):
    for pattern in ("{t},{a}{b:+}i", "{t},({a}{b:+}j)"):
        assert_array_equal(data("t,z", pattern).y, Z)
    assert_array_equal(data("t,a,b", "{t},{a},{b}", imag="b").y, Z)
    assert_array_equal(data("t,Real GDP,Imports", "{t},{a},{b}").y, A)
    np.save(tmp_path / "a.npy", Z)
    savemat(tmp_path / "a.mat", {"z": Z})
    for name in ("a.csv", "a.xlsx"):
        write_table(as_dataset(Z).series.table(), tmp_path / name)
    for path in tmp_path.iterdir():
        assert_array_equal(fw.read(path).y, Z)


def test_regressors_run_on_past_the_last_value():
    found = data("t,u,v,day", "{t},{b},{early},x", regressors="u")
    assert_array_equal(found.y, A[:30])
    assert_array_equal(found.regressors[0].on(found.axis.beyond(10)), B[30:])
    assert not any(note.kind == "rows-left-out" for note in found.notes)


def test_text_becomes_indicators_and_survives_a_project(tmp_path):
    days = ["Easter" if t == 7 else "Fair" if t % 9 == 0 else "" for t in range(40)]
    stamps = pd.date_range("2024-03-30", periods=40, freq="h", tz="Europe/Berlin")
    (tmp_path / "a.csv").write_text("t,z,day\n" + "".join(f"{stamps[t]},{Z[t]},{days[t]}\n" for t in range(40)))
    fw.save_project(fw.load(tmp_path / "a.csv", regressors="day"), tmp_path / "a.forewave")
    for found in (fw.read(tmp_path / "a.forewave"), as_dataset(pd.Series(Z, stamps), pd.DataFrame({"day": days}))):
        assert_array_equal(found.y, Z)
        assert {u.name: np.flatnonzero(u.y).tolist() for u in found.regressors} == {
            "day = Fair": [0, 9, 18, 27, 36],
            "day = Easter": [7],
        }
        assert_array_equal(found.axis.clock, stamps.tz_localize(None))
        assert all(note.kind for note in found.notes)


def test_a_version_1_project_keeps_its_column_and_its_notes(tmp_path):
    table = Table((Column("t", np.arange(40.0)), Column("re", (A > 0) * 1.0), Column("im", B)))
    archive.write(tmp_path / "new", {"pick": {}}, {"data": table})
    with zipfile.ZipFile(tmp_path / "new") as new, zipfile.ZipFile(tmp_path / "old", "w") as old:
        header = json.loads(new.read("project.json")) | {"version": 1}
        header["tables"]["data"]["notes"] = ["A note."]
        for name in new.namelist():
            old.writestr(name, json.dumps(header) if name == "project.json" else new.read(name))
    header, tables = archive.read(tmp_path / "old")
    found = data_from(tables["data"], as_in_version_1(tables["data"], ReadOptions(**header["pick"])))
    assert_array_equal(found.y, A > 0)
    assert "A note." in found.notes


def test_regressors_in_memory_follow_the_datas_rows():
    days = pd.date_range("2024-01-01", periods=41)
    y = pd.Series(A[:30], days[:31].delete(5))
    for regressors in (B, pd.Series(B, days.delete(5))):
        found = as_dataset(y, regressors)
        assert_array_equal(found.regressors[0].on(found.axis.extended(after=10)), np.insert(B, 5, np.nan))
    assert_array_equal(as_dataset(np.c_[A, C][:30], np.c_[B, C]).regressors[1].y, C)
    with pytest.raises(ForewaveError, match="have 20 rows and the data has 40"):
        as_dataset(A, B[:20])


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_a_frames_dates_are_the_axis(backend):
    months = pd.date_range("2020-01-01", periods=40, freq="MS")
    for dates in (months, months.date, months.strftime("%Y-%m-%d")):
        frame = pd.DataFrame({"when": dates, "v": A}).convert_dtypes(dtype_backend=backend)
        for given in (frame, frame[frame.v < 99], frame.set_index("when").v):
            assert_array_equal(as_dataset(given).x, months)


def test_predicted_points_know_the_local_clock():
    whole = pd.date_range("2024-10-25", periods=80, freq="h", tz="Europe/London")
    axis = as_dataset(pd.Series(A, whole[:40])).axis.extended(after=40)
    assert (axis.to_index() == whole).all() and axis.to_index().tz == whole.tz
    assert_array_equal(axis.clock, whole.tz_localize(None))


def resampled(x, y):
    return series_from(Table((Column("t", x), Column("v", y))), ReadOptions(x=1, resample=True))


@pytest.mark.parametrize("seed", range(20))
def test_resampled_values_stay_with_the_data(seed):
    rng = np.random.default_rng(seed)
    x = np.cumsum(rng.exponential(size=200) ** (power := rng.choice([1, 3])))
    y = 20 + np.sin(x / 15) + rng.normal(0, 0.2, 200) + 5 * (x > x[120]) * (seed % 2)
    found = resampled(x, y)
    assert y.min() <= np.nanmin(found.y) and np.nanmax(found.y) <= y.max()
    assert power > 1 or not np.isnan(found.y).any()


@pytest.mark.parametrize("seed", range(10))
def test_resampling_makes_a_hole_a_gap_and_names_a_stray_x(seed):
    rng = np.random.default_rng(seed)
    x = np.cumsum(rng.uniform(0.5, 1.5, 200)) + 60 * (np.arange(200) > 99)
    y, hole = np.sin(x / 9) + rng.normal(0, 0.05, 200), x[99:101].copy()
    x[row := rng.integers(20, 80)] *= rng.choice([-1e3, 100, 1e12])
    found = resampled(x, y)
    gap = np.isnan(found.y)
    assert gap[(found.x > hole[0] + 2) & (found.x < hole[1] - 2)].all() and gap.sum() < 65
    assert np.abs(found.y - np.sin(found.x / 9))[~gap].max() < 0.25
    assert any(f"row {row + 1} " in note and note.kind == "stray-x" for note in found.notes)
