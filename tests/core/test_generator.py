"""The signal generator, and the samples."""

import numpy as np
import pytest

import forewave as fw
from forewave.samples import SAMPLES
from forewave.synth.formula import FUNCTIONS, FormulaError


def y_of(formula, **options):
    return fw.Signal(formula, **options).table().columns[1].values


def test_names_powers_and_letter_case():
    x = np.arange(11) / 10
    formula = "lambda = 2  # a comment\n\nB=-x^2^2+Lambda*3^2\ny=b*Sin(2*pi*X)+IF(x>0.5, ln(x), 1)-(X<=0.2)"
    expected = (18 - x**4) * np.sin(2 * np.pi * x) + np.log(np.where(x > 0.5, x, np.e)) - (x <= 0.2)
    assert y_of(formula, x_end=1, x_step=0.1) == pytest.approx(expected)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_runs(name):
    arguments = ["X+1" if name == "ACOSH" else "X", "0.5", "2"][: FUNCTIONS[name][0]]
    assert np.isfinite(y_of(f"Y={name}({','.join(arguments)})", x_start=0.1, x_end=0.9, x_step=0.1)).all()


def test_round_takes_halves_away_from_zero():
    assert y_of("Y=ROUND(X)", x_start=-2.5, x_end=2.5).tolist() == [-3, -2, -1, 1, 2, 3]
    assert y_of("Y=ROUND(0.49999999999999994)+0*X", x_end=2).tolist() == [0, 0, 0]


def test_noise_is_a_share_of_the_signal_and_follows_the_seed():
    clean, noisy, again, other = (
        y_of("Y=7*SIN(X)", x_end=20_000, noise=noise, seed=seed) for noise, seed in [(0, 0), (10, 0), (10, 0), (10, 1)]
    )
    assert np.std(noisy - clean) == pytest.approx(0.1 * clean.std(), rel=0.02)
    assert np.array_equal(noisy, again)
    assert not np.array_equal(noisy, other)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("A=1\nY=SINN(X)", 2, "Did you mean SIN"),
        ("x end: 50\nY=B\n", 2, "B is not defined"),
        ("Y=2X", 1, "not an expression"),
        ("Y=SIN(X", 1, "brackets"),
        ("Y=SIN(X, X)", 1, "takes 1 value, not 2"),
        ("SIN(X)", 1, "NAME=expression"),
        ("Y=X\nB=2", 2, "last line must give Y"),
        ("", 1, "last line must give Y"),
        ("X=2\nY=X", 1, "cannot be changed"),
        ("Y=1/X", 1, "at X = 0"),
        ("Y=9^9^9^9", 1, "too large"),
        ("Y=X.T", 1, "Use only numbers"),
        ("Y=X[0]", 1, "Use only numbers"),
        ("Y='A'*9", 1, "Use only numbers"),
        ("Y=1<X<3", 1, "two values at a time"),
        ("Y=AR(X, X)", 1, "do not vary"),
        ("Y=" + "+".join("X" * 900), 1, "too long"),
        ("Y=X\nnoise: lots", 2, "Noise % must be"),
        ("Y=X\nx stepp: 2", 2, "Did you mean 'x_step'"),
    ],
)
def test_a_mistake_is_shown_with_its_line(text, line, words):
    with pytest.raises(FormulaError, match=f"^Line {line}: .*{words}") as caught:
        fw.Signal.from_text(text).table()
    assert caught.value.line == line


@pytest.mark.parametrize("options", [{"x_step": 0}, {"x_end": -5}, {"x_step": 1e-300}, {"x_end": 1e12}])
def test_a_bad_range_is_refused(options):
    with pytest.raises(fw.ForewaveError, match="step"):
        fw.Signal(**options).table()


def test_a_sig_file_is_a_data_file(tmp_path):
    signal = fw.Signal("A=2\nY=A*COS(X)", -1, 2.5, 0.05, 3, 7)
    (tmp_path / "a.sig").write_text(signal.text())
    assert fw.Signal.from_file(tmp_path / "a.sig") == signal
    read = fw.read(tmp_path / "a.sig")
    assert np.array_equal(read.y, signal.table().columns[1].values)
    assert read.x[[0, -1]] == pytest.approx([-1, 2.5])


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_served_well_by_its_options(name):
    sample, project = SAMPLES[name], fw.Project.of_sample(name)
    if sample.procedure == "repair":
        assert 0 < project.run().repaired.mean() < 0.2
    else:
        result = project.changed(holdout=30, n=30).run()
        assert not result.diverging
        assert result.r2 > 0.8
    is_made_up = sample.file.endswith(".sig") or "simulated" in sample.title or "synthetic" in sample.title
    assert is_made_up or "Public domain" in sample.credit


def test_the_first_sample_becomes_steady_at_about_order_24():
    models = fw.predict(fw.sample("three-sinusoids"), order=range(10, 51)).models
    unsteady = [model.order for model in models if np.std(model.predicted - models[-1].predicted) > 0.04]
    assert 22 <= max(unsteady) + 1 <= 26


def test_an_unknown_sample_lists_the_others():
    with pytest.raises(fw.ForewaveError, match="sunspots"):
        fw.sample("moon")
