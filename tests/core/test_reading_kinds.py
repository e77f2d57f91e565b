"""The kinds of file that instruments and agencies write, and the tables that are not a column a series."""

import datetime
import gzip
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from nptdms import ChannelObject, TdmsWriter
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from forewave import read
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats import limits, write_table
from forewave.io.infer.dataset import data_from, has_choice, value_columns
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import parse_text, read_tables

Y = np.round(20 + 5 * np.sin(0.4 * np.arange(48)) + np.random.default_rng(0).normal(0, 0.3, 48), 2)
HOURS = pd.date_range("2024-02-28", periods=48, freq="h")
MONTHS = pd.date_range("2020-01-01", periods=48, freq="MS")


def data(text, **options):
    pick = ReadOptions(**options)
    return data_from(parse_text(text, pick), pick)


def rows(pattern, index=HOURS):
    values = zip(index, Y.tolist(), strict=False)
    return "".join(
        pattern.format(n=n, d=d, y=y, next=d + index.freq, code=1 + 2 * (n > 30)) + "\n"
        for n, (d, y) in enumerate(values)
    )


HOURLY = {
    "a counter that starts again": "time,no,v\n"
    + "".join(f"{d},{n % 20},{y}\n" for n, (d, y) in enumerate(zip(HOURS, Y, strict=True))),
    "a flag and the hour": "id;stamp;qn;h;v\n" + rows("7;{d:%Y%m%d%H};{code};{d.hour};{y}"),
    "an index before the parts": ",Year,Month,Day,Hour,Minute,v\n"
    + rows("{n},{d.year},{d.month},{d.day},{d.hour},0,{y}"),
    "parts in another language": "Rok,Miesiac,Dzien,Godzina,v\n" + rows("{d.year},{d.month},{d.day},{d.hour},{y}"),
    "two-digit years": "YY MM DD hh v\n" + rows("{d:%y %m %d %H} {y}"),
    "titles with numbers": "Hill\n 40.1 100.2 1500 m v 1\n" + rows(" {d:%Y %j %m %d %H %M} {y} 0 1"),
    "ranges": "Time,v\n" + rows("{d:%d.%m.%Y %H:%M} - {next:%d.%m.%Y %H:%M},{y}"),
    "a date and ranges": "Date,Period,v\n" + rows("{d:%Y-%m-%d},{d:%H:%M}-{next:%H:%M},{y}"),
    "periods of the day": "Date,Settlement period,v\n"
    + "".join(f"{d:%Y-%m-%d},{d.hour + 1},{y}\n" for d, y in zip(HOURS, Y, strict=True)),
    "day numbers": "time,v\n" + "".join(f"{45350 + n / 24:.10f},{y}\n" for n, y in enumerate(Y)),
    "event rows between tabs": "no\ttime\tv\tevent\n" + rows("{n}\t{d}\t{y}\t\n{n}\t{d:%Y-%m-%d %H}:04:31\t\tLogged"),
    "a row of formats": "# a\nsite\tdatetime\tv\n5s\t20d\t14n\n" + rows("A\t{d}\t{y}"),
    "event rows": "#,time,v,event\n" + rows("{n},{d},{y},\n{n},{d:%Y-%m-%d %H}:04:31,,Logged"),
    "marks between": "time,v\n" + rows("{d},{y}\n{d:%Y-%m-%d %H}:20:00,MM\n{d:%Y-%m-%d %H}:40:00,MM"),
    "sentinels between": "time,v\n" + rows("{d},{y}\n{d:%Y-%m-%d %H}:20:00,99.00\n{d:%Y-%m-%d %H}:40:00,99.00"),
}


@pytest.mark.parametrize("text", HOURLY.values(), ids=HOURLY)
def test_hourly_layouts(text):
    found = data(text)
    assert_array_equal(found.y, Y)
    assert_array_equal(found.x, HOURS)
    assert found.name in ("v", "Column 7")


def test_a_few_values_rank_last_but_are_still_data():
    table = parse_text("month,no,quarter,on,v\n" + rows("{d:%Y-%m},{n},{d.quarter},{code},{y}", MONTHS))
    assert value_columns(table, ReadOptions()) == (5, 4)
    assert data("month,on\n" + rows("{d:%Y-%m},{code}", MONTHS)).y[-1] == 3


def test_oscilloscopes_settings():
    beside = ["Length,48", "Interval,0.5", *["Unit,V", "Scale,2.0", "Model,A1"] * 5, *[","] * 31]
    found = data("".join(f"{side},,{n / 2},{y},\n" for n, (side, y) in enumerate(zip(beside, Y, strict=True))))
    assert_array_equal([found.x, found.y], [np.arange(48) / 2, Y])
    found = data("CH1,CH2,Start,Increment,\nVolt,Volt,-2e0,5e-1\n" + rows("{y},{y},"))
    assert_array_equal([found.x, found.y], [np.arange(48) / 2 - 2, Y])


