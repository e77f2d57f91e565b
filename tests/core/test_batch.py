import csv
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlrd

import forewave as fw
from forewave.automation.child import Crashed
from forewave.automation.outputs import Contents, Output
from forewave.automation.pool import Pool
from forewave.automation.run import Plan, Run
from forewave.automation.sources import Items
from forewave.errors import Cancelled
from forewave.progress import watched
from signals import tones

SETS = [tones(120, seed=seed) for seed in range(4)]
T = np.arange(120) / 4


def saved(path, names, *columns):
    pd.DataFrame(dict(enumerate(map(pd.Series, columns)))).to_csv(path, header=names.split(), index=False)
    return path


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def names_of(batch):
    return [outcome.name for outcome in batch]


@pytest.mark.parametrize(
    ("procedure", "options"),
    [
        ("predict", {"order": range(4, 9), "holdout": 10, "detrend": "linear", "snr": 20}),
        ("predict", {"algorithm": "data-svd-bwd", "order": 12, "signal": 4}),
        ("arma", {"order": (2, 1), "holdout": 10}),
        ("auto", {"n": 5}),
    ],
)
def test_each_set_has_the_numbers_of_a_run_on_its_own(procedure, options):
    for outcome, y in zip(fw.batch(SETS[:2], procedure=procedure, workers=1, **options), SETS[:2], strict=True):
        alone = getattr(fw, procedure)(y, **options)
        for name in ("x", "y", "predicted_x", "predicted"):
            np.testing.assert_array_equal(getattr(outcome, name), getattr(alone, name))
        assert (outcome.model, outcome.r2, outcome.held_out) == (alone.title, alone.r2, alone.point_scores)


def test_columns_share_their_x_bad_ones_fail_alone_and_those_without_numbers_are_skipped(tmp_path):
    columns = T, SETS[0], ["word"] * 120, [np.nan] * 120, np.ones(120), SETS[1][:1], SETS[2][:80]
    path = saved(tmp_path / "in.csv", "t a text empty flat single b", *columns)
    batch = fw.batch(path, tmp_path / "out.csv", order=4, n=6)
    assert (names_of(batch.failed), batch.skipped) == (["single"], ("text", "empty"))
    with pytest.raises(fw.ForewaveError, match="no output"):
        _ = batch["single"].y
    head, *rows = rows_of(tmp_path / "out.csv")
    assert head == ["t", "a", "flat", "b"]
    assert [float(row[1]) for row in rows] == fw.predict(SETS[0], order=4, n=6).y.tolist()
    assert [float(row[3]) for row in rows] == fw.predict(SETS[2][:80], order=4, n=46).y.tolist()
    assert [row[-1] for row in rows_of(tmp_path / "out-summary.csv")[1:]] == ["ok", "ok", "failed", "ok"]
    assert "column 4 (empty)" in fw.batch(path, y="empty")[0].error


def products(days):
    spans = {"whole": slice(None), "late": slice(50, None), "ended": slice(90), "brief": slice(30, 70)}
    columns = {name: pd.Series(y, days)[span] for (name, span), y in zip(spans.items(), SETS, strict=True)}
    return pd.DataFrame(columns).rename_axis("Date")


@pytest.mark.parametrize(
    "options",
    [
        {"n": 6},
        {},
        {"holdout": 5},
        {"n": 4, "algorithm": "data-bwd"},
        {"n": 3, "x_end": "2027-01-01"},
        {"n": 3, "steps": [fw.Decimate(2)]},
    ],
    ids=str,
)
@pytest.mark.parametrize("kind", ["file", "frame", "frame with a column of dates"])
def test_the_series_of_a_table_line_up_and_end_together(tmp_path, kind, options):
    table = products(pd.date_range("2020-01-31", periods=120, freq="ME"))
    table.to_csv(tmp_path / "in.csv")
    source = {"file": tmp_path / "in.csv", "frame": table}.get(kind, pd.read_csv(tmp_path / "in.csv"))
    batch = fw.batch(source, tmp_path / "out.csv", order=4, workers=1, **options)
    written = pd.read_csv(tmp_path / "out.csv", index_col=0, parse_dates=True, float_precision="round_trip")
    assert list(written) == list(table)
    assert written.index.is_month_end.all()
    for outcome in batch:
        assert written[outcome.name].dropna().to_dict() == dict(zip(outcome.x, outcome.y, strict=True))
    end = 0 if "algorithm" in options else -1
    alone = fw.predict(table["whole"], order=4, **options).predicted_x[end]
    assert {outcome.predicted_x[end] for outcome in batch} == {alone}


