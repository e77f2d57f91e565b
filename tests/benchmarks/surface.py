"""How fast the 3D surface turns. It needs a display: xvfb-run -s "-screen 0 1366x768x24" will do."""

import os
import statistics
import sys
import tempfile
import time
from dataclasses import replace

FRAMES = 90


def main():
    from forewave_app.desktop import application

    app = application("This benchmark needs a display.")
    from forewave_app.launch import open_window
    from forewave_app.views.surface.stage import renderer

    if not renderer():
        sys.exit("This benchmark needs OpenGL.")
    window = open_window(app, None, "three-sinusoids")
    window.pane.show_view("surface")
    live = window.pane.live("surface")
    view = live.view

    def frame():
        start = time.perf_counter()
        view.stage.look(view.stage.camera.turned(360 / FRAMES, 0))
        view.stage.words = []
        while not view.stage.words:  # until it is painted
            app.processEvents()
        return time.perf_counter() - start

    print("| Turning the surface of 41 orders | Frames/s, median | Slowest tenth |\n|---|---|---|")
    for enlarged in (False, True):
        window.pane.buttons["enlarge"].setChecked(enlarged)
        for changes in ({}, {"look": "wire"}, {"mesh": 400}):
            view.set_options(options := replace(view.default_options, **changes))
            while not (live.current and window.runner.idle):
                app.processEvents()
                time.sleep(0.001)
            times = [frame() for _ in range(FRAMES)]
            case = f"{options.look}, mesh {options.mesh}, {view.canvas.width()} x {view.canvas.height()}"
            print(f"| {case} | {1 / statistics.median(times):.0f} | {1 / statistics.quantiles(times, n=10)[-1]:.0f} |")
    window.runner.stop(wait=5)


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        main()
