"""The FIR model against NumPy's lstsq, and its handling of test data, gaps, local options and columns."""

import json

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

import forewave as fw
from forewave.data.table import Column, Table
from forewave.io.infer.pick import ReadOptions
from forewave.output import plain
from forewave.procedures.fir import Fir
from forewave.result import Extras
from signals import noise

TAPS = [3, -2, 0.5]


def system(count=200, level=0.0, seed=0, offset=0.0):
    u = offset + noise(count + 2, seed)
    return u[2:], np.convolve(u, TAPS, "valid") + level * noise(count, seed + 100)


def lstsq(u, y, taps):
    solution, _, rank, _ = np.linalg.lstsq(sliding_window_view(u, taps)[:, ::-1], y[taps - 1 :])
    return solution, rank


def table(**columns):
    return Table(tuple(Column(name, np.asarray(values, dtype=float)) for name, values in columns.items()))


def test_taps_start_at_lag_zero_and_come_from_the_valid_outputs():
    u, y = system()
    y[:2] = 1e6
    r = fw.fir(u, y, taps=3)
    assert_allclose(r.taps, TAPS, atol=1e-12)
    assert (r.rank, len(r.models[0].residuals), r.n) == (3, 198, 0)
    assert r.r2 == pytest.approx(1)
    assert_allclose(r.predict(u), y[2:], atol=1e-12)
    assert r.mae(u, y + 0.25) == pytest.approx(0.25)


@pytest.mark.parametrize(("count", "taps"), [(50, 1), (50, 2), (200, 7), (10, 8), (10, 10), (20_000, 30)])
def test_constant_input_shares_the_gain_among_the_taps(count, taps):
    r = fw.fir(np.ones(count), np.ones(count), taps=taps)
    assert_allclose(r.taps, 1 / taps, atol=1e-12)
    assert r.rank == 1 and "rank 1" in r.title
    assert any("rank 1" in note for note in r.notes) == (taps > 1)


@pytest.mark.parametrize(
    "u",
    [
        noise(300),
        np.sin(0.3 * np.arange(300)),
        np.arange(300.0),
        np.tile([1.0, 1, -1, -1, 0], 60),
        np.zeros(300),
        np.eye(300)[-3],
        1e6 + noise(300),
    ],
    ids=["noise", "sine", "ramp", "periodic", "zero", "late pulse", "offset"],
)
@pytest.mark.parametrize("taps", [1, 4, 25, 200])
def test_taps_and_rank_are_those_of_lstsq(u, taps):
    y = np.convolve(u, TAPS)[:300] + noise(300, 1)
    expected, rank = lstsq(u, y, taps)
    r = fw.fir(u, y, taps=taps)
    assert r.rank == rank
    assert_allclose(r.taps, expected, atol=1e-7 * np.abs(expected).max())


def test_sweep_scores_each_count_on_its_own_valid_test_outputs():
    (u, y), (v, w) = system(300, 0.3), system(150, 0.3, seed=1)
    r = fw.fir(u, y, taps=range(1, 41), test=(v, w))
    errors = [np.abs(np.convolve(v, lstsq(u, y, k)[0], "valid") - w[k - 1 :]).mean() for k in range(1, 41)]
    assert_allclose(r.selection.scores["Test MAE"], errors, rtol=1e-9)
    assert r.selection.chosen == (np.argmin(errors),) == (len(r.taps) - 1,)
    assert r.held_out.mae == pytest.approx(min(errors)) == r.mae(v, w)
    assert_allclose(r.predicted, r.predict(v))


def test_without_test_data_the_last_third_serves_and_a_click_repeats_the_score():
    u, y = system(300, 0.3)
    r = fw.fir(u, y)
    assert r.n == 100 and "last 100 points" in " ".join(r.notes)
    clicked = fw.fir(u, y, **r.selection.choices[9])
    assert_allclose(clicked.taps, lstsq(u[:200], y[:200], 10)[0])
    assert clicked.held_out.mae == pytest.approx(r.selection.scores["Test MAE"][9])
    for typed in clicked, fw.fir(u, y, taps=10):
        assert_allclose(typed.selection.scores["Test MAE"], r.selection.scores["Test MAE"])
        assert typed.selection.chosen == (9,)


def test_exact_data_takes_the_fewest_taps():
    assert len(fw.fir(*system(), taps="1:30").taps) == 3


@pytest.mark.parametrize(("gain", "scale"), [(1e170, 1e170), (1e-170, 1e-170), (1e-100, 1e100)])
def test_units(gain, scale):
    u, y = system(level=0.3)
    usual, scaled = fw.fir(u, y), fw.fir(gain * u, scale * y)
    assert_allclose(scaled.taps * (gain / scale), usual.taps)
    assert_allclose(scaled.upper / scale, usual.upper)
    assert_allclose(scaled.model.tap_errors * (gain / scale), usual.model.tap_errors)