@pytest.mark.parametrize("days", ["D", "B"])
def test_opening_hours_go_on_the_next_morning(days):
    hours = pd.to_timedelta([8, 9, 10, 11, 14, 15], "h")
    whole = pd.DatetimeIndex(
        [day + hour for day in pd.date_range("2024-01-01", periods=14, freq=days) for hour in hours]
    )
    found = data("".join(f"{d},{np.sin(n)}\n" for n, d in enumerate(whole[2:-6]) if n != 9))
    assert_array_equal(found.axis.extended(2, 6).x, whole)
    assert np.flatnonzero(np.isnan(found.y)).tolist() == [9] and found.axis.sampling.season == 6


def test_one_short_step_is_even_with_a_note():
    found = data("".join(f"{n - 0.3 * (n > 30)},{y}\n" for n, y in enumerate(Y)))
    assert (len(found), found.axis.step) == (48, 1) and "1 uneven step" in found.notes[-1]


def test_an_hour_that_comes_twice():
    local = pd.date_range("2023-10-28", periods=48, freq="h", tz="Europe/Berlin")
    found = data("".join(f"{d:%Y-%m-%d %H:%M},{y}\n" for d, y in zip(local, Y, strict=True)))
    assert_array_equal(found.y, Y)
    assert_array_equal(found.axis.clock, local.tz_localize(None))
    assert found.axis.to_index().tz is None


LONG = pd.DataFrame({"month": np.tile(MONTHS, 2), "name": np.repeat(["a", "b"], 48), "v": np.r_[Y, -Y]}).drop(
    range(48, 60)
)


@pytest.mark.parametrize(
    ("frame", "names"),
    [
        (LONG, ["a", "b"]),
        (LONG.sort_values(["month", "name"])[["name", "month", "v"]], ["a", "b"]),
        (LONG.sample(frac=1, random_state=0), ["a", "b"]),
        (LONG.assign(name=101 + (LONG.name == "b")), ["name 101", "name 102"]),
        (LONG.assign(w=LONG.v**2, height=10.5 + (LONG.name == "b")), ["a: v", "b: v"]),
        (pd.concat([LONG.assign(shop="x"), LONG.assign(shop="z")]), ["a / x", "b / x"]),
    ],
)
@pytest.mark.parametrize("index", [False, True])
def test_a_long_table_has_a_column_for_each_name(frame, names, index):
    text = frame.reset_index(drop=True).to_csv(index=index)
    first, second = (data(text, y=name) for name in names)
    assert_array_equal(first.y, Y)
    assert_array_equal(second.y, -Y[12:])
    assert_array_equal(second.x, MONTHS[12:])
    assert len(parse_text(text, ReadOptions(series_in="columns"))) == len(frame)


def test_a_repeated_row_spoils_only_its_own_series():
    text = pd.concat([LONG.assign(name=LONG.name + str(n)) for n in range(3)] + [LONG[:1].assign(name="a1")]).to_csv(
        index=False
    )
    assert_array_equal(data(text, y="a0").y, Y)
    with pytest.raises(ForewaveError, match="two rows for 2020-01-01"):
        data(text, y="a1")


@pytest.mark.parametrize("count", [2, 90])
@pytest.mark.parametrize("heading", ["{}", "{0} [YR{0}]", "Y{}", "{}-01-01"])
def test_years_across(count, heading):
    head = "Source,An office\n\nCountry,Code," + ",".join(heading.format(1970 + n) for n in range(48))
    lines = [f"Land {n},{n}," + ",".join(map(str, Y + n)) for n in range(count)]
    found = data("\n".join([head, *lines, "", "Last updated 2024"]), y="Land 1")
    assert_array_equal(found.y, Y + 1)
    assert found.axis.beyond(1).text(0)[:4] == "2018"


def test_calendars_and_wrapped_lines_are_one_series():
    by_month = "Month,2020,2021,2022,2023\n" + "".join(
        f"{month:%b},{','.join(map(str, Y[at::12]))}\n" for at, month in enumerate(MONTHS[:12])
    )
    bare = " 2020 2023\n" + "".join(
        f"{2020 + at} {' '.join(map(str, row))}\n" for at, row in enumerate(Y.reshape(4, 12))
    )
    labelled = ["year,period,v\n" + rows(f"{{d.year}},{label},{{y}}", MONTHS) for label in ("M{d:%m}", "{d:%B}")]
    for text in (by_month, bare, *labelled):
        assert_array_equal(data(text).y, Y)
        assert_array_equal(data(text).x, MONTHS)
    times = pd.date_range("2024-02-28", periods=48, freq="2h")
    days = [f"{day:%Y-%m-%d},{','.join(map(str, row))}" for day, row in zip(times[::12], Y.reshape(4, 12), strict=True)]
    found = data("\n".join(["Day," + ",".join(f"{hour:02}:00" for hour in range(0, 24, 2)), *days]))
    assert_array_equal(found.y, Y)
    assert_array_equal(found.x, times)
    wave = np.sin(0.2 * np.arange(503)).round(4)
    lines = ("".join(f"{value:10.4f}" for value in wave[at : at + 5]) + "\n" for at in range(0, 503, 5))
    assert_array_equal(data("A record\n" + "".join(lines)).y, wave)
    assert len(data("\n".join(f"{y} {0.9 * y} {0.8 * y}" for y in wave))) == 503


