"""The mathematics behind the views, against statsmodels, SciPy and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import interpolate, stats
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa import stattools

import forewave as fw
from forewave.diagnostics.components import of_roots, rates
from forewave.diagnostics.correlation import acf, correlogram, ljung_box, pacf
from forewave.diagnostics.normality import LEVELS, histogram, snp
from forewave.diagnostics.pooling import pooled_mean, pooled_rms
from forewave.diagnostics.residuals import Residuals
from forewave.diagnostics.surface import Grid, mesh, nodes
from signals import ar_process, noise, tones

SCALES = [(0, 1), (0, 1e-170), (0, 1e170), (1e9, 1)]


def residuals_of(data, **options):
    result = fw.predict(data, **options)
    return Residuals(result.prepared, result.blend.models[0])


def lagged(y, order, first):
    return np.column_stack([np.ones(len(y) - first), *(y[first - k : len(y) - k] for k in range(1, order + 1))])


def misfit(y, order, first):
    rows = lagged(y, order, first)
    return y[first:] - rows @ np.linalg.lstsq(rows, y[first:])[0]


@pytest.mark.parametrize(("offset", "scale"), SCALES)
def test_correlations_match_statsmodels_at_any_scale(offset, scale):
    y = ar_process()
    found = correlogram(offset + scale * y, 25)
    assert_allclose(found.acf, stattools.acf(y, nlags=25)[1:], atol=1e-6 if offset else 1e-12)
    assert_allclose(found.pacf, stattools.pacf(y, 25, "ldb")[1:], atol=1e-6 if offset else 1e-11)
    assert found.band == pytest.approx(stats.norm.ppf(0.975) / np.sqrt(len(y)))


def test_correlations_leave_gaps_out():
    y = ar_process()
    y[[5, 77, 78, 200]] = np.nan
    assert_allclose(acf(y, 10), stattools.acf(y, nlags=10, missing="conservative")[1:], atol=1e-12)


def test_constant_values_have_no_correlation():
    assert not acf(np.full(20, 0.1), 5).any()
    assert not pacf(np.zeros(5)).any()


@pytest.mark.parametrize("coefficients", [0, 3])
def test_ljung_box_matches_statsmodels(coefficients):
    y = ar_process((0.1,))
    test = ljung_box(y, coefficients)
    expected = acorr_ljungbox(y, [test.lags], model_df=coefficients).iloc[0]
    assert (test.statistic, test.p) == pytest.approx((expected.lb_stat, expected.lb_pvalue))
    assert ljung_box(y[:4]) is None


def test_snp_follows_its_definition():
    y = 3 + 2 * noise(50)
    found = snp(y)
    r = 2 / np.pi * np.arcsin(np.sqrt((np.arange(1, 51) - 0.5) / 50))
    s = 2 / np.pi * np.arcsin(np.sqrt(stats.norm.cdf(stats.zscore(np.sort(y), ddof=1))))
    assert_allclose([found.r, found.departure], [r, s - r], atol=1e-12)


@pytest.mark.parametrize(("n", "samples"), [(7, 3000), (40, 3000), (200, 3000), (2500, 1500)])
def test_normal_samples_cross_each_snp_limit_as_often_as_it_says(n, samples):
    crossed = np.array([snp(sample).crossed or 0 for sample in np.random.default_rng(n).standard_normal((samples, n))])
    for level in LEVELS:
        assert stats.binomtest(int((crossed >= level).sum()), samples, 1 - level / 100).pvalue > 0.001


def test_heavy_tails_cross_the_snp_limit():
    samples = np.random.default_rng(0).standard_t(3, (200, 500))
    assert np.mean([not snp(sample).normal for sample in samples]) > 0.98


def test_histogram_counts_everything_under_a_normal_curve_of_the_same_area():
    y = 5 + 2 * noise(1000)
    found = histogram(y)
    x, expected = found.curve
    assert found.counts.sum() == len(y)
    assert_allclose(expected, len(y) * np.diff(found.edges)[0] * stats.norm.pdf(x, y.mean(), y.std(ddof=1)))


@pytest.mark.parametrize("way", [1, -1])
def test_residuals_are_those_of_least_squares_in_the_models_direction(way):
    y = 10 + ar_process()
    found = residuals_of(y, order=2, algorithm="data-fwd" if way == 1 else "data-bwd")
    expected = misfit(y[::way], 2, 2)[::way]
    sigma = np.sqrt(expected @ expected / (len(expected) - 3))
    assert not found.tested[::way][:2].any()
    assert_allclose(found.basic[found.tested], expected, atol=1e-10)
    assert_allclose(found.standardized[found.tested], expected / sigma, atol=1e-10)
    assert_allclose(found.percent[found.tested], 100 * expected / y[found.tested], atol=1e-8)


def test_residuals_are_in_the_datas_units_and_skip_filled_gaps():
    y = np.exp(0.1 * ar_process() + 3)
    y[100] = np.nan
    result = fw.predict(y, order=2, steps=[fw.Log()])
    found = Residuals(result.prepared, result.blend.models[0])
    assert not found.tested[100]
    assert_allclose(found.basic[found.tested], (y - result.fitted)[found.tested], atol=1e-10)


@pytest.mark.parametrize(
    ("y", "order", "words"),
    [
        (ar_process(seed=1), 2, "look white and normal"),
        (ar_process(seed=1), 1, "not white"),
        (np.random.default_rng(0).standard_t(2, 500), 1, "white, but not normal"),
        (tones(100, level=0), 4, "exact"),
        ([1, 3, 2, 5, 4, 4.5], 1, "too few"),
    ],
)
def test_one_sentence_judges_the_residuals(y, order, words):
    assert words in residuals_of(y, order=order).verdict


def test_criteria_match_plain_least_squares_on_common_rows():
    y = ar_process()
    table, p, m = fw.predict(y, order=range(4, 9, 2)).selection, np.arange(1, 9), len(y) - 8
    total, *rss = (np.sum(misfit(y, order, 8) ** 2) for order in range(9))
    rss = np.array(rss)
    assert_allclose(table.positions, p)
    assert_allclose(table.scores["MDL"], m * np.log(rss / m) + p * np.log(m))
    assert_allclose(table.scores["AIC"], m * np.log(rss / m) + 2 * p)
    assert_allclose(table.scores["FPE"], rss / m * (m + p) / (m - p))
    assert_allclose(table.scores["log 1/F"], -np.log((total - rss) / p / (rss / (m - p - 1))))


@pytest.mark.parametrize("algorithm", ["nrml-fwd", "data-svd-fwd", "nrml-svd-bwd"])
def test_other_algorithms_score_only_the_orders_given(algorithm):
    table = fw.predict(ar_process(), algorithm=algorithm, order=range(4, 9, 2)).selection
    assert table.positions.tolist() == [4, 6, 8]


@pytest.mark.parametrize(("offset", "scale"), SCALES)
def test_units_do_not_change_the_best_order(offset, scale):
    scores = fw.predict(offset + scale * ar_process(), order=12).selection.scores
    assert scores["MDL"].argmin() == 1


def test_singular_values_are_those_of_the_lowest_orders_centred_matrix():
    y = tones(300)
    found = fw.predict(y, algorithm="data-svd-fwd", order=range(20, 30)).subspace
    rows = lagged(y, 20, 20)[:, 1:]
    expected = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False)
    assert_allclose(found.singular_values(), expected)
    assert_allclose(found.levels(), 20 * np.log10(expected / expected[0]), atol=1e-9)
    assert found.suggested() == 4


def components_of(result, step=1.0):
    model = result.models[0]
    return of_roots(model.roots, result.prepared.values, model.sigma, step, backward=result.backward)


def test_rates_of_a_root():
    root = np.array([np.exp((-3 + 2j * np.pi * 5) * 0.01)])
    assert_allclose(rates(root, 0.01), [[5], [3]])
    assert_allclose(rates(root, 0.01, backward=True), [[5], [-3]])


@pytest.mark.parametrize("algorithm", ["data-fwd", "data-bwd"])
def test_components_recover_damped_sinusoids_and_a_real_root(algorithm):
    t = 0.01 * np.arange(200)
    truth = [(5, 2, 0.4, 1.5), (12, 0.7, -1.1, 0)]
    y = (
        4
        + 0.5 * np.exp(-2 * t)
        + sum(a * np.exp(-d * t) * np.cos(2 * np.pi * f * t + phase) for f, a, phase, d in truth)
    )
    result = fw.predict(y, order=5, algorithm=algorithm)
    found = components_of(result, 0.01)
    rows = [(part.frequency, part.amplitude, part.phase, part.damping) for part in found.signal]
    assert_allclose(sorted(rows), [(0, 0.5, 0, 2), *truth], atol=1e-5)


def test_noise_does_not_inflate_the_amplitude_of_a_steady_tone():
    found = components_of(fw.predict(tones(20_000), order=20, algorithm="data-svd-fwd"))
    assert_allclose([part.amplitude for part in found.signal[:2]], [1, 0.5], rtol=0.15)


def test_pooling_averages_runs_of_nearly_equal_length():
    values = noise(256)
    assert_allclose(pooled_mean(values, 128), values.reshape(128, 2).mean(axis=1))
    assert_allclose(pooled_mean(np.arange(7.0), 3), [0.5, 2.5, 5])
    assert pooled_mean(values, 256) is values
    errors, counts = 1e170 * np.array([3, 4, np.nan, 2, np.nan, np.nan]), np.array([1.0, 3, 0, 1, 0, 0])
    assert_allclose(pooled_rms(errors, counts, 3), 1e170 * np.array([np.sqrt((9 + 3 * 16) / 4), 2, np.nan]))


@pytest.mark.parametrize(("n", "run"), [(128, 1), (384, 3)])
def test_surface_nodes_are_the_predictions_averaged_above_128_points(n, run):
    result = fw.predict(tones(400), order=range(10, 14), n=n)
    grid = nodes(result)
    assert grid.orders.tolist() == [10, 11, 12, 13]
    assert_allclose(grid.x, result.predicted_x.reshape(128, run).mean(axis=1))
    assert_allclose(grid.z, [member.predicted.reshape(128, run).mean(axis=1) for member in result.models])


def test_surface_needs_four_orders():
    with pytest.raises(fw.ForewaveError, match="at least 4"):
        nodes(fw.predict(tones(400), order=range(10, 13)))


def test_mesh_is_the_bicubic_spline_through_the_nodes():
    grid = Grid(np.array([4.0, 5, 7, 10, 11]), np.arange(9.0), noise(45).reshape(5, 9), (-50, 50))
    found = mesh(grid, 33)
    assert_allclose(
        found.z, interpolate.RectBivariateSpline(grid.orders, grid.x, grid.z)(found.orders, found.x), atol=1e-10
    )