def test_standard_errors_and_band_are_those_of_ordinary_least_squares():
    from statsmodels.api import OLS

    u, y = system(60, 0.5)
    rows = sliding_window_view(u, 4)[:, ::-1]
    peer, r = OLS(y[3:40], rows[:37]).fit(), fw.fir(u, y, taps=4, holdout=20)
    assert_allclose(r.model.tap_errors, peer.bse)
    assert_allclose(r.band.T, peer.get_prediction(rows[37:]).conf_int(obs=True))


STEPS = {
    "none": [],
    "mean": [fw.Detrend("mean")],
    "scaled trend": [fw.Detrend("linear", scale=True)],
    "differences": [fw.Difference([1, 4])],
    "log and trend": [fw.Log(), fw.Detrend("linear")],
    "section": [fw.Section(x_start=30, y_min=28)],
    "decimate": [fw.Decimate(3), fw.Detrend("mean")],
}


@pytest.mark.parametrize("steps", STEPS.values(), ids=STEPS)
def test_held_out_data_reaches_neither_the_taps_nor_the_prediction(steps):
    u, y = system(400, 0.1, offset=25)
    changed_u, changed_y = (np.append(values[:300], 2 * values[300:]) for values in (u, y))
    r = fw.fir(u, y, taps=3, holdout=100, steps=steps)
    assert_array_equal(fw.fir(changed_u, changed_y, taps=3, holdout=100, steps=steps).taps, r.taps)
    assert_array_equal(fw.fir(u, changed_y, taps=3, holdout=100, steps=steps).predicted, r.predicted)
    assert (r.lower < r.predicted).all() and r.predicted_x[-1] > 396
    assert np.isfinite(fw.fir(u, y, test=(u, y), steps=steps).held_out.mae)


@pytest.mark.parametrize("name", ["mean", "scaled trend", "differences", "section"])
def test_local_options_act_on_both_columns_and_are_undone(name):
    u, y = system(4000, offset=25)
    y += 0 if name == "section" else 1000
    r = fw.fir(u, y, taps=3, holdout=100, steps=STEPS[name])
    assert r.held_out.mae < 0.01


@pytest.mark.parametrize("name", ["mean", "differences"])
def test_local_options_are_undone_in_the_output_for_a_test_file(name):
    u, y = system(4000, offset=25)
    other_u, other_y = u[1000:] + 7, y[1000:] + 7 * sum(TAPS) + 1000
    r = fw.fir(u, y + 1000, test=(other_u, other_y), taps=3, steps=STEPS[name])
    assert_allclose(r.predicted, other_y[-r.n :], atol=0.02)
    assert_allclose(r.fitted[-100:], y[-100:] + 1000, atol=0.02)
    assert r.held_out.mae < 0.02 and (r.lower <= r.predicted).all() and (r.upper < r.predicted + 1).all()


@pytest.mark.parametrize("name", ["none", "mean", "scaled trend", "log and trend"])
def test_nothing_is_learnt_from_the_output_of_a_test(name):
    (u, y), (v, w) = system(400, 0.1, offset=25), system(200, 0.1, seed=1, offset=25)
    right, raised, unknown = (fw.fir(u, y, 3, test=(v, out), steps=STEPS[name]) for out in (w, w + 10, None))
    assert_allclose(raised.predicted, right.predicted)
    assert_allclose(unknown.predicted, right.predicted)
    assert raised.held_out.mae > 9 > 1 > right.held_out.mae and unknown.held_out is None


@pytest.mark.parametrize("seed", range(8))
def test_an_offset_is_fitted_where_there_is_one(seed):
    from statsmodels.api import OLS

    u, y = system(300, 0.3, seed, offset=2)
    r, rows = fw.fir(u, y + 20, taps=3, holdout=50), np.c_[np.ones(298), sliding_window_view(u, 3)[:, ::-1]]
    peer = OLS(y[2:250] + 20, rows[:248]).fit()
    assert_allclose([r.offset, *r.taps], peer.params)
    assert_allclose([r.offset_error, *r.model.tap_errors], peer.bse)
    assert_allclose(r.band.T, peer.get_prediction(rows[248:]).conf_int(obs=True))
    assert_allclose(r.predict(u), rows @ peer.params)
    assert r.mae(u, y + 20) < 0.3


@pytest.mark.parametrize("seed", range(8))
def test_too_few_taps_do_not_pass_for_an_offset(seed):
    u = 5 + noise(420, seed)
    y = np.convolve(u, 0.8 ** np.arange(21), "valid") + 0.3 * noise(400, seed + 100)
    assert_allclose(fw.fir(u[20:], y, taps=3).taps, lstsq(u[20:], y, 3)[0])


@pytest.mark.parametrize("seed", range(8))
def test_idle_taps_are_left_out_and_the_least_error_stays_in_the_table(seed):
    u = noise(1500, seed)
    r = fw.fir(u, np.convolve(u, np.linspace(1, 0.5, 10))[:1500] + 0.5 * noise(1500, seed + 100))
    least = r.selection.scores["Test MAE"].argmin() + 1
    assert len(r.taps) == 10 and f"is at {least} taps" in " ".join(r.notes)


