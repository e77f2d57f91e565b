"""fw.repair and the files that it gives back. SciPy and the standard library read those, not the product."""

import csv
import pickle
import struct
import wave

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.io import wavfile

import forewave as fw
from forewave.samples import SAMPLES
from reference import repair_sample
from signals import noise

pytestmark = pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")


def tones(count=600, seed=0):
    t = np.arange(count)
    return 0.5 * np.sin(t / 7 + seed) + 0.2 * np.sin(t / 2.9) + 0.002 * noise(count, seed)


def repaired_file(path, out, **options):
    result = fw.load(path).using("repair").changed(**options).run()
    fw.write(result, out)
    return result


def rows_in(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_gaps_and_spans_are_filled_and_nothing_else_changes():
    true = tones()
    y = true.copy()
    y[[0, 599]], y[100:120], y[300:311] = np.nan, np.nan, 9.0
    given, result = y.copy(), fw.repair(y, spans=[(300, 310)])
    assert np.array_equal(y, given, equal_nan=True)
    assert np.array_equal(result.repaired, y != true)
    assert np.array_equal(result.y[~result.repaired], true[~result.repaired])
    assert result.y == pytest.approx(true, abs=0.02)
    assert np.mean((result.lower <= true)[result.repaired] & (true <= result.upper)[result.repaired]) > 0.85
    assert np.all((result.lower < result.interval(50)[0])[result.repaired])
    assert result.title == "Repaired 3 gaps and 1 marked span"
    assert "marked span" in result.summary()
    assert np.array_equal(pickle.loads(pickle.dumps(result)).upper, result.upper)
    assert list(result.to_frame()) == ["y", "input", "repaired", "lower", "upper"]


def test_every_channel_and_complex_data():
    true = np.column_stack([tones(), tones(seed=1)])
    y = true.copy()
    y[50:60, 0] = y[200:203, 1] = np.nan
    result = fw.repair(y)
    assert np.array_equal(result.repaired, np.isnan(y))
    assert result.y == pytest.approx(true, abs=0.02)
    assert fw.repair(y[:, :1]).y.shape == fw.repair(y[:, :1]).repaired.shape == (600, 1)
    result = fw.repair(y[:, 0] + 1j * true[:, 1])
    assert result.y == pytest.approx(true @ [1, 1j], abs=0.02)
    assert np.array_equal(result.repaired, np.isnan(y[:, 0]))


def test_a_gap_that_is_left_is_named():
    y = tones(1000)
    y[100:900] = np.nan
    result = fw.repair(y)
    assert not result.repaired.any()
    assert [(note.severity, "from 100 to 899" in note) for note in result.notes] == [("warning", True)]


def test_a_range_and_skips_limit_the_repairs():
    y = tones()
    y[[50, 200, 400]] += 1
    assert np.flatnonzero(fw.repair(y, clicks=True, x_start=100, skips="400:400").repaired).tolist() == [200]


@pytest.mark.parametrize(
    ("spans", "words"), [("9:3", "swap"), ("700:800", "holds no sample"), ("5", "pairs"), ((3, 4), "pairs")]
)
def test_bad_spans(spans, words):
    with pytest.raises(fw.ForewaveError, match=words) as caught:
        fw.repair(tones(), spans=spans)
    assert caught.value.option == "spans"


def test_a_frame_keeps_its_zone_and_its_text():
    index = pd.date_range("2024-03-20", periods=600, freq="h", tz="Europe/Paris")
    frame = pd.DataFrame({"level": tones(), "site": ["a", "b", "c"] * 200}, index)
    frame.iloc[30:35, 0] = np.nan
    found = fw.repair(frame, spans="2024-03-25T10:00:2024-03-25T12:00").to_frame()
    assert (found.index == index).all() and found.index.tz == index.tz
    assert found.site.tolist() == frame.site.tolist()
    assert found.repaired.sum() == 8
    assert found.level.to_numpy() == pytest.approx(tones(), abs=0.02)


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("suffix", ["", "+02:00"])
def test_a_table_comes_back_with_only_its_gaps_filled(tmp_path, newest_first, suffix):
    times = [f"{time}{suffix}" for time in pd.date_range("2024-01-01", periods=200, freq="h")]
    a, b = tones(200).round(4), tones(200, 1).round(4)
    rows = [[times[i], str(a[i]), f"unit {i % 3}", str(i // 50), str(b[i])] for i in range(200)]
    rows[0][1], rows[40][1], rows[90][4], rows[91][3] = "", "-9999", "", ""
    given = [row for i, row in enumerate(rows) if i not in (120, 121)][:: -1 if newest_first else 1]
    (tmp_path / "log.csv").write_text("\n".join(map(",".join, [["time", "a", "who", "state", "b"], *given])))
    repaired_file(tmp_path / "log.csv", tmp_path / "out.csv")
    heading, *found = rows_in(tmp_path / "out.csv")
    found = found[:: -1 if newest_first else 1]
    assert heading == ["time", "a", "who", "state", "b"]
    assert [row[0].replace("T", " ") for row in found] == times
    cells = [(i, j) for i in range(200) for j in range(1, 5) if found[i][j].removesuffix(".0") != rows[i][j]]
    assert cells == [(0, 1), (40, 1), (90, 4), *((i, j) for i in (120, 121) for j in range(1, 5))]
    assert np.array([[row[1], row[4]] for row in found], float) == pytest.approx(np.column_stack([a, b]), abs=0.03)


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ"])
def test_dates_and_codes_keep_their_form(tmp_path, form):
    times = pd.date_range("2024-01-01", periods=400, freq="h").strftime(form)
    rows = [
        [time, f"{y:.4f}", "007", str(i // 90 % 2)] for i, (time, y) in enumerate(zip(times, tones(400), strict=True))
    ]
    given = [["time", "level", "code", "valve"], *rows[:50], *rows[51:]]
    (tmp_path / "log.csv").write_text("\n".join(map(",".join, given)))
    repaired_file(tmp_path / "log.csv", tmp_path / "out.csv")
    rows[50][2:] = "", ""
    assert [[time, *rest] for time, _, *rest in rows_in(tmp_path / "out.csv")[1:]] == [[r[0], *r[2:]] for r in rows]


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        *(("a.wav", each) for each in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")),
        *(("a.flac", each) for each in ("PCM_S8", "PCM_16", "PCM_24")),
    ],
)
def test_sound_keeps_its_encoding_and_its_other_samples(tmp_path, name, subtype):
    samples = np.column_stack([tones(), tones(seed=1), np.zeros(600)])
    samples[[5, 6], 0] = -1, 1
    soundfile.write(source := tmp_path / name, samples, 8000, subtype)
    repaired_file(source, out := tmp_path / f"out{source.suffix}", spans="0.05:0.051")
    info = soundfile.info(out)
    assert (info.samplerate, info.channels, info.subtype) == (8000, 3, subtype)
    by_scipy = source.suffix == ".wav" and "LAW" not in subtype
    old, new = (wavfile.read(path)[1] if by_scipy else soundfile.read(path)[0] for path in (source, out))
    assert np.array_equal(np.delete(old, slice(400, 409), 0), np.delete(new, slice(400, 409), 0))
    assert not np.array_equal(old, new)


def test_a_series_and_a_project_remember_the_encoding(tmp_path):
    soundfile.write(tmp_path / "a.wav", tones(), 48_000, "PCM_24")
    fw.save_project(fw.load(tmp_path / "a.wav").using("repair").changed(spans="0.001:0.002"), tmp_path / "a.forewave")
    for result in (fw.repair(fw.read(tmp_path / "a.wav")), fw.open_project(tmp_path / "a.forewave").run()):
        fw.write(result, tmp_path / "b.wav")
        with wave.open(str(tmp_path / "b.wav")) as sound:
            assert sound.getparams()[:4] == (1, 3, 48_000, 600)
    assert result.repaired.sum() == 49


def test_peaks_above_full_scale_are_never_clipped_again(tmp_path):
    true = 1.9 * tones(2000)
    wavfile.write(source := tmp_path / "a.wav", 8000, np.clip(np.rint(true * 32768), -32768, 32767).astype(np.int16))
    result = repaired_file(source, out := tmp_path / "b.wav", clipping=True)
    assert [note.remedy for note in result.notes if note.kind == "peaks"] == [{"peaks": "lower"}]
    assert wavfile.read(out)[1] == pytest.approx(true, abs=0.02)
    assert np.all(np.abs(np.array([result.lower, result.upper])[:, result.repaired]) > 0.9999)
    with pytest.raises(fw.ForewaveError, match="set peaks to lower"):
        fw.write(result, tmp_path / "b.flac")
    result = repaired_file(source, out, clipping=True, peaks="lower")
    assert wavfile.read(out)[1] / 32768 == pytest.approx(true / np.abs(true).max(), abs=0.02)


def test_a_file_that_is_cut_off_in_a_frame(tmp_path):
    wavfile.write(path := tmp_path / "a.wav", 8000, np.arange(200, dtype=np.int16).reshape(-1, 2))
    path.write_bytes(path.read_bytes()[:-5])
    series = fw.read(path, y=2)
    assert (series.y * 32768).tolist() == list(range(0, 196, 2))
    assert "cut-off" in [note.kind for note in series.notes]


def test_mu_law_is_decoded_as_in_g711(tmp_path):
    header = struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 42, b"WAVEfmt ", 16, 7, 1, 8000, 8000, 1, 8, b"data", 6)
    (tmp_path / "a.wav").write_bytes(header + bytes([0x00, 0x80, 0xFF, 0xFE, 0x7E, 0xEF]))
    assert (fw.read(tmp_path / "a.wav").y * 32768).tolist() == [-32124, 32124, 0, 8, -8, 132]


def test_tables_that_are_no_sound_are_refused(tmp_path):
    with pytest.raises(fw.ForewaveError, match="time in seconds"):
        fw.write(fw.sample("co2"), tmp_path / "a.wav")
    assert not list(tmp_path.iterdir())


def test_the_sample_is_mended():
    true, given = repair_sample.melody(), fw.sample("damaged-melody")
    assert given.y == pytest.approx(repair_sample.damaged(), abs=1e-4)
    result = fw.repair(given, **SAMPLES["damaged-melody"].options)
    assert result.title.startswith("Repaired 2 drop-outs, 8 clicks and")
    assert np.linalg.norm(result.y - true) < np.linalg.norm(given.y - true) / 30


def test_a_gap_at_the_end_brings_no_advice_on_regressors(tmp_path):
    rows = [f"{i},{y if i < 597 else ''},{i // 50 % 2}" for i, y in enumerate(tones())]
    (tmp_path / "log.csv").write_text("\n".join(["time,level,valve", *rows]))
    result = repaired_file(tmp_path / "log.csv", tmp_path / "out.csv")
    assert result.repaired.sum() == 3
    assert not [note for note in result.notes if note.remedy]
