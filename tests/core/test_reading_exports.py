"""Exports of offices, loggers and programs whose times or values are easy to take for something else."""

import bz2

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from forewave import read
from forewave.errors import ForewaveError
from forewave.io.infer.dataset import data_from
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import parse_text

N = 60
Y = np.round(20 + 5 * np.sin(0.4 * np.arange(N)) + np.random.default_rng(0).normal(0, 0.3, N), 2)
OTHER = np.round(50 + np.random.default_rng(1).normal(0, 3, N), 2)
HOURS, DAYS, WEEKS, MONTHS, QUARTERS = (
    pd.date_range("2018-01-01", periods=N, freq=step) for step in ("h", "D", "7D", "MS", "QS")
)


def data(text, **options):
    pick = ReadOptions(**options)
    return data_from(parse_text(text, pick), pick)


def lines(row, index=range(N)):
    return "".join(row(d, y, z) + "\n" for d, y, z in zip(index, Y, OTHER, strict=True))


def cells(values, mark=","):
    return mark.join(map(str, values))


DATED = {
    "a year and a month's name": (MONTHS, "t,v", lambda d, y, z: f"{d:%Y %b},{y}"),
    "quarters with a T": (QUARTERS, "t,v", lambda d, y, z: f"{d.year}T{d.quarter},{y}"),
    "quarters first": (QUARTERS, "t,v", lambda d, y, z: f"{d.quarter}Q{d:%y},{y}"),
    "quarters as digits": (QUARTERS, "t,v", lambda d, y, z: f"{d.year}{d.quarter},{y}"),
    "quarters as decimals": (QUARTERS, "t,v", lambda d, y, z: f"{d.year}.{d.quarter},{y}"),
    "weeks as digits": (WEEKS, "t,v", lambda d, y, z: f"{d:%G%V},{y}"),
    "six digits": (DAYS, "t,v", lambda d, y, z: f"{d:%y%m%d},{y}"),
    "the day's digits first": (DAYS, "t,v", lambda d, y, z: f"{d:%d%m%Y},{y}"),
    "ctime": (HOURS, "t,v", lambda d, y, z: f"{d.ctime()},{y}"),
    "in brackets": (HOURS, "t,v", lambda d, y, z: f"[{d}],{y}"),
    "the time first": (HOURS, "t,v", lambda d, y, z: f"'{d:%H:%M:%S %Y-%m-%d}',{y}"),
    "a bare hour": (HOURS, "t,v", lambda d, y, z: f"{d:%Y-%m-%dT%H},{y}"),
    "a dotted clock": (HOURS, "d;t;v", lambda d, y, z: f"{d:%Y-%m-%d;%H.%M.%S};{y}"),
    "a clock of six digits": (HOURS, "date,time,v", lambda d, y, z: f"{d:%Y%m%d,%H%M%S},{y}"),
    "a value after a date is no clock": (DAYS, "", lambda d, y, z: f"{d:%Y-%m-%d},{y:.2f}"),
    "a dotted date is no clock": (DAYS, "t;v", lambda d, y, z: f"{d:%m.%d.%y};{y}"),
    "hours settle the date order": (HOURS, "d,t,v", lambda d, y, z: f"{d:%m/%d/%Y,%H:%M},{y}"),
    "merged years": (MONTHS, "Year,Month,v", lambda d, y, z: f"{d.year if d.month == 1 else ''},{d:%b},{y}"),
    "Roman quarters": (QUARTERS, "Year,Q,v", lambda d, y, z: f"{d.year},{['I', 'II', 'III', 'IV'][d.month // 3]},{y}"),
    "a series named Total": (DAYS, "kind,t,v", lambda d, y, z: f"Total,{d:%Y-%m-%d},{y}"),
    "a clock after the parts": (HOURS, "Year,m,d,Time,v", lambda d, y, z: f"{d:%Y,%m,%d,%H:%M},{y}"),
    "fixed widths that touch": (DAYS, "t  v  w", lambda d, y, z: f"{d:%Y-%m-%d} {y:.2f}{(z - 50) / 2:5.2f}"),
    "subtotals": (MONTHS, "t,v", lambda d, y, z: f"{d:%Y-%m},{y}" + f"\nQ{d.quarter} total,61.5" * (d.month % 3 == 0)),
    "month 13": (MONTHS, "t,v", lambda d, y, z: f"{d:%Y%m},{y}" + f"\n{d.year}13,240.5" * (d.month == 12)),
    "a date of export": (MONTHS, "updated,t,v", lambda d, y, z: f"09/01/24 11:00:00,{d:%Y-%m},{y}"),
    "footnotes": (MONTHS, "t,v", lambda d, y, z: f"{d:%Y-%m},{y}{' p' * (d.year > 2021)}{' (r)' * (d.year < 2019)}"),
    "an identifier": (DAYS, "t,Order ID,v", lambda d, y, z: f"{d:%Y-%m-%d},{int(100 * z)},{y}"),
    "a position": (HOURS, "t,lat,lon,v", lambda d, y, z: f"{d},{z},{z},{y}"),
    "a step beside dates": (DAYS, "# time step: 1\nsite,stamp,v", lambda d, y, z: f"7,{d:%Y%m%d},{y}"),
    "names in a comment": (DAYS, "Source: us\n\n# site,day,v", lambda d, y, z: f"7,{d:%Y%m%d},{y}"),
    "unit names": (HOURS, "a,1.5,2.5,3.5,-\nYear,Month,Day,Hour,v", lambda d, y, z: f"{d:%Y,%m,%d,%H},{y}"),
}  # fmt: skip


