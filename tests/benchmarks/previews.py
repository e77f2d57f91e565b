"""Each local option's dialog: the time from a change to its drawn preview, and the GUI thread's longest pause."""

import gc
import sys
import tempfile
import time

import numpy as np
from PySide6.QtCore import QSettings

import forewave as fw
from forewave_app.desktop import application

CHANGES = {
    "section": [{"y_max": 5.5 - i / 10} for i in range(5)],
    "detrend": [{"trend": trend, "loss": "huber"} for trend in ("linear", "cubic", "exponential", "power", "constant")],
    "difference": [{"lags": (1, 12 + i)} for i in range(5)],
    "log": [{"shift": 1 + i} for i in range(5)],
    "decimate": [{"factor": 3 + i} for i in range(5)],
    "fourier": [{"high": 0.08 + i / 100} for i in range(5)],
    "eigen": [{"modes": range(1, 4 + i)} for i in range(5)],
}


def wait(app, finished):
    """The longest that the GUI thread was busy, in seconds of its own CPU time."""
    longest = 0.0
    while not finished():
        start = time.thread_time()
        app.processEvents()
        longest = max(longest, time.thread_time() - start)
        time.sleep(0.001)
    return longest


def timings(app, count, repeats):
    from forewave_app.dialogs.steps.dialog import StepDialog
    from forewave_app.document import State
    from forewave_app.main_window import MainWindow

    formula = f"Y=3+EXP(X/{count})/2+SIN(0.3*X)+0.5*SIN(0.71*X+1)"
    window = MainWindow(
        State(fw.Project(fw.Signal(formula, x_end=count - 1, noise=10).table()).changed(order=8, n=100))
    )
    window.show()
    wait(app, lambda: window.runner.idle and window.graph.current)
    rows = {}
    for keyword, changes in CHANGES.items():
        window.commands[keyword].trigger()
        dialog = next(each for each in window.findChildren(StepDialog) if each.isVisible())
        pause, times = wait(app, lambda: window.runner.idle), []
        for change in changes[:repeats]:
            start = time.perf_counter()
            dialog.set_value(dialog.value.changed(**change))
            pause = max(pause, wait(app, lambda: window.runner.idle))
            app.processEvents()  # paints
            times.append(time.perf_counter() - start)
            assert dialog.graph.preview.step == dialog.value and not dialog.graph.preview.problem
        rows[keyword] = [f"{1e3 * seconds:,.0f}" for seconds in (np.median(times), pause)]
        dialog.reject()
    window.close()
    return rows


if __name__ == "__main__":
    app = application()
    from forewave_app import theme

    theme.apply(app, theme.LIGHT)
    gc.disable()
    sys.setswitchinterval(0.001)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        small, large = timings(app, 10_000, 5), timings(app, 1_000_000, 1)
    print("| Dialog | 10,000 points, ms | 1,000,000 points, ms | Longest pause then, ms |\n|---|--:|--:|--:|")
    for name in small:
        print(f"| {name} | {small[name][0]} | {' | '.join(large[name])} |")
