"""Time axes, gaps, and data that is in memory already."""

import numpy as np
import pandas as pd
import pytest

from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.infer.dataset import series_from
from forewave.io.infer.memory import as_series
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import parse_text

T = np.arange(100.0)
S = np.sin(0.3 * T)


def on(x, y=None, **options):
    y = np.sin(0.3 * np.arange(len(x)) + 1) if y is None else y
    return series_from(Table((Column("a", np.array(x)), Column("b", np.array(y)))), ReadOptions(**options))


def written(stamps, **options):
    pick = ReadOptions(**options)
    return series_from(parse_text("".join(f"{stamp};{np.sin(at)}\n" for at, stamp in enumerate(stamps)), pick), pick)


def dates(index):
    return index.to_numpy().astype("datetime64[us]")


@pytest.mark.parametrize("mark", [np.nan, -99.99, -9999, 9999.9, float(np.float32(-99.99)), 9.9e37, None])
def test_marks_and_absent_rows_are_gaps(mark):
    missing = (T >= 40) & (T <= 42)
    found = on(T[~missing], S[~missing]) if mark is None else on(T, np.where(missing, mark, S))
    np.testing.assert_array_equal(found.x, T)
    np.testing.assert_array_equal(found.y, np.where(missing, np.nan, S))


def test_marks_among_the_data_are_values():
    for y in (np.r_[95 * S[1:], -99], np.r_[500 + 480 * S[1:], 999], np.where(S > 0, 99.0, 0)):
        np.testing.assert_array_equal(on(T, y).y, y)
    assert on(T, np.r_[S[1:], -9999], keep_marks=True).y[-1] == -9999


def test_gaps_at_the_ends_are_left_out():
    found = on(T, np.r_[np.nan, S[1:98], -999, np.nan])
    assert (found.x[0], found.x[-1], found.axis.beyond(1).x[0]) == (1, 97, 98)


@pytest.mark.parametrize(
    ("x", "step"),
    [
        (np.round(T / 3, 1), 1 / 3),
        (np.round(T / 256, 3), 1 / 256),
        (np.round(np.delete(T, [40, 41]) / 12 + 1958, 2), 1 / 12),
        ((T * 2e-8 - 6e-6).astype(np.float32).astype(float), 2e-8),
        ([float(f"{x:.4g}") for x in 95 + T / 3], 1 / 3),
        (1.7e9 + T / 1000, 1e-3),
        (T * 1e-170, 1e-170),
        (T * 1e170, 1e170),
    ],
)
def test_rounded_x_is_even(x, step):
    found = on(x)
    assert len(found) == 100
    assert found.axis.step == pytest.approx(step, rel=3e-3, abs=0)
    assert (found.x[0], found.x[-1]) == (x[0], x[-1])


CALENDARS = {"ME": 12, "MS": 12, "BME": 12, "BMS": 12, "QE": 4, "QS": 4, "YS": None, "YE": None, "B": 5, "D": 7}


@pytest.mark.parametrize(("freq", "season"), [*CALENDARS.items(), ("W", 52), ("6min", 240), ("125ms", None)])
@pytest.mark.parametrize("order", [1, -1])
def test_the_calendar_goes_on_as_in_pandas(freq, season, order):
    whole = dates(pd.date_range("2021-03-01", periods=60, freq=freq))
    found = on(whole[15:45][::order], S[:30][::order])
    np.testing.assert_array_equal(found.axis.extended(15, 15).x, whole)
    np.testing.assert_array_equal(found.y, S[:30])
    assert found.axis.sampling.season == season


def test_an_absent_month_is_a_gap():
    whole = dates(pd.date_range(end="2024-01-31", periods=24, freq="ME"))
    found = on(np.delete(whole, [3, 4]))
    np.testing.assert_array_equal(found.x, whole)
    assert np.flatnonzero(np.isnan(found.y)).tolist() == [3, 4]
    assert found.axis.beyond(2).x.astype("datetime64[D]").astype(str).tolist() == ["2024-02-29", "2024-03-31"]


def test_a_holiday_is_no_gap():
    found = on(np.delete(dates(pd.bdate_range(end="2024-02-05", periods=30)), 14))
    assert len(found) == 29 and not np.isnan(found.y).any()
    assert found.axis.beyond(1).text(0) == "2024-02-06"


@pytest.mark.parametrize(
    ("pattern", "freq"),
    [
        ("%d/%m/%Y", "MS"),
        ("%m/%d/%Y", "MS"),
        ("%d/%m/%y", "D"),
        ("%y/%m/%d", "D"),
        ("%d.%m.%Y %H:%M", "6h"),
        ("%d.%m.%Y;%H:%M:%S", "6h"),
        ("%m/%d/%Y %I:%M %p", "6h"),
        ("%Y-%m-%dT%H:%M:%S.%f+02:00", "125ms"),
        ("%Y-%m-%dT%H:%MZ", "h"),
        ("%a, %d %b %Y", "D"),
        ("%B %d, %Y", "D"),
        ("%b-%y", "MS"),
        ("%Y-%m", "MS"),
        ("%YM%m", "MS"),
        ("%G-W%V", "W-MON"),
        ("%Y%m%d", "D"),
        ("%Y%m", "MS"),
        ("%Y;%m", "MS"),
        ("%Y;%b", "MS"),
        ("%Y-%m-%d;%H:%M", "6h"),
        ("%Y;%m;%d;%H", "6h"),
    ],
)
def test_dates_as_text(pattern, freq):
    index = pd.date_range("2023-12-25", periods=40, freq=freq)
    np.testing.assert_array_equal(written(index.strftime(pattern)).x, dates(index))