@pytest.mark.parametrize(("index", "head", "row"), DATED.values(), ids=DATED)
def test_dated_exports(index, head, row):
    found = data(f"{head}\n{lines(row, index)}")
    assert_array_equal(found.y, Y)
    assert_array_equal(found.x, index)
    assert found.name == ("v" if head else "y")


def test_an_event_at_an_odd_time_does_not_put_the_date_order_in_doubt():
    found = data("t,v\n" + lines(lambda d, y, z: f"{d:%m/%d/%y %H:%M},{y}", HOURS) + "01/03/18 11:17,\n")
    assert_array_equal(found.x, HOURS)


@pytest.mark.parametrize("spell", ["{0}-{1:02}", "{0}/{2}", "FY{0}"])
def test_financial_years(spell):
    found = data("t,v\n" + lines(lambda d, y, z: f"{spell.format(d, (d + 1) % 100, d + 1)},{y}", range(1960, 1960 + N)))
    assert_array_equal(found.x, 1960 + np.arange(N))


def test_a_week_53_that_iso_lacks():
    found = data("year,week,v\n" + lines(lambda n, y, z: f"{2014 + n // 53},{n % 53 + 1},{y}"))
    assert_array_equal(found.x, pd.date_range("2013-12-29", periods=N, freq="7D"))


