"""Makes the sample damaged-melody.wav: four plucked notes, then clicks, drop-outs and clipping.

python tests/reference/repair_sample.py resources/samples/damaged-melody.wav
"""

import sys

import numpy as np
import soundfile

RATE = 22_050
CLICKS = ((2900, 3), (7100, 1), (9800, 8), (15_300, 5), (21_000, 2), (27_400, 10), (33_000, 4), (38_500, 6))
DROPOUTS = ((12_400, 180), (30_200, 440))


def melody():
    t, rng = np.arange(2 * RATE) / RATE, np.random.default_rng(1)
    y = 3e-4 * rng.standard_normal(len(t))
    for start, pitch, strength in ((0.02, 220.0, 0.2), (0.36, 277.2, 0.2), (0.76, 329.6, 0.22), (1.1, 440.0, 0.36)):
        age = np.maximum(t - start, 0)
        for k in range(1, 9):
            envelope = (1 - np.exp(-age / 0.004)) * np.exp(-age * (2.2 + 0.7 * k))
            y += strength / k**1.3 * envelope * np.sin(2 * np.pi * pitch * k * (1 + 2e-4 * k * k) * age + rng.normal())
    return y


def damaged():
    y, rng = np.clip(melody(), -0.42, 0.42), np.random.default_rng(2)
    for start, count in CLICKS:
        y[start : start + count] += rng.uniform(0.1, 0.25, count) * rng.choice([-1, 1], count)
    for start, count in DROPOUTS:
        y[start : start + count] = 0
    return y


if __name__ == "__main__":
    soundfile.write(sys.argv[1], damaged(), RATE, "PCM_16")
