"""What users take away: frames, contents, summaries, scores, and a fitted model on another record."""

import doctest
import inspect
import json
import pickle
import pkgutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from statsmodels.tsa.ar_model import AutoReg

import forewave as fw
from forewave.output import plain
from forewave.procedures import PROCEDURES
from forewave.transforms.catalog import STEPS
from signals import ar_process, noise, tones

FORECASTS = [fw.predict, fw.arma, fw.auto]
FUNCTIONS = [name for name in fw.__all__ if inspect.isfunction(getattr(fw, name))]


@pytest.mark.parametrize(
    "options", [{}, {"steps": ["log", "detrend:linear", "difference:1"]}, {"direction": "backward"}]
)
@pytest.mark.parametrize("procedure", FORECASTS)
def test_extended_keeps_the_samples_and_a_pickled_result_applies_as_it_was_fitted(procedure, options):
    y = 20 + tones(200)
    result = pickle.loads(pickle.dumps(procedure(y, n=10, **options)))
    parts = [result.predicted, y] if result.backward else [y, result.predicted]
    assert_array_equal(result.extended.y, np.concatenate(parts))
    assert_allclose(result.apply(y).predicted, result.predicted, atol=0.02 if procedure is fw.auto else 1e-12)
    assert result.selection.labels
    assert json.dumps(plain(result.as_data()), allow_nan=False)


def test_apply_runs_the_same_recursion_on_the_new_values():
    result, other = fw.predict(ar_process(), order=2, x_end=250, holdout=10), ar_process(seed=1)
    (a1, a2), c = result.models[0].ar, result.models[0].constant
    applied = result.apply(other, n=1)
    assert_allclose(applied.predicted, [c + a1 * other[-1] + a2 * other[-2]])
    assert applied.models[0].sigma == result.models[0].sigma
    with pytest.raises(fw.ForewaveError, match="Order 20 needs 21 points"):
        fw.predict(other, order=20).apply(other[:10])


@pytest.mark.parametrize("index", [np.arange(300) / 4 + 7, pd.date_range("2001-01-31", periods=300, freq="ME")])
def test_an_applied_trend_is_the_same_function_of_x(index):
    line = pd.Series(3 + 0.5 * np.arange(300), index)
    result = fw.predict(line.iloc[:100] + 1e-3 * noise(100), order=1, detrend="linear")
    assert_allclose(result.apply(line.iloc[200:290], n=10).predicted, line.iloc[290:], atol=0.01)


@pytest.mark.parametrize(
    ("trend", "curve", "terms"),
    [
        ("cubic", lambda x: 1 + 2 * (x - 2) - 3 * (x - 2) ** 2 + 0.5 * (x - 2) ** 3, [1, 2, -3, 0.5]),
        ("logarithmic", lambda x: 4 - 2 * np.log(x), [4, -2]),
        ("exponential", lambda x: 5 + 3 * np.exp(-0.4 * (x - 2)), [5, 3, -0.4]),
        ("power", lambda x: 1 + 2 * x**1.5, [1, 2, 1.5]),
        ("hyperbolic", lambda x: 7 + 6 / x, [7, 6]),
    ],
)
def test_a_trend_shows_its_terms_in_the_datas_units(trend, curve, terms):
    x = 2 + np.arange(100) / 10
    result = fw.predict(pd.Series(curve(x), x), detrend=trend, n=2)
    equation, found = result.prepared.inverses[0].terms()
    assert_allclose([term.value for term in found], terms, rtol=1e-5)
    assert equation in result.summary()