YEARS = 1960 + np.arange(N)
TWO_ROWS = "," + cells(d.year if d.month == 1 else "" for d in QUARTERS) + "\n" + ",Q1,Q2,Q3,Q4" * (N // 4)
ACROSS = {
    "years over quarters": (QUARTERS, TWO_ROWS, ","),
    "flags between": (YEARS, "name," + cells(f"Y{year},Y{year}F" for year in YEARS), ",A,"),
    "numbered names": (1 + np.arange(N), "id," + cells(f"d_{n + 1}" for n in range(N)), ","),
}  # fmt: skip


@pytest.mark.parametrize(("index", "head", "mark"), ACROSS.values(), ids=ACROSS)
def test_times_across(index, head, mark):
    found = data(f"{head}\nTea,{cells(OTHER, mark)}\nCoffee,{cells(Y, mark)}\n", y="Coffee")
    assert_array_equal(found.y, Y)
    assert_array_equal(found.x, index)


def test_numbered_channels_beside_a_label_stay_columns():
    head = "state," + cells(f"ch{n}" for n in range(30))
    assert_array_equal(data(f"{head}\n" + lines(lambda n, y, z: f"rest,{y}," + cells([z] * 29))).y, Y)


@pytest.mark.parametrize(
    ("head", "start", "step"),
    [
        ("v,w,t0 = -6.0e-03, tInc = 1.0e-05", -6e-3, 1e-5),
        ("Sampling Period,2 ms\nv,w", 0, 2e-3),
        ("# Sample rate: 2 kHz\nv,w", 0, 5e-4),
        ("# Sample rate (Hz) = 250\nv,w", 0, 4e-3),
        ("Sample rate,every hour\nv,w", 0, 1),
    ],
)
def test_the_step_among_the_settings(head, start, step):
    found = data(f"{head}\n" + lines(lambda n, y, z: f"{y},{z}"))
    assert_array_equal(found.y, Y)
    assert_allclose(found.x, start + step * np.arange(N), atol=1e-12)


def test_the_step_of_values_that_run_on_over_lines():
    y = np.round(np.sin(0.2 * np.arange(300)), 4)
    found = data("NPTS=  300, DT=  .0100 SEC\n" + "".join(cells(row, "  ") + "\n" for row in y.reshape(-1, 5)))
    assert_array_equal(found.y, y)
    assert_allclose(found.x, 0.01 * np.arange(300))


@pytest.mark.parametrize(
    ("row", "step"),
    [
        (lambda n, y, z: f"v:{y},w:{z}", 1),
        (lambda n, y, z: f"t={20 * n} v={y} w={z}", 20),
        (lambda n, y, z: f"v = {y} *C\nw = {z} hPa\n", 1),
        (lambda n, y, z: f"00:{n:02}:00.000 -> v: {y} C  w: {z}", 60),
        (lambda n, y, z: f"00:{n:02}:00.000 -> {y},{z}", 60),
        (lambda n, y, z: f"{2 * n}   ({y} {z} 0)", 2),
        (lambda n, y, z: f"{2 * n},{y},gain=2", 2),
        (lambda n, y, z: f"{(n + 230) % 256},{y}", 1),
    ],
)
def test_printed_readings(row, step):
    found = data(lines(row))
    assert_array_equal(found.y, Y)
    assert_array_equal(found.x, step * np.arange(N))


def test_a_second_table_is_left_out_with_a_warning():
    found = data("t,v\n" + lines(lambda n, y, z: f"{n},{y}") + "Run 2\n" + lines(lambda n, y, z: f"{n},{z}"))
    assert_array_equal(found.y, Y)
    assert [note.kind for note in found.notes if note.severity == "warning"] == ["rows-left-out"]


def test_a_counter_does_not_stand_in_for_values_that_were_not_understood():
    with pytest.raises(ForewaveError, match="only counts, and the values seem to be in column 2"):
        data("f\tgain\n" + lines(lambda n, y, z: f"{10 * n}\t({y}dB,{z}°)"))


@pytest.mark.parametrize(("encoding", "name"), [("cp1251", "Ток"), ("cp932", "温度"), ("gb18030", "销售额")])
def test_a_named_code_page(tmp_path, encoding, name):
    (path := tmp_path / "a.csv").write_text(f"t,{name}\n" + lines(lambda n, y, z: f"{n},{y}"), encoding)
    assert_array_equal(read(path).y, Y)
    assert read(path, encoding=encoding).name == name


def test_bzip2_at_any_level(tmp_path):
    (path := tmp_path / "a.bz2").write_bytes(bz2.compress(cells(Y, "\n").encode(), 1))
    assert_array_equal(read(path).y, Y)


@pytest.mark.parametrize(
    ("head", "row", "x"),
    [
        ("day,hour", lambda n: f"{1 + n // 24},{n % 24}", 1 + np.arange(N) / 24),
        ("Year,Period", lambda n: f"{2000 + n // 13},{1 + n % 13}", 2000 + np.arange(N) / 13),
        ("sec,nanosec", lambda n: f"{n // 10},{n % 10 * 10**8}", np.arange(N) / 10),
        ("Month,Day", lambda n: f"{DAYS[n]:%m,%d}", np.arange(N)),
        ("Month", lambda n: f"{1 + n % 12}", np.arange(N)),
        ("time", lambda n: f"00:00:{(n + 2) // 5:02}", 0.4 + np.arange(N) / 5),
    ],
)
def test_parts_of_a_time_that_make_no_date(head, row, x):
    found = data(f"{head},v\n" + lines(lambda n, y, z: f"{row(n)},{y}"))
    assert_array_equal(found.y, Y)
    assert_allclose(found.x, x)


@pytest.mark.parametrize(
    ("head", "leads", "width", "index"),
    [
        ("Site,Year," + cells(MONTHS[:12].strftime("%b")), [f"7,{2018 + n}" for n in range(5)], 12, MONTHS),
        ("Year," + cells(MONTHS[3:15].strftime("%b")), range(2018, 2023), 12, MONTHS.shift(3)),
        ("Year," + cells(range(1, 13)), range(2018, 2023), 12, MONTHS),
        ("Date," + cells(f"HE{n}" for n in range(1, 25)), DAYS[:2].date, 24, HOURS.shift(1)[:48]),
    ],
)
def test_calendars(head, leads, width, index):
    rows = (f"{lead},{cells(Y[width * n : width * (n + 1)])}" for n, lead in enumerate(leads))
    found = data(f"{head}\n" + "\n".join(rows))
    assert_array_equal(found.y, Y[: len(index)])
    assert_array_equal(found.x, index)


def test_a_calendar_of_days_has_no_30_february():
    found = data(f"Year,Month,{cells(range(1, 32))}\n" + "".join(f"2018,{m},{cells(Y[:31])}\n" for m in range(1, 5)))
    assert_array_equal(found.y, np.r_[Y[:31], Y[:28], Y[:31], Y[:30]])
    assert_array_equal(found.x, pd.date_range("2018-01-01", "2018-04-30"))


def test_names_and_dates_that_are_written_once():
    tea = lines(lambda d, y, z: f"{'Tea' * (d == MONTHS[0])},{d:%Y-%m},{z}", MONTHS)
    cocoa = lines(lambda d, y, z: f"{'Cocoa' * (d == MONTHS[0])},{d:%Y-%m},{y}", MONTHS)
    assert_array_equal(data(f"name,t,v\n{tea}{cocoa}", y="Cocoa").y, Y)
    assert_array_equal(
        data("t,name,v\n" + lines(lambda d, y, z: f"{d:%Y-%m},Tea,{z}\n,Cocoa,{y}", MONTHS), y="Cocoa").y, Y
    )
    hours = lines(lambda d, y, z: f"{'' if d.hour else d.date()},{d:%H:%M},{y}", HOURS)
    assert_array_equal(data(f"d,t,v\n{hours}").x, HOURS)


@pytest.mark.parametrize("order", [1, -1])
def test_the_autumn_hour_in_a_long_table(order):
    local = pd.date_range("2023-10-28", periods=N, freq="h", tz="CET").tz_localize(None)
    rows = lines(lambda d, y, z: f"{d},A,{z}\n{d},B,{y}", local).splitlines()[::order]
    assert_array_equal(data("t,zone,v\n" + "\n".join(rows), y="B").y, Y)


def test_an_early_newest_row_is_left_out():
    found = data("t,v\n" + lines(lambda d, y, z: f"{d.date()},{y}", MONTHS) + "2022-12-21,7.5\n")
    assert_array_equal(found.x, MONTHS)
    assert any("newest row" in note for note in found.notes)


@pytest.mark.parametrize("step", ["h", "D"])
def test_a_time_with_an_offset_is_found_on_a_zoned_axis(step):
    index = pd.date_range("2024-03-30", periods=N, freq=step, tz="Europe/Oslo")
    axis = data("t,v\n" + lines(lambda d, y, z: f"{d.isoformat()},{y}", index)).axis
    for moment in (index[40], index[40].tz_convert("UTC"), index[40].tz_convert("America/Lima")):
        assert axis.number(moment.isoformat()) == axis.numbers[40]
