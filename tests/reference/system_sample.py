"""Makes the sample motor.csv: a simulated motor that turns a load through a flexible shaft.

python tests/reference/system_sample.py > resources/samples/motor.csv
"""

import numpy as np
from scipy import signal

STEP, DELAY = 0.01, 4  # seconds, and whole samples beyond the hold's own
GAIN, OFFSET = 120.0, -90.0  # rpm per volt; friction
TIME_CONSTANT, FREQUENCY, DAMPING = 0.12, 6.0, 0.12


def main():
    random, turn = np.random.default_rng(7), 2 * np.pi * FREQUENCY
    poles = np.polymul([TIME_CONSTANT, 1], [1, 2 * DAMPING * turn, turn**2])
    b, a, _ = signal.cont2discrete(([GAIN * turn**2], poles), STEP)
    volts = np.repeat(np.tile([5.0, 7.0], 200), 1 + random.geometric(0.09, 400))[:1500]
    noise = signal.lfilter([1.0], [1, -0.6], random.standard_normal(len(volts)))
    speed = OFFSET + signal.lfilter(np.append(np.zeros(DELAY), b), a, volts) + 1.5 * noise
    print("Time (s),Drive (V),Speed (rpm)")
    for row, (u, y) in enumerate(zip(volts[300:], speed[300:], strict=True)):
        print(f"{row * STEP:.2f},{u:g},{y:.1f}")


if __name__ == "__main__":
    main()