def test_a_long_table_is_a_set_for_each_name(tmp_path):
    table = products(pd.date_range("2020-01-01", periods=120, freq="MS"))
    long = table.reset_index().melt("Date", var_name="Product", value_name="Units").dropna()
    long.to_csv(tmp_path / "in.csv", index=False)
    wanted = fw.batch(table, order=4, n=3)
    for source in (long, tmp_path / "in.csv"):
        batch = fw.batch(source, order=4, n=3)
        assert names_of(batch) == list(table)
        for outcome in batch:
            np.testing.assert_array_equal(outcome.x, wanted[outcome.name].x)
            np.testing.assert_array_equal(outcome.y, wanted[outcome.name].y)


def test_a_series_that_ended_goes_on_over_the_holidays_of_its_table(tmp_path):
    days = pd.bdate_range("2024-01-01", periods=121).delete(100)
    batch = fw.batch(products(days), order=4, n=2)
    np.testing.assert_array_equal(batch["ended"].x, batch["whole"].x)


@pytest.mark.parametrize("options", [{"n": 3}, {"holdout": 5, "detrend": "linear"}, {"n": 2, "procedure": "auto"}])
def test_two_points_repeat_the_last_and_end_with_their_table(options):
    months = pd.date_range("2020-01-01", periods=40, freq="MS")
    table = pd.DataFrame({"old": SETS[0][:40], "new": pd.Series([4.0, 6.0], months[20:22])}, months)
    old, new = fw.batch(table, content="forecast", **options)
    np.testing.assert_array_equal(new.x[2:], old.x[22:])
    assert set(new.predicted) == {6}
    assert (new.lower < 6).all()
    assert "few-points" in [note.kind for note in new.notes]


@pytest.mark.parametrize(
    ("content", "headings"),
    [
        ("extended", ["a"]),
        ("forecast", ["a", "a lower", "a upper"]),
        ("table", ["a actual", "a fit", "a forecast", "a lower", "a upper"]),
    ],
)
def test_content_is_that_of_a_run_on_its_own(tmp_path, content, headings):
    (outcome,) = fw.batch({"a": SETS[0]}, tmp_path / "out.csv", content=content, order=4, holdout=10)
    fw.write(alone := fw.predict(SETS[0], order=4, holdout=10), tmp_path / "alone.csv", content=content)
    head, *rows = rows_of(tmp_path / "out.csv")
    assert (head[1:], rows) == (headings, rows_of(tmp_path / "alone.csv")[1:])
    np.testing.assert_array_equal(outcome.predicted, alone.predicted)
    if content == "extended":
        assert (outcome.lower, outcome.y[:110].tolist()) == (None, SETS[0][:110].tolist())
    else:
        assert (outcome.upper.tolist(), outcome.held_out) == (alone.upper.tolist(), alone.held_out)
        assert "Hold-out coverage %" in rows_of(tmp_path / "out-summary.csv")[0]


