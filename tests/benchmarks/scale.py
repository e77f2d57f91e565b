"""Every feature through the library, the command and the window, at three sizes. Linux only; it needs a display.

Each cell is a process of its own. Name some features as arguments to time only those.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

SIZES = (1000, 100_000, 1_000_000)
SWEEP = {"order": "10:50"}


@dataclass
class Feature:
    options: dict = field(default_factory=lambda: {"order": "30"})
    procedure: str = "predict"
    view: str = ""
    save: str = ""
    opens: bool = False


FEATURES = {
    "Open a CSV": Feature({}, opens=True),
    "AR, automatic": Feature({}),
    "AR, 41 orders": Feature(SWEEP),
    "AR, 41 orders, SVD": Feature(SWEEP | {"algorithm": "data-svd-fwd"}),
    "Burg": Feature({"algorithm": "burg", "order": "30"}),
    "ARMA, selected": Feature({}, "arma"),
    "ARMA(2,2), ml": Feature({"order": "2,2", "method": "ml"}, "arma"),
    "FIR, 1–100 taps": Feature({"u": "3", "taps": "1:100"}, "fir"),
    "Auto": Feature({}, "auto"),
    "Auto, a regressor": Feature({"regressors": "3", "holdout": "200"}, "auto"),
    "System": Feature({"u": "3"}, "system"),
    "Modes": Feature({}, "modes"),
    "Repair, clicks": Feature({"clicks": True}, "repair"),
    **{
        step.partition(":")[0].title(): Feature({"order": "30", "steps": step})
        for step in ("section:y_max=2.2", "detrend:cubic", "difference", "decimate:4", "fourier:high=100", "eigen:1,2")
    },
    **{
        f"View: {view}": Feature({"order": "20:50:10", "algorithm": "data-svd-fwd"}, view=view)
        for view in ("residuals", "acf", "criteria", "roots", "subspace", "surface", "spectrum", "model", "backtest")
    },
    **{f"Save {ending}": Feature({"order": "30", "n": "100"}, save=ending) for ending in ("csv", "xlsx", "sav")},
}


def write_data(path, count):
    import numpy as np
    from scipy.signal import lfilter

    t, drive = np.arange(int(count)), np.random.default_rng(91).standard_normal(int(count))
    y = np.sin(0.173 * t) + 0.7 * np.cos(0.457 * t) + 0.4 * np.sin(1.1 * t) + lfilter([0.1], [1, -0.6], drive)
    np.savetxt(path, np.c_[t / 1000, y, drive], "%.9g", ",", header="time,y,u", comments="")


def in_library(path, feature):
    import forewave as fw

    start = time.perf_counter()
    project = fw.load(path, y=2)
    _ = project.series
    if not feature.opens:
        start = time.perf_counter()
        result = project.using(feature.procedure).with_options(feature.options).run()
        _ = result.y, result.scores(), result.lower
    if feature.save:
        start = time.perf_counter()
        fw.write(result, path.with_name(f"out.{feature.save}"))
    return time.perf_counter() - start


def in_window(path, feature):
    from forewave_app.desktop import application

    app = application("This benchmark needs a display.")
    from forewave_app.actions import files, output
    from forewave_app.dialogs.importer import ImportDialog
    from forewave_app.launch import open_window

    def is_drawn():
        return all(job.role == "background" for job in window.runner.jobs)

    def timed(act, *arguments):
        time.sleep(0.1)
        app.processEvents()
        start = time.perf_counter()
        act(*arguments)
        while not (is_drawn() and (window.analysis.current or window.analysis.problem)):
            app.processEvents()
            time.sleep(0.001)
            if (dialog := window.findChild(ImportDialog)) and dialog.isVisible():
                dialog.accept()
        app.processEvents()
        assert not window.analysis.problem, window.analysis.problem
        return time.perf_counter() - start

    sys.setswitchinterval(0.001)
    window = open_window(app, None, "coloured-noise")
    timed(window.pane.toggle)
    seconds = timed(files.open_file, window, path)
    if not feature.opens:  # a new seed makes it fit again even under the default options
        seconds = timed(window.document.set_options, {"procedure": feature.procedure, "seed": 1} | feature.options)
    if feature.view:
        seconds = timed(window.pane.show_view, feature.view)
    if feature.save:
        seconds = timed(output.save_to, window, path.with_name(f"out.{feature.save}"))
    return seconds


def command_for(path, feature):
    flags = [f"--{name.replace('steps', 'step')}={value}" for name, value in feature.options.items()]
    flags = [flag.removesuffix("=True") for flag in flags]
    flags += ["--view", feature.view, "--plot", path.with_name("out.png")] if feature.view else []
    out = path.with_name(f"out.{feature.save or 'csv'}")
    return ["-m", "forewave_app", feature.procedure, path, "--y=2", *flags, "-o", out]


def cell(route, path, name):
    """Seconds, and the process's peak memory. The command's time is that of the whole process."""
    arguments = command_for(path, FEATURES[name]) if route == "command" else [__file__, "--one", route, path, name]
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{name} failed in the {route}, on {path.name}.")
    return float(printed or time.perf_counter() - start), usage.ru_maxrss / 1024


def main(folder, names):
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "XDG_CONFIG_HOME": str(folder)}
    paths = [folder / f"{count}.csv" for count in SIZES]
    for path, count in zip(paths, SIZES, strict=True):  # in a child, as children start from their parent's peak
        subprocess.run([sys.executable, __file__, "--data", path, str(count)], check=True)
    print("| Feature | Library, s | MB | Command, s | MB | Window, s | MB |\n|---|---|---|---|---|---|---|")
    for name in names or FEATURES:
        line = [name]
        for route in ("library", "command", "window"):
            if route == "library" and FEATURES[name].view:
                line += ["", ""]
                continue
            seconds, memory = zip(*(cell(route, path, name) for path in paths), strict=True)
            line += [" / ".join(f"{each:#.2g}".rstrip(".") if each < 10 else f"{each:.0f}" for each in seconds)]
            line += [f"{memory[-1]:.0f}"]
        print("|", " | ".join(line), "|", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--data", path, count]:
            write_data(path, count)
        case ["--one", route, path, name]:
            print({"library": in_library, "window": in_window}[route](Path(path), FEATURES[name]), flush=True)
            os._exit(0)
        case names:
            with tempfile.TemporaryDirectory() as temporary:
                main(Path(temporary), names)
