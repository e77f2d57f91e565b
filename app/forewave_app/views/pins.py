"""The curves of the pinned forecasts, which have the same colours in every view."""

from collections.abc import Mapping
from textwrap import shorten

import numpy as np

from forewave.arrays import Floats
from forewave_app.theme import Theme
from forewave_app.views.legend import Key
from forewave_app.views.plot import Plot
from forewave_app.views.trace import Trace

_LONGEST = 44  # characters in a legend; the Compare view has the whole label


def draw_pins(
    plot: Plot, traces: list[Trace], pins: Mapping[int, tuple[str, tuple[Floats, Floats]]], theme: Theme
) -> list[Key]:
    """`pins` has the label and line of each, by its place. `traces` are used again, and grow in number as needed."""
    while len(traces) < len(pins):
        traces.append(plot.add(Trace(theme.text)))
        traces[-1].setZValue(4)
    for trace in traces[len(pins) :]:
        trace.set(np.zeros(0), np.zeros(0))
    keys = []
    for trace, (place, (label, line)) in zip(traces, pins.items(), strict=False):
        trace.setPen(theme.of_pin(place), width=1.5)
        trace.set(*line)
        keys.append(Key(shorten(label, _LONGEST, placeholder="…"), trace.colour, "thick").naming("pins", trace))
    return keys