def test_a_sheet_each_has_a_chart_each(tmp_path):
    fw.batch({"a": SETS[0], "b": SETS[1]}, tmp_path / "out.xlsx", content="table", sheet_each=True, order=4)
    charts = {sheet.title: len(sheet._charts) for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx")}
    assert charts == {"Summary": 0, "a": 1, "b": 1}


@pytest.mark.parametrize("options", [{"order": 2}, {"procedure": "arma", "order": (1, 0), "n": 4}])
def test_regressors_serve_every_set_and_reach_into_the_future(tmp_path, options):
    price = np.random.default_rng(0).normal(size=126)
    sales = {"a": (3 * price[:120] + 0.01 * SETS[0]), "b": (-2 * price[:120] + 0.01 * SETS[1])}
    table = pd.DataFrame({"a": pd.Series(sales["a"]), "b": pd.Series(sales["b"])[30:100]})
    path = saved(tmp_path / "in.csv", "t a price b", np.arange(126), table["a"], price, table["b"])
    for source, regressors in ((path, "price"), (table, price)):
        a, b = fw.batch(source, regressors=regressors, **options)
        np.testing.assert_allclose(a.predicted, 3 * price[120:][: options.get("n")], atol=0.1)
        np.testing.assert_allclose(b.predicted, -2 * price[100 : 120 + options.get("n", 6)], atol=0.1)


def test_fir_finds_the_input_of_each_file(tmp_path):
    for gain in (2, 5):
        u = np.random.default_rng(gain).normal(size=200)
        saved(tmp_path / f"{gain}.csv", "t u y", np.arange(200), u, np.convolve(u, [gain, 1])[:200])
    batch = fw.batch(tmp_path, procedure="fir", taps=2, holdout=20)
    assert [(each.name, each.held_out.rmse < 1e-9) for each in batch] == [("2", True), ("5", True)]


def test_complex_sets_are_saved_in_two_parts(tmp_path):
    fw.batch({"z": np.exp(0.3j * np.arange(50))}, tmp_path / "out.csv", order=1, n=1)
    head, *rows = rows_of(tmp_path / "out.csv")
    assert (head, complex(*map(float, rows[-1][1:]))) == (["x", "z real", "z imag"], pytest.approx(np.exp(15j)))


def test_unrelated_sets_keep_their_own_x(tmp_path):
    fw.batch({"a": SETS[0], "b": SETS[1][:80], "c": SETS[2][:80]}, tmp_path / "out.csv", order=4, n=6)
    head, *rows = rows_of(tmp_path / "out.csv")
    assert head == ["x", "a", "x", "b", "c"]
    assert (float(rows[85][2]), rows[86][2]) == (85, "")


@pytest.mark.parametrize("names", ["x1 y1 x2 y2", "t a depth b"])
def test_pairs_are_recognised(tmp_path, names):
    batch = fw.batch(saved(tmp_path / "in.csv", names, T, SETS[0], 5 + 2 * T[:90], SETS[1][:90]), order=4, n=2)
    assert names_of(batch) == names.split()[1::2]
    assert batch[1].predicted_x.tolist() == [50.0, 50.5]


def test_rising_columns_are_not_pairs(tmp_path):
    path = saved(tmp_path / "in.csv", "t a b c", T, *(np.cumsum(3 + y) for y in SETS[:3]))
    assert names_of(fw.batch(path, order=4)) == ["a", "b", "c"]
    assert names_of(fw.batch(path, order=4, y="b")) == ["b"]


def test_one_set_a_sheet_with_dates(tmp_path):
    days = pd.date_range("2020-01-01", periods=120, freq="MS")
    with pd.ExcelWriter(tmp_path / "in.xlsx") as book:
        for name, count in (("north", 120), ("south", 60)):
            pd.DataFrame({"Date": days[:count], "v": SETS[0][:count]}).to_excel(book, sheet_name=name, index=False)
    fw.batch(tmp_path / "in.xlsx", tmp_path / "out.xlsx", order=4, n=1, sheet_each=True, interval=True)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames == ["Summary", "north", "south"]
    assert [cell.value for cell in book["south"][1]] == ["Date", "south", "south Lower", "south Upper"]
    assert book["south"]["A62"].value == days[60]
    fw.batch(tmp_path / "in.xlsx", tmp_path / "out.csv", order=4, n=1)
    assert [row[2] for row in rows_of(tmp_path / "out.csv")[61:63]] == ["2025-01-01", ""]


def test_a_folder_in_natural_order_with_a_damaged_file(tmp_path, monkeypatch):
    monkeypatch.setattr("forewave.automation.files._KEPT_VALUES", 1)
    for number in (10, 2):
        saved(tmp_path / f"run{number}.csv", "t y", T, SETS[0])
    (tmp_path / "run3.xlsx").write_bytes(b"PK\3\4 cut short")
    (tmp_path / "notes.pdf").write_text("no data")
    batch = fw.batch(tmp_path, order=4)
    assert [(each.name, each.status) for each in batch] == [("run2", "ok"), ("run3", "failed"), ("run10", "ok")]


def test_iterables():
    assert names_of(fw.batch(pd.DataFrame({"a": SETS[0], "b": SETS[1]}), order=2)) == ["a", "b"]
    assert names_of(fw.batch({"a": SETS[0], 7: "text"}, order=2).failed) == ["7"]
    assert names_of(fw.batch([pd.Series(SETS[0], name="a")] * 2 + [SETS[1]], order=2)) == ["a", "a_2", "Set 3"]

    def refilling():
        buffer = np.zeros(120)
        for y in SETS:
            buffer[:] = y
            yield buffer
        raise OSError("unplugged")

    batch = fw.batch(refilling(), order=2)
    assert [outcome.r2 for outcome in batch][:4] == [fw.predict(y, order=2).r2 for y in SETS]
    assert "unplugged" in batch[4].error
    with pytest.raises(fw.ForewaveError, match="no data sets"):
        fw.batch([])


def test_a_recipe_brings_its_local_options(tmp_path):
    project = fw.Project.of_sample("sunspots").changed(order=7, n=3, steps=[fw.Detrend("linear")])
    fw.save_project(project, tmp_path / "tuned.forewave")
    outcome = fw.batch(SETS[:1], recipe=tmp_path / "tuned.forewave", n=4)[0]
    np.testing.assert_array_equal(outcome.y, fw.predict(SETS[0], order=7, n=4, detrend="linear").y)


@pytest.mark.parametrize("format", ["xls97", "xls95"])
def test_sets_beyond_the_last_column_go_on_the_next_sheet(tmp_path, format):
    batch = fw.batch([tones(12, seed=seed) for seed in range(300)], tmp_path / "out.xls", format=format, order=2)
    book = xlrd.open_workbook(tmp_path / "out.xls")
    assert [(sheet.name, sheet.ncols) for sheet in book.sheets()] == [("Summary", 7), ("Data 1", 256), ("Data 2", 46)]
    assert book.sheet_by_index(2).col_values(45) == ["Set 300", *batch[299].y]


def test_limits_are_refused_before_the_work(tmp_path):
    seen, how = [], {"format": "xls95", "order": 2}
    with pytest.raises(fw.ForewaveError, match=r"Set 2 is too long.*16,383 rows"):
        fw.batch([SETS[0], tones(15_000)], tmp_path / "out.xls", each=seen.append, **how)
    with pytest.raises(fw.ForewaveError, match="at most 254"):
        fw.batch(SETS * 64, tmp_path / "out.xls", each=seen.append, sheet_each=True, **how)
    with pytest.raises(fw.ForewaveError, match="Could not save"):
        fw.batch(SETS, tmp_path / "absent" / "out.csv", each=seen.append)
    assert not seen
    assert not list(tmp_path.iterdir())
    assert not fw.batch([tones(20_000)], tmp_path / "out.xls", x_end=500, **how).failed


def test_a_stream_stops_when_the_workbook_is_full(tmp_path):
    sets = (tones(12) for _ in range(300))
    batch = fw.batch(sets, tmp_path / "out.xls", format="xls95", sheet_each=True, order=2)
    assert "no more than 254" in batch.stopped
    assert xlrd.open_workbook(tmp_path / "out.xls").nsheets == 255


@pytest.mark.parametrize("output", ["a-summary.csv", "a.csv", "link.csv"])
def test_no_input_is_overwritten(tmp_path, output):
    path = saved(tmp_path / "a-summary.csv", "t y", T, SETS[0])
    (tmp_path / "link.csv").hardlink_to(path)
    for source in (path, tmp_path):
        with pytest.raises(fw.ForewaveError, match="one of the inputs"):
            fw.batch(source, tmp_path / output)


def test_names_stay_text(tmp_path):
    fw.batch({"=1+1": SETS[0]}, tmp_path / "out.xlsx", order=2)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert {(cell.value, cell.data_type) for cell in (book["Summary"]["A2"], book["Data"]["B1"])} == {("=1+1", "s")}


@pytest.mark.parametrize("stop", [Cancelled, KeyboardInterrupt])
def test_stopping_keeps_what_is_finished(tmp_path, stop):
    seen, stops = [], [stop] * (1 if stop is KeyboardInterrupt else 1000)

    def watch(_):
        if len(seen) >= 3 and stops:
            raise stops.pop()

    with watched(watch):
        batch = fw.batch(SETS * 500, tmp_path / "out.csv", order=4, each=seen.append)
    assert batch.stopped
    assert len(seen) <= len(batch) < 2000
    assert len(rows_of(tmp_path / "out.csv")[0]) == 1 + len(batch)
    assert rows_of(tmp_path / "out-summary.csv")[-1][-1] == "not run"


def test_an_abandoned_save_loses_neither_the_older_file_nor_the_results(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(spare := tmp_path_factory.mktemp("spare")))
    monkeypatch.setattr("forewave.automation.run._GRACE", -1)
    (path := tmp_path / "out.xlsx").write_text("older")
    run = Run(Plan(Items(SETS), fw.Project.of_sample("sunspots").settings, Contents(), Output(path)))
    with watched(lambda _: run.abandon_saving()):
        batch = run.go()
    (kept,) = spare.glob("*/out.npz")
    assert (len(batch), batch.saved) == (4, ()) and f"The results are kept in {kept}" in batch.stopped
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]
    assert [fw.read(kept, y=each.name).y.tolist() for each in batch] == [each.y.tolist() for each in batch]
    assert len(rows_of(kept.with_name("out-summary.csv"))) == 5
    again = run.save_again()
    assert (again.saved, again.stopped, run.unsaved) == ((path,), "", None)
    assert openpyxl.load_workbook(path)["Data"].max_column == 5