def test_the_frame_keeps_the_time_zone_and_has_nan_where_a_column_does_not_apply():
    y = pd.Series(tones(200), pd.date_range("2024-03-25", periods=200, freq="h", tz="Europe/Berlin"))
    result = fw.predict(y, holdout=10, n=20)
    frame = result.to_frame()
    assert list(frame) == ["actual", "fit", "forecast", "lower", "upper"]
    assert frame.index[:200].equals(y.index) and str(frame.index.tz) == "Europe/Berlin"
    assert frame.count().tolist() == [200, 190, 20, 20, 20]
    assert_array_equal(frame.actual[:200], y)


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("stream", ["x", "y"], 110),
        ("extended", ["x", "y"], 110),
        ("forecast", ["x", "forecast", "lower", "upper"], 10),
        ("table", ["x", "actual", "fit", "forecast", "lower", "upper"], 110),
    ],
)
def test_each_content_is_saved(tmp_path, content, columns, rows):
    result = fw.predict(y := tones(100), n=10)
    fw.write(result, tmp_path / "out.csv", content=content)
    saved = pd.read_csv(tmp_path / "out.csv", float_precision="round_trip")
    assert (list(saved), len(saved)) == (columns, rows)
    assert np.array_equal(saved.iloc[:100, 1], y) == (content in ("extended", "table"))
    assert_array_equal(saved.get("forecast", saved.iloc[:, 1])[-10:], result.predicted)


def test_t_and_p_match_statsmodels_and_names_stay_text():
    y = pd.Series(ar_process(), name="<b>flow</b>")
    result, theirs = fw.predict(y, order=3), AutoReg(y.to_numpy(), 3).fit(use_t=True)
    coefficients = result.models[0].coefficients()
    assert_allclose([each.t for each in coefficients], theirs.tvalues)
    assert_allclose([each.p for each in coefficients], theirs.pvalues, rtol=1e-6)
    assert "<b>flow</b>" in result.summary() and "<b>" not in result._repr_html_()


def test_an_interval_at_another_level_is_that_of_a_fit_at_that_level():
    assert_allclose(fw.arma(ar_process()).interval(80), fw.arma(ar_process(), level=80).band)
    with pytest.raises(fw.ForewaveError, match=r"not 0\.8"):
        fw.arma(ar_process()).interval(0.8)


def test_the_hold_out_scores_follow_their_definitions():
    y = 50 + 5 * np.tile(noise(12), 10) + noise(120, 1)
    result = fw.predict(pd.Series(y, pd.date_range("2010-01-01", periods=120, freq="MS")), order=12, holdout=24, n=24)
    held, errors = result.held_out, result.predicted - y[96:]
    assert_allclose([held.bias, held.mape], [errors.mean(), 100 * np.mean(np.abs(errors) / y[96:])])
    assert_allclose(held.mase, np.abs(errors).mean() / np.abs(y[12:96] - y[:84]).mean())
    assert_allclose(held.coverage, 100 * np.mean((result.lower <= y[96:]) & (y[96:] <= result.upper)))


@pytest.mark.parametrize("seed", range(5))
def test_armas_first_fitted_values_stay_with_a_drifting_series(seed):
    y = 1000 + 8 * np.arange(72) + 150 * np.sin(np.arange(72) * np.pi / 6) + 450 * (noise(72, seed) > 1)
    for order in (1, 1), (2, 2), (3, 3):
        assert np.abs(fw.arma(y, order=order).fitted - y).max() < np.ptp(y)


def test_a_typed_floor_holds_and_none_lifts_the_automatic_one():
    y = np.maximum(0, np.sin(np.arange(200) * np.pi / 12) * (5 + noise(200)))
    assert fw.predict(y).lower.min() == 0 > fw.predict(y, floor=None).lower.min()
    assert fw.predict(y, order=30).lower.min() < 0
    assert fw.predict(y, order=30, floor=1).predicted.min() == 1


@pytest.mark.parametrize("floor", [True, False])
def test_a_truth_value_is_not_taken_for_a_floor(floor):
    with pytest.raises(fw.ForewaveError, match="auto, none or a number"):
        fw.predict(tones(100), floor=floor)