def test_a_price_has_no_three_decimals():
    for separator in ";\t":
        assert data(f"1{separator}$11,200\n2{separator}$12,350\n3{separator}$10,100\n").y.tolist() == [
            11200,
            12350,
            10100,
        ]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b'{"values": [{"v": 1.5, "t": "2024-01-01"}, {"v": 2.5, "t": "2024-01-02"}]}', "JSON"),
        (b"##TITLE= a\n##JCAMP-DX= 5\n##XYDATA= (X++(Y..Y))\n0 5 6 7\n3 8 9 1\n6 2 3 4\n", "JCAMP-DX"),
        (b'<?xml version="1.0"?>\n<a>\n1 2\n3 4\n</a>', "XML"),
        (b"<!DOCTYPE html>\n<p>Error 404</p>", "web page"),
        (b"%PDF-1.4\n1 0 obj\n2 0 obj\n", "PDF"),
        (b"\x89HDF\r\n\x1a\n" + bytes(50), "HDF5"),
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400), "-v7"),
        (pickle.dumps([1.0, 2.0]), "pickle"),
        (
            b"Dear all,\nwe met on 3 May.\n1. Tea was had by 12 of us.\nIt rained.\n2. We left at 5 or so.\nYours\n",
            "a document",
        ),
    ],
)
def test_a_refusal_says_what_the_file_seems_to_be(content, kind, tmp_path):
    for name, packed in (("a.xlsx", content), ("a.gz", gzip.compress(content))):
        (tmp_path / name).write_bytes(packed)
        with pytest.raises(ForewaveError, match=kind):
            read(tmp_path / name)


def zipped(path, **files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in files.items():
            package.writestr(name, content)
    return path


def test_a_zip_is_known_by_what_it_holds(tmp_path):
    path = zipped(tmp_path / "a.zip", **{"in/a.csv": rows("{d},{y}"), "__MACOSX/._a.csv": "x"})
    assert_array_equal(read(path).y, Y)
    with pytest.raises(ForewaveError, match="zip archive of 2 files"):
        read(zipped(path, a="1", b="2"))
    with pytest.raises(ForewaveError, match="Office document"):
        read(zipped(path, **{"word/document.xml": "", "[Content_Types].xml": ""}))


def test_the_limits_hold_for_what_is_unpacked(tmp_path, monkeypatch):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"1\n" * 10**5))
    zipped(tmp_path / "a.zip", a="1\n" * 10**5)
    np.savez_compressed(tmp_path / "a.npz", y=np.zeros(10**5))
    savemat(tmp_path / "a.mat", {"s": {"y": np.zeros(10**5)}}, do_compression=True)
    monkeypatch.setattr(limits, "MOST_BYTES", 10**5)
    for path in tmp_path.iterdir():
        with pytest.raises(ForewaveError, match=r"Unpacked.* the limit is"):
            read(path)


@pytest.mark.parametrize(
    "variables",
    [
        {"y": Y, "t": np.arange(48) / 4},
        {"y": Y, "Fs": 4, "gain": 2.0},
        {"data": np.array([np.arange(48) / 4, Y]), "few": np.ones(3)},
        {"signals": np.c_[Y, -Y], "time": np.arange(48) / 4},
    ],
)
def test_variables(variables, tmp_path):
    savemat(tmp_path / "a.mat", variables, do_compression=True)
    savemat(tmp_path / "old.mat", variables, format="4")
    savemat(tmp_path / "struct.mat", {"run": variables | {"note": "text"}})
    np.savez(tmp_path / "a.npz", **variables, settings=np.array([{}]))
    for path in tmp_path.iterdir():
        found = read(path)
        assert_array_equal([found.x, found.y], [np.arange(48) / 4, Y], path.name)
        assert not has_choice(read_tables(path), ReadOptions())


def test_a_damaged_matlab_file_gets_a_message(tmp_path):
    savemat(tmp_path / "a.mat", {"y": Y, "z": Y})
    whole = (tmp_path / "a.mat").read_bytes()
    for at, byte in ((whole.index(Y.tobytes()) - 8, 77), (145, 8)):  # the values' type; the flag for complex ones
        (tmp_path / "a.mat").write_bytes(whole[:at] + bytes([byte]) + whole[at + 1 :])
        with pytest.raises(ForewaveError, match="damaged"):
            read(tmp_path / "a.mat")


