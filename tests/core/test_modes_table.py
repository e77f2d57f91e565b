"""Components, their table, and those of an autoregression."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

from forewave.diagnostics.components import of_roots
from forewave.models.modes.component import Component
from forewave.models.modes.table import ComponentTable, rounded

PART = Component(12.39911, 0.8123, 0.5, 0.93494, 0.0, 0.00123, 0.0021, 0.003, 0.0077)


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (12.39911, 0.00123, "12.3991 ± 0.0012"),
        (12.39911, 0.0996, "12.40 ± 0.10"),
        (123456.0, 789.0, "123460 ± 790"),
        (-0.00004, 0.01, "0.000 ± 0.010"),
        (1.23456e-9, 2.2e-12, "(1.2346 ± 0.0022)e-9"),
        (1.23456e170, 2.2e167, "(1.2346 ± 0.0022)e170"),
        (0.1, 1e-17, "0.1"),
        (1 / 3, math.nan, "0.3333"),
        (math.inf, math.nan, "∞"),
    ],
)
def test_values_are_rounded_to_their_errors(value, error, text):
    assert str(rounded(value, error)) == text


def test_the_measures_of_damping_are_those_of_a_mass_on_a_spring():
    pole = np.roots([1, 2 * 0.3 * (math.tau * 5), (math.tau * 5) ** 2])[0]
    part = Component(abs(pole.imag) / math.tau, 1.0, 0.0, -pole.real)
    assert_allclose([part.natural_frequency, part.damping_ratio, part.q], [5, 0.3, 1 / 0.6])
    assert abs(1 / (part.damping + 1j * math.tau * part.linewidth / 2)) ** 2 == pytest.approx(0.5 / part.damping**2)


@pytest.mark.parametrize("name", ["natural_frequency", "damping_ratio", "q", "linewidth", "period"])
def test_derived_errors_are_the_scatter_of_derived_values(name):
    part, draws = replace(PART, damping=30.0), np.random.default_rng(0).standard_normal((4000, 2))
    moved = (replace(part, frequency=part.frequency + f * 0.00123, damping=30 + d * 0.0077) for f, d in draws)
    assert getattr(part, f"{name}_error") == pytest.approx(np.std([getattr(each, name) for each in moved]), rel=0.05)


def test_the_table_reads_rounded_and_saves_in_full():
    part = replace(PART, shape=np.array([0.4j, -0.8]))
    table = ComponentTable([part], "s", "m_x", ["a&b", "c"], noise=[replace(part, frequency=3.0)])
    cells = dict(zip(table.headings, table.cells()[0], strict=True))
    assert cells["Frequency (Hz)"] == "12.3991 ± 0.0012"
    assert cells["Damping ratio (%)"] == "1.2000 ± 0.0099"
    assert (cells["a&b"], cells["c"]) == ("0.500 ∠ -90°", "1.000 ∠ 0°")
    columns = {column.heading: column.values for column in table.table().columns}
    assert columns["Mode"].tolist() == ["1", "Noise"]
    assert (columns["Frequency (Hz)"][0], columns["Frequency error (Hz)"][0]) == (12.39911, 0.00123)
    assert all(text in table.latex() for text in (r"$12.3991 \pm 0.0012$", r"a\&b", r"m\_x"))
    assert table.latex().isascii()
    assert "> 2500" in str(ComponentTable([replace(PART, damping=0.0002)]))
    assert json.loads(json.dumps(Component(0.0, 1.0, 0.0, 0.0).as_dict(), allow_nan=False))["q"] is None


def least_squares(y, order):
    lags = np.column_stack([y[order - k : -k] for k in range(1, order + 1)])
    ar, rss = np.linalg.lstsq(lags, y[order:])[:2]
    sigma = math.sqrt(rss[0] / (len(lags) - order))
    return np.roots(np.append(1, -ar)), sigma, sigma * np.linalg.cholesky(np.linalg.inv(lags.conj().T @ lags))


@pytest.mark.parametrize("backward", [False, True])
def test_complex_roots_have_signed_frequencies_and_those_of_noise_are_set_apart(backward):
    t, rng = np.arange(300), np.random.default_rng(1)
    y = 2 * np.exp((-0.2j * math.tau - 0.005) * t + 0.7j) + np.exp((0.1j * math.tau - 0.002) * t)
    y = (y + 0.01 * rng.standard_normal(600).view(complex))[:: -1 if backward else 1]
    roots, sigma, _ = least_squares(y, 20)
    found = of_roots(roots, y, sigma, level=False, backward=backward)
    rows = [(part.frequency, part.amplitude, part.phase, part.damping) for part in found.signal]
    assert_allclose(rows, [(-0.2, 2, 0.7, 0.005), (0.1, 1, 0, 0.002)], atol=0.01)
    assert len(found.noise) == 18


def test_a_resonance_is_no_noise_root_and_its_errors_are_its_scatter():
    found = []
    for drive in np.random.default_rng(2).standard_normal((200, 500)):
        y = signal.lfilter([1], [1, -1.3, 0.8], drive)
        roots, sigma, spread = least_squares(y, 2)
        found += of_roots(roots, y, sigma, covariance_root=spread).signal
    assert len(found) == 200
    for name in ("frequency", "damping"):
        stated = np.mean([getattr(part, f"{name}_error") for part in found])
        assert stated == pytest.approx(np.std([getattr(part, name) for part in found]), rel=0.15)


def test_a_wide_table_is_broken_into_tabulars_that_each_name_their_rows():
    table = ComponentTable([replace(PART, shape=np.ones(6, complex))], "s", "g", list("abcdef"))
    heads = [line.removesuffix(r" \\").split(" & ") for line in table.latex().splitlines() if line.startswith("Mode")]
    assert len(heads) == table.latex().count(r"\begin{tabular}") > 1
    assert sum(len(head) - 1 for head in heads) == len(table.headings) - 1
