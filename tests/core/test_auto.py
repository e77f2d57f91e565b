"""Auto: what it finds, what it forecasts, and what it shows."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal
from threadpoolctl import threadpool_info, threadpool_limits

import forewave as fw
from forewave.ensemble.candidates import CANDIDATES
from forewave.models.outliers import SHIFT, adjusted, find_outliers
from forewave.procedures.auto import BACKTEST_ERROR
from forewave_app.cli import main
from signals import ar_process, noise, tones
from simulations import arma_process, tones_in_noise

T = np.arange(500.0)


def rmse(forecast, truth):
    return np.sqrt(np.mean((forecast - truth) ** 2))


def geometric_mean(ratios):
    return np.exp(np.mean(np.log(ratios)))


def sales(count=120, period=12, seed=0):
    """Growth, a season that grows with it, and noise; and the same without noise."""
    t = np.arange(count)
    clean = 100 * np.exp(0.008 * t + 0.2 * noise(period, 9)[t % period])
    return clean * np.exp(0.02 * noise(count, seed)), clean


def test_sinusoids_are_forecast_like_the_true_model_and_far_better_than_by_ar():
    cases = [tones_in_noise(seed, 400) for seed in range(12)]
    errors = np.array([rmse(fw.auto(case.y).predicted, case.clean) for case in cases])
    assert geometric_mean(errors / [rmse(case.oracle(), case.clean) for case in cases]) < 1.1
    assert geometric_mean(errors / [rmse(fw.predict(case.y).predicted, case.clean) for case in cases]) < 0.48


def test_arma_processes_are_forecast_like_the_true_model():
    cases = [arma_process(seed) for seed in range(15)]
    ratios = [rmse(fw.auto(case.y, n=10).predicted, case.future) / rmse(case.best, case.future) for case in cases]
    assert geometric_mean(ratios) < 1.05


CLEAN = {
    "damped tones": sum(np.exp(-w * T / 900) * np.sin(w * T + w) for w in (0.1, 0.35, 0.37, 2.9)),
    "close pair": np.sin(0.3 * T) + np.sin(0.305 * T + 1),
    "tone on a parabola": np.sin(0.3 * T) + (T / 200) ** 2,
    "chirp": np.sin(0.1 * T + 6e-4 * T**2),
    "square": (T % 40 < 20) * 1.0,
    "saw": T % 37,
    "line": 3 - 2 * T,
    "growth": 1.02**T,
}


@pytest.mark.parametrize("name", CLEAN)
def test_clean_signals_continue_to_rounding(name):
    y = CLEAN[name]
    result = fw.auto(y[:400])
    assert_allclose(result.predicted, y[400:], rtol=0, atol=1e-9 * np.ptp(y))
    assert np.ptp(result.band, axis=0).max() < 1e-6 * np.ptp(y)


NOISY = {
    "coloured noise": (tones(500, 0), 0.05 * ar_process((0.8,), 500), 0.06),
    "harmonics": (signal.sawtooth(T / 5.3, 0.5), 0.05 * noise(500), 0.025),
    "a settling level": (tones(500, 0) + 5 * np.exp(-T / 150), 0.1 * noise(500), 0.04),
    "a trend": (tones(500, 0) + T / 100, 0.1 * noise(500), 0.04),
    "outliers": (tones(500, 0), 0.1 * noise(500) + 8 * np.isin(T, [17, 150, 290, 397]), 0.04),
    "an outlier at the end": (tones(500, 0), 0.1 * noise(500) - 8 * (T == 399), 0.04),
    "a level shift": (tones(500, 0) + 3 * (T > 330), 0.1 * noise(500), 0.04),
}


@pytest.mark.parametrize("name", NOISY)
def test_impure_signals(name):
    clean, disturbance, most = NOISY[name]
    assert rmse(fw.auto((clean + disturbance)[:400]).predicted, clean[400:]) < most


def test_a_drifting_level_is_followed():
    level = 0.05 * noise(400).cumsum()
    assert rmse(fw.auto(tones(400, 0) + level).predicted, tones(500, 0)[400:] + level[-1]) < 0.15


def test_a_short_record_of_sinusoids():
    errors = [rmse(fw.auto(tones(40, 0.05, seed)).predicted, tones(50, 0)[40:]) for seed in range(4)]
    assert max(errors) < 0.1


def test_crowded_sinusoids():
    clean = sum(np.sin(w * T + 210 * w * w) for w in 0.3 + 0.033 * np.arange(5))  # 1.3 Fourier bins apart
    assert rmse(fw.auto(clean[:240] + 0.01 * noise(240)).predicted, clean[240:300]) < 0.1


def test_an_exponential_is_named():
    result = fw.auto(1 + 5 * np.exp(-T / 200) + 0.01 * noise(500))
    assert result.title == "Exponential decay, time constant 200"


def test_outliers_and_shifts_are_located_and_named():
    y = tones(400) + 6 * (T[:400] == 90) + 3 * (T[:400] >= 250)
    found = find_outliers(y)
    assert [outlier[:2] for outlier in found] == [(90, 1), (250, SHIFT)]
    assert_allclose(adjusted(y, found), tones(400) + 3, atol=0.3)
    for direction in "forward", "backward":
        notes = {note.kind: note for note in fw.auto(y, direction=direction).notes}
        assert "at x = 90." in notes["outliers"]
        assert "at x = 250." in notes["level-shifts"]


def test_noise_has_no_outliers_and_regular_pulses_are_kept():
    assert not any(find_outliers(ar_process(seed=seed)) for seed in range(20))
    pulses = 5.0 * (T % 50 == 7)
    assert rmse(fw.auto(pulses[:400] + 0.1 * noise(400)).predicted, pulses[400:]) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_white_noise_gives_the_mean_and_a_walk_its_last_value(seed):
    white, walk = 5 + noise(400, seed), noise(400, seed).cumsum()
    assert_allclose(fw.auto(white).predicted, white.mean(), atol=0.05)
    assert_allclose(fw.auto(walk, n=25).predicted, walk[-1], atol=1.5)  # the walk itself strays by 5


@pytest.mark.parametrize("period", [4, 12, 17])
def test_the_period_is_found(period):
    y, clean = sales(138, period)
    result = fw.auto(y[:120], n=18)
    assert result.period == period
    assert_allclose(result.predicted, clean[120:], rtol=0.08)


def test_a_given_period_is_used_or_declined_with_a_note():
    y = sales()[0]
    assert fw.auto(y, period=6).period == 6
    assert "profile" not in fw.auto(y, period=1).selection.members
    assert "The period was not used" in fw.auto(y, period=200).notes[0]


def test_swings_that_grow_with_the_level_take_the_log():
    y, clean = sales(360)
    result = fw.auto(y[:300], n=60)
    assert result.title.endswith("on a log scale")
    assert_allclose(result.predicted, clean[300:], rtol=0.05)


def test_few_points_give_a_sober_forecast_or_a_message():
    for count in (1, 2):
        with pytest.raises(fw.ForewaveError, match="point"):
            fw.auto(noise(count))
    for count in range(3, 21):
        result = fw.auto(4 + 0.5 * noise(count, count))
        assert_allclose(result.predicted, 4, atol=1.5)
        assert np.isfinite(result.band).all()


@pytest.mark.parametrize("value", [7, 0.1, 0])
def test_a_constant(value):
    result = fw.auto(np.full(200, value))
    assert_array_equal(result.predicted, value)
    assert (result.title, result.r2) == ("A constant", None)


@pytest.mark.parametrize("y", [ar_process(), tones(200) + 5 * (T[:200] == 99), sales(60)[0]])
def test_units_do_not_matter(y):
    plain = fw.auto(y)
    for scale in (1e-170, 1e170):
        scaled = fw.auto(scale * y)
        assert_allclose(scaled.predicted / scale, plain.predicted, atol=1e-5 * y.std())
        assert_allclose(scaled.band / scale, plain.band, atol=1e-5 * y.std())


def test_an_offset_and_a_gap():
    y = 1e9 + tones(250, 0)
    y[40:43] = np.nan
    assert_allclose(fw.auto(y[:200]).predicted, y[200:], rtol=0, atol=1e-4)


def test_a_candidate_that_explodes_is_never_chosen():
    y = np.append(0.1 * noise(180), 1.3 ** T[:20])
    result = fw.auto(y, n=5000)
    assert (np.abs(result.forecasts) < y.max() * np.arange(2, 5002)).all()  # a straight line at most


def test_backward_is_forward_on_the_reversed_series():
    y = tones(300)
    result = fw.auto(y, direction="backward", n=20)
    assert_array_equal(result.predicted_x, np.arange(-20, 0))
    assert_allclose(result.predicted[::-1], fw.auto(y[::-1], n=20).predicted)


@pytest.mark.parametrize("options", [{"holdout": 50}, {"x_end": 249}])
def test_held_out_data_changes_nothing(options):
    y = tones(300, 0.5)
    results = [fw.auto(np.append(y[:250], tail), n=50, **options) for tail in (y[250:], 1e6 * noise(50))]
    assert_array_equal(results[0].y, results[1].y)
    assert_array_equal(results[0].band, results[1].band)
    assert_array_equal(results[0].selection.weights, results[1].selection.weights)


def test_the_sentence_and_the_components():
    clean = sum(size * np.cos(2 * np.pi * f * T) for size, f in ((1, 0.05), (0.7, 0.11), (0.5, 0.123)))
    result = fw.auto(clean + 0.1 * clean.std() * noise(500))
    assert result.title == "3 sinusoids, periods 20.0, 9.09 and 8.13"
    assert_allclose([part.frequency for part in result.components], [0.05, 0.11, 0.123], atol=1e-4)
    assert_allclose([part.amplitude for part in result.components], [1, 0.7, 0.5], atol=0.02)
    assert_allclose([part.phase for part in result.components], 0, atol=0.1)


def test_any_member_can_be_used_alone():
    y = sales()[0]
    blend = fw.auto(y, n=12)
    for member, model in list(zip(blend.selection.members, blend.models, strict=False))[:3]:
        alone = fw.auto(y, n=12, member=member)
        assert_allclose(alone.predicted, model.predicted)
        assert alone.selection.members == blend.selection.members
        assert (alone.lower < alone.predicted).all()
    with pytest.raises(fw.ForewaveError, match="does not suit this data"):
        fw.auto(y, member="rate")
    assert len({candidate.name for candidate in CANDIDATES}) == len(CANDIDATES)


def test_complex_data_is_forecast_by_the_members_that_can():
    clean = np.exp((0.3j - 0.002) * T) + 0.5 * np.exp(-1.1j * T)
    y = clean + 0.02 * (noise(500, 1) + 1j * noise(500, 2))
    result = fw.auto(y[:400])
    assert np.abs(result.predicted - clean[400:]).max() < 0.05
    assert_allclose(fw.backtest(fw.predict(y, order=20, n=3)).error, 0.02 * np.sqrt(2), rtol=0.35)
    for part in np.real, np.imag:
        assert np.mean((part(result.lower) < part(y[400:])) & (part(y[400:]) < part(result.upper))) > 0.88


def test_another_record_gives_the_level_amplitudes_and_phases():
    first = fw.auto(np.sin(0.3 * T) + 0.01 * noise(500))
    other = 5 + 3 * np.cos(0.3 * T[:150] + 1)
    assert_allclose(pickle.loads(pickle.dumps(first)).apply(other[:100], n=50).predicted, other[100:], atol=0.01)


def test_the_table_of_candidates():
    result = fw.auto(sales()[0], n=12)
    table = result.selection
    for kind in ("Last value", "Mean", "Last cycle", "Theta", "Damped", "Long AR", "Analogues", "ARMA", "profile"):
        assert any(kind in label for label in table.labels), kind
    assert table.scores[BACKTEST_ERROR][table.labels.index("Last value")] == 1
    assert table.weights.sum() == pytest.approx(1)
    assert (np.diff(table.weights) <= 0).all()
    assert [table.labels[index] for index in table.chosen] == [model.label for model in result.models]
    assert_allclose(result.predicted, sum(model.weight * model.predicted for model in result.models))


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_carried_settings_give_the_candidates_forecast(direction):
    procedures = set()
    for y in ar_process(), sales(96)[0]:
        table = fw.auto(y, n=12, direction=direction).selection
        for member, choice in zip(table.members, table.choices, strict=True):
            if options := dict(choice):
                procedures.add(procedure := options.pop("procedure"))
                alone = fw.auto(y, n=12, direction=direction, member=member)
                assert_allclose(getattr(fw, procedure)(y, n=12, **options).predicted, alone.predicted, rtol=1e-7)
    assert procedures == {"predict", "arma"}


@pytest.mark.parametrize("turn", [1, -1])
def test_the_back_test_of_settings_made_by_hand(turn):
    y = ar_process()
    tested = fw.backtest(fw.predict(y[::turn], algorithm="data-fwd" if turn > 0 else "data-bwd", order=2, n=3))
    misses, naive = [], []
    for origin in np.rint(np.linspace(200, 300, 17)[:-1]).astype(int):
        lags = np.column_stack([np.ones(origin - 2), y[1 : origin - 1], y[: origin - 2]])
        weights, path = np.linalg.lstsq(lags, y[2:origin])[0], list(y[:origin])
        for _ in range(3):
            path.append(weights @ [1, path[-1], path[-2]])
        misses.append(y[origin : origin + 3] - path[origin:])
        naive.append(y[origin : origin + 3] - y[origin - 1])
    assert_allclose(tested.error, np.sqrt(np.mean(np.square(misses), axis=0)))
    assert_allclose(tested.naive, np.sqrt(np.mean(np.square(naive), axis=0)))
    assert tested.ratio == pytest.approx(np.linalg.norm(misses) / np.linalg.norm(naive))


def test_the_back_test_of_auto_itself():
    tested = fw.backtest(fw.auto(tones(200), n=10))
    assert_allclose(tested.error, 0.1, atol=0.1)
    assert tested.ratio < 0.2


def test_the_command(tmp_path, capsys):
    y, path = tones(200), tmp_path / "tones.csv"
    path.write_text("t,y\n" + "".join(f"{t},{value!r}\n" for t, value in enumerate(y.tolist())))
    assert main(["auto", str(path), "--n", "9", "--direction", "backward", "--level", "80", "--json"]) == 0
    got, expected = json.loads(capsys.readouterr().out), fw.auto(y, n=9, direction="backward", level=80)
    for name in ("predicted_x", "predicted", "lower", "upper"):
        assert_allclose(got[name], getattr(expected, name))
    assert main(["auto", str(path), "--period", "0"]) == 2
    assert "period" in capsys.readouterr().err.lower()


def test_the_callers_blas_threads_are_restored():
    with threadpool_limits(2, "blas"):
        before = [library["num_threads"] for library in threadpool_info()]
        fw.auto(np.sin(np.arange(60.0)))
        assert [library["num_threads"] for library in threadpool_info()] == before