def test_tdms(tmp_path):
    timing = {"wf_increment": 0.25, "wf_start_offset": 1.0, "unit_string": "V"}
    with TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([ChannelObject("Run", "a", Y, timing), ChannelObject("Run", "b", Y[:40], timing)])
    found = read(tmp_path / "a.tdms", y="b")
    assert_array_equal([found.x, found.y], [1 + np.arange(40) / 4, Y[:40]])
    assert (found.unit, found.axis.unit) == ("V", "s")


def test_parquet(tmp_path):
    index = pd.date_range("2024-03-30", periods=48, freq="h", tz="Europe/Paris")
    pd.DataFrame({"site": "A", "v": Y, "tags": [[1]] * 48}, index).to_parquet(tmp_path / "a.parquet")
    found = read(tmp_path / "a.parquet")
    assert_array_equal(found.y, Y)
    assert (found.axis.to_index() == index).all() and str(found.axis.to_index().tz) == "Europe/Paris"


def test_a_hidden_sheet_is_skipped_and_the_title_is_the_files(tmp_path):
    book = openpyxl.Workbook()
    for sheet, sign in ((book.active, -1), (book.create_sheet("Sheet1"), 1)):
        for value in Y:
            sheet.append([sign * value])
    book.active.sheet_state, book.active = "hidden", 1
    book.save(tmp_path / "Levels.xlsx")
    tables = read_tables(tmp_path / "Levels.xlsx")
    assert_array_equal(read(tmp_path / "Levels.xlsx").y, Y)
    assert_array_equal(read(tmp_path / "Levels.xlsx", sheet=1).y, -Y)
    assert tables[1].title == "Levels" and not has_choice(tables, ReadOptions())


@pytest.mark.parametrize(("first", "style"), [(20, "h:mm"), (30, "h:mm"), (-30, "[h]:mm:ss"), (0, "[h]:mm")])
def test_a_workbooks_times_are_elapsed(first, style, tmp_path):
    book = openpyxl.Workbook()
    for at, value in enumerate(Y, 1):
        book.active.cell(at, 1, (first + at) / 24).number_format = style
        book.active.cell(at, 2, value)
    book.save(tmp_path / "a.xlsx")
    assert_allclose(read(tmp_path / "a.xlsx").x, 3600 * (first + np.arange(1, 49)), atol=1e-3)


def test_dates_of_1900_stay_dates(tmp_path):
    book = openpyxl.Workbook()
    for at, value in enumerate(Y):
        book.active.append([datetime.date(1900 + at // 12, 1 + at % 12, 1), value])
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx").axis.beyond(1).text(0) == "1904-01-01"


def test_a_workbook_whose_checksum_fails_is_refused(tmp_path):
    write_table(Table((Column("v", np.r_[11.5, Y]),)), tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as stored:
        for name in old.namelist():
            stored.writestr(name, old.read(name))
    assert read(tmp_path / "b.xlsx").y[0] == 11.5
    (tmp_path / "b.xlsx").write_bytes((tmp_path / "b.xlsx").read_bytes().replace(b">11.5<", b">91.5<"))
    with pytest.raises(ForewaveError, match="checksum"):
        read(tmp_path / "b.xlsx")


@pytest.mark.parametrize(
    ("name", "key"), [("a.wav", "csv"), ("a.mat", "csv"), ("a.csv", "xlsx"), ("a.pdf", "ascii"), ("a.npy", None)]
)
def test_no_file_is_saved_under_another_formats_extension(name, key, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(ForewaveError) as caught:
        write_table(Table((Column("v", Y),)), tmp_path / name, key)
    assert (caught.value.option, (tmp_path / name).read_text()) == ("format", "old")
    write_table(Table((Column("v", Y),)), tmp_path / "a.txt", "csv")


@pytest.mark.parametrize("fault", ["", "50000,\n", "# note\n", "50000,ERR\n"])
def test_a_long_file_is_read_with_care_where_its_middle_needs_it(fault, tmp_path):
    y = np.sin(np.arange(100_000)).round(3)
    lines = [f"{x},{value}\n" for x, value in enumerate(y.tolist())]
    lines[50_000], y[50_000] = fault, np.nan
    (tmp_path / "a.csv").write_text("t,v\n" + "".join(lines), newline="\r\n")
    assert_array_equal(read(tmp_path / "a.csv").y, y)
    (tmp_path / "a.csv").write_text("".join("\n" if np.isnan(value) else f"{value}\n" for value in y.tolist()))
    assert_array_equal(read(tmp_path / "a.csv").y, y)
