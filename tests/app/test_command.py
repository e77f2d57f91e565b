"""The command, as a user's shell sees it."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import forewave as fw
from forewave_app.cli import main
from signals import noise, tones

Y = tones(120)


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("t,y\n" + "".join(f"{(t - 60) * 1e-6!r},{y!r}\n" for t, y in enumerate(Y.tolist())))
    return str(path)


def test_csv_goes_to_stdout_and_notes_to_stderr(data, capsys):
    assert main(["predict", data, "--order", "10:20:5", "--x-start", "-5e-05", "--no-constant", "--n", "7"]) == 0
    out, err = capsys.readouterr()
    expected = fw.predict(Y[10:], order=[10, 15, 20], constant=False, n=7)
    assert_array_equal(np.loadtxt(out.splitlines(), delimiter=",", skiprows=1)[:, 1], expected.y)
    assert "column 2 (y)" in err


def test_json_has_the_results_names(capsys):
    assert main(["predict", "--sample", "sunspots", "--order", "9", "--json", "--difference", "1"]) == 0
    got, expected = json.loads(capsys.readouterr().out), fw.predict(fw.sample("sunspots"), order=9, difference=1)
    for name in ("x", "y", "predicted_x", "predicted", "lower", "upper", "r2"):
        assert_allclose(got[name], getattr(expected, name))
    assert_allclose(np.array(got["models"][0]["roots"]) @ [1, 1j], expected.models[0].roots)


@pytest.mark.parametrize("procedure", ["arma", "auto"])
def test_the_other_procedures_save(procedure, data, tmp_path, capsys):
    assert main([procedure, data, "-o", str(tmp_path / "out.xlsx")]) == 0
    assert not capsys.readouterr().out
    assert_array_equal(fw.read(tmp_path / "out.xlsx").y, getattr(fw, procedure)(fw.read(data)).y)


def test_fir_with_a_test_file(tmp_path, capsys):
    for seed, name in enumerate(("train.txt", "test.txt")):
        np.savetxt(tmp_path / name, [u := noise(200, seed), np.convolve(u, [3, -2, 0.5])[:200]])
    assert (
        main(["fir", str(tmp_path / "train.txt"), "--taps", "1:20", "--test", str(tmp_path / "test.txt"), "--json"])
        == 0
    )
    assert json.loads(capsys.readouterr().out)["taps"] == pytest.approx([3, -2, 0.5])


def test_a_project_brings_its_settings(data, tmp_path, capsys):
    project = fw.load(data).changed(order=5, n=3)
    fw.save_project(project, tmp_path / "p.forewave")
    assert main(["predict", str(tmp_path / "p.forewave"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["y"] == project.run().y.tolist()


def test_generate(tmp_path):
    signal = fw.Signal.from_file(fw.samples.SAMPLES["ring-down"].path)
    assert main(["generate", str(fw.samples.SAMPLES["ring-down"].path), "-o", str(tmp_path / "s.csv")]) == 0
    assert_array_equal(fw.read(tmp_path / "s.csv").y, signal.table().columns[1].values)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--order", "99999"], "2,000"),
        (["--x-start", "5"], "runs from"),
        (["--y", "nope"], "nope"),
        (["--bogus"], "--bogus"),
        (["-o", "DATA"], "overwritten"),
        (["-o", "absent/out.csv"], "no folder"),
        (["--format", "xlsx"], "-o"),
        (["--sample", "co2"], "either"),
    ],
)
def test_bad_input_is_one_message_and_status_2(data, capsys, flags, message):
    assert main(["predict", data, *(data if flag == "DATA" else flag for flag in flags)]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_the_command_imports_nothing_heavy(data):
    code = "import sys; from forewave_app.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", code, "predict", data, "--json"], capture_output=True, text=True, check=True
    )
    assert not {"PySide6", "pyqtgraph", "pandas", "scipy.signal", "scipy.stats"} & set(done.stderr.split())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", [{}, {"QT_QPA_PLATFORM": "xcb"}])
def test_without_a_display_it_points_to_the_command(display):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {name: value for name, value in os.environ.items() if name not in hidden} | display
    done = subprocess.run([sys.executable, "-m", "forewave_app"], env=env, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert ("forewave predict" in done.stderr) or (display and "apt install" in done.stderr)


def test_content_apply_and_summary(data, tmp_path, capsys):
    other = tmp_path / "other.csv"
    fw.write(fw.read(data).with_y(tones(120, seed=1)), other)
    assert main(["predict", data, "--order", "8", "--n", "5", "--apply", str(other), "--content", "forecast"]) == 0
    expected = fw.predict(Y, order=8, n=5).apply(tones(120, seed=1))
    printed = np.loadtxt(capsys.readouterr().out.splitlines(), delimiter=",", skiprows=1)
    assert_allclose(printed[:, 1:].T, [expected.predicted, expected.lower, expected.upper])
    assert main(["arma", data, "--order", "2,1,1", "--summary"]) == 0
    assert capsys.readouterr().out.startswith("ARIMA(2,1,1)")


def test_regressors_are_columns_whose_last_rows_are_the_future(tmp_path, capsys):
    days = np.resize(["open", "open", "sale", "open", "shut"], 65)
    y = 10 + 5 * (days == "sale") - 9 * (days == "shut") + 0.1 * noise(65)
    rows = (f"{t},{y[t] if t < 60 else ''},{days[t]}\n" for t in range(65))
    (path := tmp_path / "shop.csv").write_text("t,y,day\n" + "".join(rows))
    assert main(["arma", str(path), "--y", "y", "--regressors", "day", "--json"]) == 0
    got = json.loads(capsys.readouterr().out)
    assert_allclose(got["predicted"], y[60:], atol=0.5)
    assert {effect["name"]: round(effect["value"]) for effect in got["effects"]} == {"day = sale": 5, "day = shut": -9}
    assert main(["arma", str(path), "--y", "y", "--regressors", "day", "--n", "8"]) == 2
    assert "3 are missing" in capsys.readouterr().err
