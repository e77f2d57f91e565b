"""How quick the window feels. It needs a display: xvfb-run -s "-screen 0 1366x768x24" will do."""

import os
import subprocess
import sys
import tempfile
import time

IMPORTS = "import PySide6.QtWidgets, pyqtgraph, scipy.linalg, os; os._exit(0)"
FIRST_PICTURE = """
import os
from forewave_app import cli, desktop
start = desktop.application
def application(*arguments):
    app = start(*arguments)
    from forewave_app.views.prediction import PredictionView
    draw = PredictionView.draw
    PredictionView.draw = lambda view, scene: (draw(view, scene), view.window().repaint(), os._exit(0))
    return app
desktop.application = application
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
cli.main([])
"""


def seconds(work):
    """On the clock, and of processor time in this process and its children."""
    start, used = time.perf_counter(), time.process_time() + sum(os.times()[2:4])
    work()
    return time.perf_counter() - start, time.process_time() + sum(os.times()[2:4]) - used


def start_up():
    def run(code):
        return seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True))

    runs = [(*run(IMPORTS), *run(FIRST_PICTURE)) for _ in range(5)]
    imports, imports_cpu, picture, cpu = map(min, zip(*runs, strict=True))
    print(f"| First picture | {picture:.2f} s, {picture / imports:.2f}x the imports | {cpu / imports_cpu:.2f}x |")


def interaction():
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import numpy as np

    import forewave as fw
    from forewave.io.infer.memory import as_series
    from forewave_app.desktop import application

    app = application("This benchmark needs a display.")
    from forewave_app.document import State
    from forewave_app.launch import open_window
    from forewave_app.panels.adviser import Adviser

    sys.setswitchinterval(0.001)
    window = open_window(app, None, "three-sinusoids")
    window.findChild(Adviser).deleteLater()  # the rests below would wait for it
    view = window.graph.view

    def wait(until):
        while not until():
            app.processEvents()
            time.sleep(0.0005)
        app.processEvents()

    def rest():
        end = time.monotonic() + 0.15
        wait(lambda: window.runner.idle and time.monotonic() > end)

    def change(options):
        rest()
        return seconds(lambda: (window.document.set_options(options), wait(lambda: window.graph.current)))

    painted = []
    view.canvas.scene().sigPrepareForPaint.connect(lambda: painted.append(None))

    def pan():
        view.plot.box.translateBy(x=view.plot.box.viewRect().width() / 500)
        view.plot.note_zoom()
        frames = len(painted)
        wait(lambda: len(painted) > frames)

    rest()
    for algorithm, drawn in (("data-fwd", "5"), ("data-svd-fwd", "5"), ("data-fwd", "all")):
        if drawn == "all":
            view.tools.all.click()
        wall, cpu = np.median([change({"algorithm": algorithm, "n": 256 + k}) for k in range(15)], axis=0)
        print(
            f"| An option changed, 41 orders, {drawn} drawn, {algorithm} | {wall * 1e3:.0f} ms | {cpu * 1e3:.0f} ms |"
        )

    t = np.arange(1_000_000)
    y = np.sin(0.3 * t) + np.sin(0.002 * t) + 0.1 * np.random.default_rng(0).standard_normal(len(t))
    for orders in (100, range(10, 51)):  # all 41 are drawn
        window.document.open("Open", State(fw.Project(as_series(y).table()).changed(order=orders)))
        rest()
        for name, span in (("near the forecast", None), ("all in sight", (0, 1_250_000))):
            if span:
                view.overview.region.setRegion(span)
            wall, cpu = 1 / np.median([seconds(pan) for _ in range(30)], axis=0)
            work = f"Panning a million points, {len(view.scene.result.models)} order(s), {name}"
            print(f"| {work} | {wall:.0f} frames/s | {cpu:.0f} frames/s |")
    window.runner.stop(wait=5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        print("| Work | On the clock | In processor time |\n|---|---|---|")
        start_up()
        interaction()
