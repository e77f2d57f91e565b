"""System against known plants, SciPy's optimiser and responses, and statsmodels' least squares."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, signal
from scipy.signal import lfilter

import forewave as fw
from forewave.data.table import Column, Table
from forewave.errors import Cancelled
from forewave.io.infer.pick import ReadOptions
from forewave.output import plain
from forewave.procedures import system_checks
from forewave.procedures.fir import Fir
from forewave.procedures.system import System
from forewave.progress import watched
from plants import random_plant
from signals import noise

B, A = [0, 0, 1, 0.5], [1, -1.5, 0.7]
T = np.arange(600)


def record(level=0.1, seed=0, count=600, colour=(1,), offset=0.0):
    """It starts in motion."""
    u = noise(count + 100, seed)
    return u[100:], offset + lfilter(B, A, u)[100:] + level * lfilter([1], colour, noise(count, seed + 100))


def kinds(result):
    return {note.kind for note in result.notes}


def table(**columns):
    return Table(tuple(Column(name, np.asarray(values, dtype=float)) for name, values in columns.items()))


@pytest.mark.parametrize("structure", ["auto", "arx", "armax", "oe"])
@pytest.mark.parametrize("offset", [0, 40])
def test_an_exact_plant_is_recovered_with_its_offset_and_initial_state(structure, offset):
    u, y = record(0, offset=offset)
    r = fw.system(u + 3, y + 3 * sum(B) / sum(A), structure)
    assert_allclose(r.a, A, atol=1e-7)
    assert_allclose(r.b, B, atol=1e-7)
    assert (r.delay, r.plant.has_offset) == (2, bool(offset))
    assert r.offset == pytest.approx(offset, abs=1e-5) and r.fit == pytest.approx(100, abs=1e-4)
    assert_allclose(np.sort_complex(r.poles), np.sort_complex(np.roots(A)), atol=1e-6)


def test_simulation_starts_from_equilibrium_at_the_mean_input():
    u, y = record(offset=20)
    r, v = fw.system(u + 5, y), 5 + noise(50, 9)
    state = signal.lfilter_zi(r.b, r.a) * (u + 5).mean()
    assert_allclose(r.simulate(v), r.offset + lfilter(r.b, r.a, v, zi=state)[0])
    assert_allclose(r.simulate(v[:1]), r.simulate(v)[:1])


def test_arx_is_ordinary_least_squares():
    from statsmodels.api import OLS

    u, y = record(0.3, colour=A, offset=10)
    peer = OLS(y[3:], np.column_stack([-y[2:-1], -y[1:-2], u[1:-2], u[:-3], np.ones(597)])).fit()
    r = fw.system(u, y, "arx", order=(2, 2), delay=2)
    assert_allclose([*r.a[1:], *r.b[2:], r.offset * r.a.sum()], peer.params, rtol=1e-7)
    assert_allclose([*r.a_errors[1:], *r.b_errors[2:]], peer.bse[:4], rtol=0.05)


@pytest.mark.parametrize("structure", ["oe", "armax"])
def test_the_optimum_is_that_of_a_general_optimiser(structure):
    u, y = record(0.3, offset=10)

    def errors(p):
        """The parameters are a1, a2, b2, b3, the constant, two of initial state, and c1, c2."""
        a, drive = [1, *p[:2]], (lfilter([0, 0, *p[2:4]], 1, u) + p[4])[1:]
        drive[:2] += p[5:7]
        if structure == "oe":
            return y[1:] - lfilter([1], a, drive)
        return lfilter([1], [1, *p[7:]], lfilter(a, 1, y)[1:] - drive)

    start = [*A[1:], *B[2:], 2, 0, 0, *(A[1:] if structure == "armax" else [])]
    peer = optimize.least_squares(errors, start, xtol=1e-12, ftol=1e-12)
    spread = np.sqrt(np.diag(np.linalg.inv(peer.jac.T @ peer.jac)) * np.mean(peer.fun**2))[:4]
    r = fw.system(u, y, structure, order=(2, 2), delay=2)
    assert_allclose([*r.a[1:], *r.b[2:]], peer.x[:4], atol=0.02 * spread.min())
    assert_allclose([*r.a_errors[1:], *r.b_errors[2:]], spread, rtol=0.1)


@pytest.mark.parametrize(("colour", "moving", "structure"), [([1], [1], "oe"), (A, [1], "arx"), (A, [1, 0.8], "armax")])
def test_the_structure_follows_the_noise(colour, moving, structure):
    u, y = record(0, count=2000)
    assert fw.system(u, y + 0.3 * lfilter(moving, colour, noise(2000, 5))).structure == structure


def test_random_plants_have_their_order_and_delay_found():
    cases = [random_plant(seed, 1000, 0.02) for seed in range(10)]
    found = [fw.system(case.u, case.y) for case in cases]
    assert sum((r.delay, len(r.a)) == (case.delay, len(case.a)) for r, case in zip(found, cases, strict=True)) >= 9


def test_errors_cover_under_coloured_noise():
    scores = []
    true_step = signal.dstep((B[2:], [*A, 0], 1), n=12)[1][0][-1, 0]
    s = np.log(np.roots(A)[0])
    for seed in range(160):
        r = fw.system(*record(0.3, seed, colour=[1, -0.8], offset=5), "oe", order=(2, 2), delay=2)
        step, (pole,), (magnitude, phase) = r.step_response(12), r.dynamics, r.frequency_response([0.07])
        (response,) = signal.freqz(B, A, [0.07], fs=1)[1]
        scores.append(
            [
                (r.a[1] - A[1]) / r.a_errors[1],
                (r.b[2] - B[2]) / r.b_errors[2],
                (r.gain - 7.5) / r.gain_error,
                (r.offset - 5) / r.offset_error,
                (step.values[-1] - true_step) / step.errors[-1],
                (pole.time_constant + 1 / s.real) / pole.time_constant_error,
                (pole.natural_frequency - abs(s) / 2 / np.pi) / pole.natural_frequency_error,
                (pole.damping_ratio + s.real / abs(s)) / pole.damping_ratio_error,
                (magnitude.values[0] - 20 * np.log10(abs(response))) / magnitude.errors[0],
                ((phase.values[0] - np.degrees(np.angle(response)) + 180) % 360 - 180) / phase.errors[0],
            ]
        )
    assert_allclose(np.sqrt(np.mean(np.square(scores), axis=0)), 1, atol=0.25)
    assert 0.92 < np.mean(np.abs(scores) < 1.96) < 0.98


def test_several_inputs_have_their_own_delays_and_an_idle_one_is_dropped():
    u = pd.DataFrame({name: noise(800, seed) for seed, name in enumerate(["heat", "fan", "idle"])})
    y = lfilter(B, A, u["heat"]) + lfilter([0, 0, 0, 0, 0, -2], A, u["fan"]) + 0.1 * noise(800, 9)
    r = fw.system(u, y)
    assert r.delay[:2] == (2, 5) and not r.b[2].any() and "idle-input" in kinds(r)
    assert_allclose(r.gain, [7.5, -10, 0], atol=0.1)
    assert_array_equal(r.simulate(u[["idle", "fan", "heat"]]), r.simulate(u.to_numpy()))
    assert fw.system(u, y, delay=(2, 5, 0), order=2).delay == (2, 5, 0)


@pytest.mark.parametrize("delay", [0, 40, 150])
def test_long_delays(delay):
    u = noise(1000)
    assert fw.system(u, lfilter([*[0] * delay, 1], [1, -0.9], u) + 0.2 * noise(1000, 1)).delay == delay


@pytest.mark.parametrize("start", [1, 10, 200])
def test_a_step_test(start):
    u = (start <= T) * 1.0
    r = fw.system(u, 20 + lfilter([*[0] * 15, 0.04], [1, -0.98], u) + 0.005 * noise(600, start))
    assert r.delay == 15 and r.gain == pytest.approx(2, rel=0.01)
    assert r.dynamics[0].time_constant == pytest.approx(-1 / np.log(0.98), rel=0.02)


def test_a_plant_without_feedback_is_a_fir_filter():
    u = noise(600)
    r = fw.system(u, lfilter([0, 3, -2, 0.5], 1, u) + 0.1 * noise(600, 1))
    assert (r.structure, r.delay, r.a.tolist()) == ("fir", 1, [1])
    assert_array_equal(fw.system(u, r.fitted, "fir", taps="1:9").taps, fw.fir(u, r.fitted, "1:9").taps)


@pytest.mark.parametrize("options", [{}, {"order": 4}, {"structure": "arx", "order": (4, 4)}, {"structure": "armax"}])
@pytest.mark.parametrize("u", [np.ones(600), np.sin(0.3 * T), 1.0 * T], ids=["constant", "sine", "ramp"])
def test_a_poor_input_gets_a_warning_and_no_exploding_model(u, options):
    y = lfilter(B, A, u) + 0.1 * noise(600)
    r = fw.system(u, y, **options)
    assert any(note.kind == "excitation" and note.severity == "warning" for note in r.notes)
    assert np.abs(r.simulate(u.mean() + u.std() * np.sign(np.sin(T / 30)))).max() < 10 * np.abs(y).max()


def test_an_input_that_follows_from_another_is_left_out():
    u, y = record()
    r = fw.system(np.column_stack([u, 2 * u + 1]), y)
    assert not r.b[1].any() and "excitation" in kinds(r) and r.fit > 90


def test_an_integrator_is_named_and_simulated():
    u = noise(600) + 0.1
    r = fw.system(u + 3, np.cumsum(u) + 0.3 * noise(600, 1))
    assert "integrates" in kinds(r)
    assert_allclose(np.diff(r.simulate(u + 3)), u[1:], atol=0.05)


def test_glitches_and_gaps_do_not_bend_the_plant():
    u, y = record()
    y[[100, 400]], y[200:230], u[300] = 9999, np.nan, np.nan
    r = fw.system(u, y)
    assert_allclose([*r.a, *r.b], A + B, atol=0.02)
    assert "outliers" in kinds(r)


@pytest.mark.parametrize(("gain", "scale"), [(1e170, 1e170), (1e-170, 1e-170), (1e-100, 1e100)])
def test_units(gain, scale):
    u, y = record(offset=3)
    usual, scaled = (fw.system(g * u, s * y, holdout=50) for g, s in ((1, 1), (gain, scale)))
    assert_allclose(scaled.a, usual.a, rtol=1e-5)
    assert_allclose(scaled.b_errors * (gain / scale), usual.b_errors, rtol=1e-3)
    assert_allclose(scaled.upper / scale, usual.upper, rtol=1e-4)


def test_a_test_record_is_only_simulated():
    (u, y), (v, w) = record(offset=20), record(seed=1, offset=20)
    r, raised = (fw.system(u, y, test=(v, out)) for out in (w, w + 10))
    assert_array_equal(r.b, fw.system(u, y).b)
    assert_allclose(r.predicted, r.simulate(v))
    assert_array_equal(raised.predicted, r.predicted)
    assert r.fit > 95 > 0 > raised.fit and 90 < r.held_out.coverage < 99
    assert ((r.lower < w) & (w < r.upper))[: r.start_up].mean() > 0.8
    for applied in r.apply(v, w), raised.apply((v, w)), fw.system(u, y).apply(w, regressors=v):
        assert applied.fit == r.fit and len(applied.notes) == len(r.notes)
    assert r.apply(v).held_out is None and r.apply(v).to_frame()["forecast"].tolist() == r.predicted.tolist()


@pytest.mark.parametrize("steps", [[], ["detrend:mean"], ["log"], ["difference:1"]], ids=str)
def test_held_out_outputs_are_not_seen_and_local_options_are_undone(steps):
    u, y = record(0.02, offset=500)
    u += 100
    r = fw.system(u, y, holdout=100, steps=steps)
    assert_array_equal(fw.system(u, np.append(y[:500], 2 * y[500:]), holdout=100, steps=steps).predicted, r.predicted)
    assert r.n == 100 and r.fit > 90
    assert np.std((r.simulate(u) - y)[50:]) < 0.1 * y.std()


@pytest.mark.parametrize("settings", [System(), Fir(), Fir(taps=40)], ids=["system", "sweep", "taps"])
def test_the_columns_of_a_test_file_match_by_name(settings):
    (u, y), (v, w) = record(offset=20), record(seed=1, offset=20)
    first, pick = table(time=T / 4, heat=u, temp=y), ReadOptions()
    turned = settings.run_on(first, pick, table(time=T / 4, temp=w, other=noise(600, 5), heat=v))
    assert turned.fit > 90
    for inputs in table(time=T / 4, heat=v), table(heat=v), table(**{"Column 1": v}):
        r = settings.run_on(first, pick, inputs)
        assert r.held_out is None
        assert_allclose(r.predicted[-500:], w[-500:], atol=1)


def test_responses_are_scipys_in_the_axis_units():
    u, y = record()
    r = System().run_on(table(time=T / 50, u=u, y=y), ReadOptions())
    step, (magnitude, phase) = r.step_response(40), r.frequency_response()
    assert_allclose(step.x, np.arange(40) / 50)
    assert_allclose(step.values, lfilter(r.b, r.a, np.ones(40)), atol=1e-12)
    assert_allclose(r.impulse_response(40).values, lfilter(r.b, r.a, np.eye(40)[0]), atol=1e-12)
    response = signal.freqz(r.b, r.a, magnitude.x, fs=50)[1]
    assert_allclose(magnitude.values, 20 * np.log10(np.abs(response)), atol=1e-9)
    assert_allclose(phase.values, np.degrees(np.unwrap(np.angle(response))), atol=1e-7)


def test_the_measured_response_and_the_input_test_tell_a_right_model_from_a_wrong_one():
    u, y = record(count=4000)
    right, wrong = fw.system(u, y), fw.system(u, y, order=(1, 1))
    magnitude, phase, coherence = system_checks.measured(wrong, 0)
    clear, response = coherence.values > 0.95, signal.freqz(B, A, magnitude.x, fs=1)[1]
    assert clear.mean() > 0.7
    assert_allclose(magnitude.values[clear], 20 * np.log10(np.abs(response[clear])), atol=1.5)
    assert np.abs(np.angle(np.exp(1j * np.radians(phase.values)) / response)[clear]).max() < 0.2
    shares = [
        np.mean(np.abs(found.values) > found.band) for found in (system_checks.cross(r, 0) for r in (right, wrong))
    ]
    assert shares[0] < 0.05 and shares[1] > 0.1


@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize("language", ["scipy", "control"])
def test_the_copied_transfer_function_runs(language, inputs):
    u = np.column_stack([noise(600, seed) for seed in range(inputs)])
    y = 4 + sum(lfilter([0] * (2 * index) + B, A, column) for index, column in enumerate(u.T))
    r, names = (
        System(u="2,3"[: 2 * inputs - 1], order=2).run_on(table(t=T / 8, a=u[:, 0], b=u[:, -1], y=y), ReadOptions()),
        {},
    )
    exec(r.transfer_function(language), names)
    plant = names["plant"]
    if language == "scipy":
        output = sum(
            signal.dlsim(each, column)[1][:, 0] for each, column in zip(np.atleast_1d(plant), u.T, strict=True)
        )
    else:
        control = names["control"]
        output = sum(control.forced_response(plant[0, index], T / 8, u[:, index]).outputs for index in range(inputs))
    assert_allclose(output + names["offset"], y, atol=1e-5)
    assert r.transfer_function("matlab").startswith("plant = tf({[" if inputs > 1 else "plant = tf([")


def test_a_time_column_is_not_guessed_to_be_the_input():
    with pytest.raises(fw.ForewaveError, match="a time and one signal"):
        System().run_on(table(t=T / 8, signal=noise(len(T))), ReadOptions())


def test_a_fir_structure_keeps_the_long_tail_of_a_resonant_plant():
    u = np.repeat(noise(60) > 0, 25) * 2.0
    y = 30 + lfilter([0, 0, 0, 0.012, 0.01], [1, -1.86, 0.875], u) + 0.05 * noise(1500, 1)
    assert fw.system(u, y, structure="fir").fit > 93


def test_apply_can_stop_after_n_points():
    r, other = fw.system(*record()), record(seed=1)
    assert_allclose(r.apply(other, n=50).predicted, r.apply(other).predicted[:50])


@pytest.mark.parametrize("make", [fw.system, fw.fir])
def test_results_pickle_and_describe_themselves(make):
    u, y = record(offset=20)
    r = make(u, y, test=record(seed=1, offset=20))
    again = pickle.loads(pickle.dumps(r))
    assert_array_equal(again.simulate(u), r.simulate(u))
    assert again.selection.labels == r.selection.labels and again.summary() == r.summary()
    assert "Gain" in r.summary() and "<table>" in r._repr_html_()
    data = json.loads(json.dumps(plain(r.as_data()), allow_nan=False))
    assert (data["b"], data["a"], data["delay"], data["fit"]) == (r.b.tolist(), r.a.tolist(), r.delay, r.fit)


def test_the_sample_has_the_dynamics_that_made_it():
    r = fw.system(fw.sample("motor"))
    ringing, lag = r.dynamics
    found = [r.gain, r.offset, ringing.natural_frequency, ringing.damping_ratio, lag.time_constant]
    assert_allclose(found, [120, -90, 6, 0.12, 0.12], rtol=0.03)
    assert r.delay == 5 and "rpm/V" in r.summary()


def test_a_long_record_is_searched_on_its_lively_part():
    u = np.append(np.zeros(30_000), noise(15_000))
    r = fw.system(u, lfilter(B, A, u) + 0.1 * noise(45_000, 1))
    assert_allclose([*r.a, *r.b], A + B, atol=0.005)


def test_it_can_be_cancelled():
    def cancel(fraction):
        raise Cancelled

    with watched(cancel), pytest.raises(Cancelled):
        fw.system(*record())


def test_bad_input_is_named():
    u, y = record()
    for call, words in [
        (lambda: fw.system(u, y[1:]), "one output for each input"),
        (lambda: fw.system(u), "an input and an output"),
        (lambda: fw.system(u[:3], y[:3]), "4 outputs or more"),
        (lambda: fw.system(u, y, "state-space"), "Structure must be"),
        (lambda: fw.system(u, y, order=31), "up to 30 poles"),
        (lambda: fw.system(u, y, order=(1, 2, 3)), "Order must be"),
        (lambda: fw.system(u, y, delay=(1, 2)), "2 delays for 1 input"),
        (lambda: fw.system(u, y, delay=500), "300 at most"),
        (lambda: fw.system(u, y, test=(u,)), "must be a pair"),
        (lambda: fw.system(u, y).simulate(np.column_stack([u, u])), "lacks"),
        (lambda: fw.fir(np.column_stack([u, y]), y), "for one input"),
    ]:
        with pytest.raises(fw.ForewaveError, match=words):
            call()


@pytest.mark.parametrize(("before", "delay"), [(1, 2), (3, 2), (4, 70), (40, 70)])
@pytest.mark.parametrize("poles", [[0.96], [0.93 + 0.08j, 0.93 - 0.08j]])
def test_a_step_may_come_early_and_act_late(before, delay, poles):
    a, u = np.poly(poles).real, np.repeat([0.0, 5.0], [before, 400])
    b = np.append(np.zeros(delay), 2 * a.sum())
    r = fw.system(20 + u, 60 + lfilter(b, a, u) + 0.05 * noise(len(u), before))
    assert r.order == len(poles) and abs(r.delay - delay) <= 1
    assert_allclose(r.step_response(400).values, lfilter(b, a, np.ones(400)), atol=0.05)


@pytest.mark.parametrize("options", [{}, {"structure": "arx"}, {"structure": "fir", "order": 20}])
def test_a_slow_input_is_named_and_keeps_the_taps_small(options):
    for u in np.sin(8e-5 * T**2), 7 * lfilter(*signal.butter(8, 0.02), noise(600, 3)):
        r = fw.system(u, lfilter(B, A, u) + 0.1 * noise(600, 4), **options)
        fast = r.simulate(noise(600)).std() / lfilter(B, A, noise(600)).std()
        assert fast < 2 or (fast < 10 and "excitation" in kinds(r))


def test_feedback_within_a_sample_is_named_with_its_cure():
    target, u, y, state = np.repeat(np.sign(noise(100)), 20), np.zeros(2000), np.zeros(2000), 0.0
    for t, disturbance in enumerate(lfilter([0.1], [1, -0.9], noise(2000, 1))):
        state = 0.9 * state + 0.2 * u[t - 1]
        y[t] = state + disturbance
        u[t] = 1.2 * (target[t] - y[t])
    (note,) = (note for note in fw.system(u, y).notes if note.kind == "feedback")
    cured = fw.system(u, y, **note.remedy)
    assert_allclose([*cured.a, *cured.b], [1, -0.9, 0, 0.2], atol=0.02)


@pytest.mark.parametrize(
    ("names", "output", "inputs", "fir"),
    [
        ("valve pump level", 4, (2, 3), (3, 2)),
        ("y u1 u2", 2, (3, 4), (2, 3)),
        ("u y other", 3, 2, (3, 2)),
        ("valve y other", 3, 2, (3, 2)),
    ],
)
def test_the_inputs_of_a_file_are_named_so_or_come_before_the_output(names, output, inputs, fir):
    table = Table((Column("time", T / 10), *(Column(name, noise(600, i)) for i, name in enumerate(names.split()))))
    for settings, expected in (System(), (output, inputs)), (Fir(), fir):
        pick = settings.columns(table, ReadOptions())
        assert (pick.y, pick.regressors) == expected


def test_inputs_that_step_in_turn_keep_their_own_gains_and_delays():
    u = np.repeat([[0, 0], [1, 0], [1, 1.0]], 200, axis=0)
    y = lfilter([0] * 9 + [0.1], [1, -0.9], u[:, 0]) - lfilter([0] * 25 + [0.2], [1, -0.9], u[:, 1])
    r = fw.system(u, y + 0.02 * noise(600))
    assert r.delay == (9, 25)
    assert_allclose(r.gain, [1, -2], atol=0.02)
