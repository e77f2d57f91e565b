"""System beside SIPPY: measured plants, the choice of order and delay, the coverage of errors, and long records.

python tests/benchmarks/system.py [FOLDER]

Each CSV file in FOLDER that has three columns, x, u and y, is a measured plant. Times are of the processor.
"""

import contextlib
import io
import sys
import time
from pathlib import Path

import numpy as np
from scipy.signal import dlsim, lfilter
from sippy_unipi import system_identification

import forewave as fw

sys.path.append(str(Path(__file__).parents[1]))
from plants import random_plant

SEEDS = range(1000, 1200)


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def n4sid(u, y):
    """Its simulator, with the order chosen by AIC and the means removed."""
    with contextlib.redirect_stdout(io.StringIO()):
        m = system_identification(y[None] - y.mean(), u[None] - u.mean(), "N4SID", IC="AIC", SS_orders=[1, 10])
    return lambda inputs: y.mean() + dlsim((m.A, m.B, m.C, m.D, 1), inputs - u.mean())[1][:, 0]


def fit(simulated, y):
    return 100 * (1 - np.linalg.norm(simulated - y) / np.linalg.norm(y - y.mean()))


def measured(folder):
    """Half of the record is fitted. The whole is simulated, and scored on the rest less its first twentieth."""
    print("| Plant | Half fitted | Model | Fit % | Time | N4SID's fit % | Time |\n" + "|---" * 7 + "|")
    for path in sorted(Path(folder).glob("*.csv")):
        data = np.genfromtxt(path, delimiter=",", skip_header=1)
        if data.shape[1] != 3 or np.isnan(data).any():
            continue
        _, u, y = data.T
        for name, start in (("first", 0), ("middle", len(y) // 4), ("last", len(y) // 2)):
            part, scored = slice(start, start + len(y) // 2), np.arange(len(y)) >= len(y) // 20
            scored[part] = False
            ours, seconds = timed(lambda u=u[part], y=y[part]: fw.system(u, y))
            theirs, their_seconds = timed(lambda u=u[part], y=y[part]: n4sid(u, y))
            fits = [fit(simulate(u)[scored], y[scored]) for simulate in (ours.simulate, theirs)]
            cells = f"{fits[0]:.1f} | {seconds:.2f} s | {fits[1]:.1f} | {their_seconds:.2f} s"
            print(f"| {path.stem} | {name} | {ours.title} | {cells} |")


def random_plants():
    print(
        "\n| Noise | Order and delay right | Delay right | Coefficients covered | Gains covered |\n" + "|---" * 5 + "|"
    )
    for level in (0.1, 0.03):
        right, delays, coefficients, gains = [], [], [], []
        for seed in SEEDS:
            b, a, delay, u, y = random_plant(seed, level=level)
            r = fw.system(u, y)
            delays.append(r.delay == delay)
            right.append(r.delay == delay and len(r.a) == len(a))
            gains.append(abs(r.gain - b.sum() / a.sum()) < 1.96 * r.gain_error)
            if right[-1] and len(r.b) == len(b):
                coefficients += [*(abs(r.a - a) < 1.96 * r.a_errors)[1:], *(abs(r.b - b) < 1.96 * r.b_errors)[delay:]]
        shares = (f"{np.mean(each):.1%}" for each in (right, delays, coefficients, gains))
        print(f"| {level:.0%} | {' | '.join(shares)} |")


def step_tests():
    """Lags, pairs of lags and resonances, with a dead time of up to 1.5 time constants and noise of 0.3 or 2%."""
    print("\n| Rows before the step | Order right | Step response within 10% |\n|---|---|---|")
    for before in (1, 4, 12, 40):
        found = []
        for seed in SEEDS[:40]:
            random = np.random.default_rng([seed, before])
            count = random.choice([100, 300, 1000])
            time_constant = count / random.uniform(6, 25)
            a = np.poly(np.exp(np.divide([[-1], [-1, -2], [-1 + 2j, -1 - 2j]][seed % 3], time_constant))).real
            b = np.append(np.zeros(1 + int(random.uniform(0, 1.5) * time_constant)), a.sum())
            u = np.repeat([0.0, 1.0], [before, count])
            r = fw.system(4 + u, 6 + lfilter(b, a, u) + random.choice([0.003, 0.02]) * random.normal(size=len(u)))
            error = np.abs(r.step_response(count).values - lfilter(b, a, np.ones(count))).max()
            found.append((r.order == len(a) - 1, error < 0.1))
        print(f"| {before} | {' | '.join(f'{share:.0%}' for share in np.mean(found, axis=0))} |")


def long_records():
    print("\n| Points | Time |\n|---|---|")
    for count in (100_000, 1_000_000):
        case = random_plant(3, count)
        print(f"| {count:,} | {timed(lambda case=case: fw.system(case.u, case.y))[1]:.2f} s |")


if __name__ == "__main__":
    warm = random_plant(0, 300)
    fw.system(warm.u, warm.y), n4sid(warm.u, warm.y)
    if sys.argv[1:]:
        measured(sys.argv[1])
    random_plants()
    step_tests()
    long_records()