def test_a_blend_applied_to_a_short_record_leaves_out_the_models_that_need_more():
    y = fw.sample("sunspots").y
    result = fw.auto(y, n=11)
    applied = result.apply(y[-30:])
    assert 0 < len(applied.models) < len(result.models) and "left-out" in [note.kind for note in applied.notes]
    assert sum(member.weight for member in applied.models) == pytest.approx(1)
    assert np.abs(applied.predicted - result.predicted).mean() < y.std() / 2
    with pytest.raises(fw.ForewaveError, match="Order 40 needs 41"):
        fw.predict(y, order=[10, 40]).apply(y[-30:])


def test_sinusoids_are_not_applied_to_a_record_too_short_to_resolve_them():
    t = np.arange(2000)
    y = sum(np.cos(2 * np.pi * t * (0.1 + k / 400) + k * k) for k in range(5)) + 0.05 * noise(2000)
    result = fw.auto(y, n=20)
    assert_allclose(result.apply(y[-600:]).predicted, result.predicted, atol=0.1)
    with pytest.raises(fw.ForewaveError, match="too few to tell"):
        result.blend.models[0].adapted(fw.predict(y[-40:], order=1).prepared.history)


def test_autos_ar_members_give_their_equation():
    member = next(member for member in fw.auto(fw.sample("sunspots"), n=11).models if member.label == "Long AR")
    assert len(member.ar) == member.order == len(member.roots) > 20
    assert_allclose([c.value for c in member.coefficients()], [member.constant, *member.ar])


@pytest.mark.parametrize("procedure", FORECASTS)
def test_apply_refuses_what_the_model_was_not_fitted_for(procedure):
    result = procedure(y := tones(100))
    with pytest.raises(fw.ForewaveError, match="fitted to real data"):
        result.apply(1j * y)
    with pytest.raises(fw.ForewaveError, match="without regressors"):
        result.apply(y, regressors=np.arange(200))


def test_a_trend_on_dates_says_how_it_places_a_record_without_them():
    dated = pd.Series(tones(100), pd.date_range("2020", periods=100))
    assert "trend" in [note.kind for note in fw.predict(dated, detrend="linear").apply(dated.to_numpy()).notes]


def test_write_takes_whatever_read_and_to_frame_give(tmp_path):
    frame = pd.DataFrame({"t": np.arange(9.0), "a": [*noise(6), *[np.nan] * 3], "u": np.arange(9.0) ** 2})
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    for data in (fw.read(path, y="a", regressors="u"), frame.set_index("t")):
        fw.write(data, tmp_path / "copy.csv")
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "copy.csv"), frame, check_dtype=False)
    fw.write(frame["u"].to_numpy(), path)
    assert_array_equal(fw.read(path).y, frame["u"])


@pytest.mark.parametrize("keyword", PROCEDURES)
def test_each_function_has_the_keywords_and_defaults_of_its_options(keyword):
    kind, parameters = PROCEDURES[keyword], inspect.signature(getattr(fw, keyword)).parameters
    assert not kind.options().keys() - parameters.keys() - set(kind.omits) - kind().unused().keys()
    for name in parameters.keys() & kind.options().keys():
        assert parameters[name].default in (kind.options()[name].default, None, inspect.Parameter.empty)


@pytest.mark.parametrize("name", [*FUNCTIONS, *(step.__name__ for step in STEPS.values())])
def test_each_public_function_and_step_describes_its_parameters_and_its_example_runs(name, tmp_path, monkeypatch):
    function = getattr(fw, name)
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            assert name in ("batch", "load")  # they hand on the keywords of other functions
            continue
        heads = [line.split(" : ")[0].split(", ") for line in inspect.getdoc(function).splitlines() if " : " in line]
        assert any(parameter.name in head for head in heads), parameter.name
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(function.__doc__, {}, name, None, None)
    assert example.examples and not doctest.DocTestRunner().run(example).failed


def test_no_public_name_hides_a_module():
    assert not {module.name for module in pkgutil.iter_modules(fw.__path__)} & set(fw.__all__)