def test_one_number_of_taps_with_a_trend_has_an_interval_column():
    r = fw.fir(*system(level=0.1), taps=3, detrend="linear")
    assert np.isnan(r.table(Extras(interval=True)).columns[-1].values).all()


def test_gaps_do_not_bend_the_taps():
    u, y = system()
    u[[0, 50, 180]], y[[70, 71, 149, 199]] = np.nan, np.nan
    r = fw.fir(u, y, taps=3, holdout=50)
    assert_allclose(r.taps, TAPS, atol=1e-10)
    assert r.mae(u, y) < 1e-10


def test_inputs_after_the_last_output_are_answered():
    u, y = system()
    r = Fir(taps=3).run_on(table(a=u, b=np.append(y[:180], np.full(20, np.nan))), ReadOptions())
    assert_allclose(r.predicted, y[180:], atol=1e-10)


@pytest.mark.parametrize(
    ("names", "u", "y"),
    [
        ("a b", None, None),
        ("x y", None, None),
        ("t a b", None, None),
        ("y u", None, None),
        ("b a", 2, 1),
        ("t b a", "a", None),
    ],
)
@pytest.mark.parametrize("ramp", [False, True])
def test_columns(names, u, y, ramp):
    source = np.arange(200.0) ** 1.5 if ramp else noise(200)
    values = {"t": np.arange(200) / 4} | dict.fromkeys("axu", source) | dict.fromkeys("by", 2 * source)
    r = Fir(u=u, taps=1).run_on(table(**{name: values[name] for name in names.split()}), ReadOptions(y=y))
    assert_allclose(r.taps, [2])
    assert r.x[1] == (0.25 if "t" in names else 1)


def test_two_rows_and_a_test_file(tmp_path):
    for name, seed in ("train.txt", 0), ("test.txt", 1):
        np.savetxt(tmp_path / name, system(seed=seed))
    train, test = (fw.load(tmp_path / name).table for name in ("train.txt", "test.txt"))
    r = Fir(taps="1:100").run_on(train, ReadOptions(), test)
    assert_allclose(r.taps, TAPS, atol=1e-10)
    assert r.held_out.count == 198


@pytest.mark.parametrize("options", [{"taps": 3}, {"taps": 3, "difference": [1]}, {}])
def test_results_save_like_any_other(options, tmp_path):
    r = fw.fir(*system(level=0.1), **options)
    data = json.loads(json.dumps(plain(r.as_data()), allow_nan=False))
    assert (data["taps"], data["rank"]) == (r.taps.tolist(), r.rank)
    assert len(r.table(Extras(input=True, interval=True, orders=True)).columns) == 6
    fw.write(r, tmp_path / "out.csv")
    assert_allclose(fw.read(tmp_path / "out.csv").y, r.y)


def test_bad_input_is_named():
    u, y = system(20)
    assert "reduced to 20" in fw.fir(u, y, taps=50).notes[0]
    assert "direction was ignored" in fw.fir(u, y, taps=2, direction="backward").notes[0]
    for call, words in [
        (lambda: fw.fir(u, y[1:], taps=2), "one output for each input"),
        (lambda: fw.fir(u, y, taps=0), "Taps must be"),
        (lambda: fw.fir(u, y, taps=5).predict(u[:4]), "5 taps need 5"),
        (lambda: fw.fir(u, y + 100, taps=2, steps=[fw.Log()]), "act on u too"),
        (lambda: Fir().run_on(table(y=y), ReadOptions()), "two columns"),
        (lambda: Fir().run_on(table(u=u, y=y), ReadOptions(), table(y=y)), "In the test data"),
    ]:
        with pytest.raises(fw.ForewaveError, match=words):
            call()


def test_a_short_test_record_does_not_choose_by_luck():
    for seed in range(5):
        result = fw.fir(*system(300, 0.3, seed), taps=range(1, 101), test=system(100, 0.3, seed + 50))
        assert result.held_out.count > 50
        assert "stop at 50" in " ".join(result.notes)


def test_a_test_record_replaces_the_hold_out():
    u, y = system(300, 0.3)
    result = fw.fir(u, y, taps=3, test=system(100, 0.3, 9), holdout=100)
    assert_array_equal(result.taps, fw.fir(u, y, taps=3).taps)


def test_a_shifted_test_output_changes_the_score_and_not_the_taps():
    rng = np.random.default_rng(0)
    u, other = rng.normal(size=(2, 400))
    y, actual = (np.convolve(each, [1, 2, 3, 2, 1])[:400] + 0.1 * rng.normal(size=400) for each in (u, other))
    plain, shifted = (fw.fir(u, y, test=(other, actual + shift)) for shift in (0, 100))
    np.testing.assert_array_equal(shifted.taps, plain.taps)
    assert shifted.held_out.mae == pytest.approx(100, abs=0.1)