def test_months_in_other_languages():
    for names in (["Feb 24", "Mär 24", "Apr 24"], ["1 févr. 2024", "1 mars 2024", "1 avril 2024"]):
        assert written(names).axis.beyond(1).text(0) == "2024-05-01"


def test_quarters_centuries_midnight_and_summer_time():
    assert written(["2023Q3", "2023Q4", "2024Q1"]).axis.beyond(1).text(0) == "2024-04-01"
    index = pd.date_range("1948-01-01", periods=840, freq="MS")
    np.testing.assert_array_equal(written(index.strftime("%m/%d/%y")).x, dates(index))
    assert written(["23:59:58", "23:59:59", "00:00:00"]).x.tolist() == [86398, 86399, 86400]
    index = pd.date_range("2023-10-28", periods=60, freq="h", tz="Europe/Berlin")
    for found in (written(index.astype(str)), as_series(pd.Series(S[:60], index))):
        np.testing.assert_array_equal(found.x, dates(index.tz_convert(None)))


@pytest.mark.parametrize(
    ("x", "fault"),
    [
        ([0, 1, 2.5, 3.1, 4.7, 5.2], "row 3 .* 2.5"),
        (np.r_[T[:50], T[49:]], "row 51 .* repeats x = 49"),
        (np.r_[T[:50], T[:50]], "row 51 .* turns back"),
        (np.r_[T[:50], T[50:] + 1e6], "row 51"),
        (T + np.random.default_rng(0).uniform(-0.2, 0.2, 100), "row "),
    ],
)
def test_uneven_x_names_the_first_bad_row(x, fault):
    with pytest.raises(ForewaveError, match=f"{fault}.* resample") as caught:
        on(x)
    assert caught.value.option == "resample"


@pytest.mark.parametrize("scale", [1, 1e-170, 1e170])
def test_resampling(scale):
    x = T + np.random.default_rng(0).uniform(-0.4, 0.4, 100)
    found = on(x * scale, np.sin(0.3 * x) * scale, resample=True)
    np.testing.assert_allclose(found.x / scale, np.linspace(x[0], x[-1], 100))
    np.testing.assert_allclose(found.y / scale, np.sin(0.3 * found.x / scale), atol=1e-3)


def test_a_typed_start_and_step():
    assert on(T[:3], x_first=5, x_step="0.5").x.tolist() == [5, 5.5, 6]
    backward = on(T[:3], [1.0, 5, 2], x_first=10, x_step=-1)
    assert (backward.x.tolist(), backward.y.tolist()) == ([8, 9, 10], [2, 5, 1])
    for first, step, last in (
        ("2024-01-31", "1 month", "2024-03-31"),
        ("2024-02-02", "working day", "2024-02-06"),
        ("2024-01-31", "6 min", "2024-01-31T00:12:00"),
        ("2024-01-31", 7, "2024-02-14"),
    ):
        assert on(T[:3], x_first=first, x_step=step).axis.text(2) == last
    for step in (0, "0 days", "soon", 1e308):
        with pytest.raises(ForewaveError) as caught:
            on(T, x_step=step)
        assert caught.value.option == "x_step"


def test_arrays_are_copied_and_their_holes_are_gaps():
    for data in ([1, None, 3], np.ma.array([1, np.inf, 3], mask=[0, 1, 0]), pd.Series([1, pd.NA, 3], dtype="Int64")):
        found = as_series(data)
        np.testing.assert_array_equal([found.x, found.y], [[0, 1, 2], [1, np.nan, 3]])
    assert not np.shares_memory(as_series(S).y, S)


def test_a_pandas_index_is_the_axis():
    found = as_series(pd.Series(S[:8], pd.period_range("2022Q1", periods=8, freq="Q"), name="sales"))
    assert (found.name, found.axis.beyond(1).text(0)) == ("sales", "2024-01-01")
    assert as_series(pd.Series(S, 10 + T / 2)).axis.beyond(1).x[0] == 60
    assert as_series(pd.Series(S[:3], list("abc"))).x.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([1, np.inf], "infinite at index 1"),
        (["1", "2"], "text"),
        ([1, None, "a"], "text"),
        ("tides.csv", "forewave.read"),
        (np.ones((3, 2)), "shape"),
        ([[1], [1, 2]], "different lengths"),
        ([], "empty"),
        ([None, np.nan], "missing"),
        (5, "not one int"),
    ],
)
def test_bad_arrays_get_a_message(data, message):
    with pytest.raises(ForewaveError, match=message):
        as_series(data)