def test_ctrl_c_while_the_library_saves_still_returns_the_results(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(Output, "write", interrupt)
    batch = fw.batch(SETS, tmp_path / "out.xlsx", order=4)
    assert len(batch) == 4 and "kept in" in batch.stopped


def test_a_stopped_repair_leaves_no_draft(tmp_path):
    (folder := tmp_path / "repaired").mkdir()
    files = [saved(tmp_path / f"{name}.csv", "t y", T, SETS[0]) for name in ("a", "b")]
    for name in (".b-0123abcd.csv", ".b-.csv", ".c-0123abcd.csv"):  # only the first is a draft of this run's
        (folder / name).touch()

    def stop(_):
        raise Cancelled

    with watched(stop):
        fw.batch(files, folder, procedure="repair")
    assert {".b-0123abcd.csv", ".b-.csv", ".c-0123abcd.csv"} - {f.name for f in folder.iterdir()} == {".b-0123abcd.csv"}


def test_results_that_cannot_be_saved_go_to_a_spare_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (folder := tmp_path / "removed").mkdir()
    with pytest.raises(fw.ForewaveError, match="instead"):
        fw.batch(SETS[:1], folder / "out.xlsx", each=lambda _: folder.rmdir())
    assert len(list(tmp_path.glob("forewave-*/out.xlsx"))) == 1


def test_workers_and_executors_change_no_digit_and_a_script_needs_no_guard(tmp_path):
    np.save(tmp_path / "sets.npy", sets := [tones(400, seed=seed) for seed in range(12)])
    (tmp_path / "script.py").write_text(
        "import dataclasses, numpy\n"
        "from forewave.automation import call, run\n"
        "print('once')\n"
        "options = {'order': '4:30', 'snr': 10}\n"
        "run.Run(call.plan_of(numpy.load('sets.npy'), 'a.csv', None, None, None, options, workers=2, apart=True)).go()"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("once\n", "")
    fw.batch(sets, tmp_path / "b.csv", order="4:30", snr=10, workers=1)
    with ThreadPoolExecutor(3) as executor:
        fw.batch(sets, tmp_path / "c.csv", order="4:30", snr=10, executor=executor)
        assert executor.submit(int).result() == 0
    assert len({(tmp_path / name).read_bytes() for name in ("a.csv", "b.csv", "c.csv")}) == 1


def test_a_worker_that_dies_is_replaced():
    with Pool(1, here=False) as pool:
        assert isinstance(pool.submit(sys.exit, 3).exception(), Crashed)
        assert pool.submit(abs, -2).result() == 2


def test_inputs_are_not_kept():
    tracemalloc.start()
    fw.batch((tones(20_000) for _ in range(100)), order=2, x_end=50, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 20_000 * 8 / 2


def test_a_wide_text_file_is_joined_from_its_blocks(tmp_path, monkeypatch):
    sets = [tones(150, seed=seed) for seed in range(3)] + [tones(90)]
    fw.batch(sets, tmp_path / "whole.csv", order=4, workers=1)
    monkeypatch.setattr("forewave.automation.outputs._LEAST_ROWS", 64)
    monkeypatch.setattr("forewave.automation.outputs._BLOCK", 5 * 64)  # the last strip is one short column
    fw.batch(sets, tmp_path / "joined.csv", order=4, workers=1)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "joined.csv"), pd.read_csv(tmp_path / "whole.csv"))
