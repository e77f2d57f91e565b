"""Batches of Modes and of Repair."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import soundfile

import forewave as fw

T = np.arange(400)


def decay(*frequencies, seed=0):
    noise = 0.01 * np.random.default_rng(seed).standard_normal(len(T))
    return sum(np.exp(-0.005 * T) * np.cos(2 * np.pi * frequency * T) for frequency in frequencies) + noise


def test_the_modes_of_all_sets_are_one_table(tmp_path):
    sets = {"one": decay(0.1), "bad": [1.0], "two": decay(0.05, 0.2)}
    batch = fw.batch(sets, tmp_path / "modes.csv", procedure="modes")
    table = pd.read_csv(tmp_path / "modes.csv")
    assert table["Name"].tolist() == ["one", "two", "two"]
    np.testing.assert_allclose(table.iloc[:, 2], [0.1, 0.05, 0.2], atol=1e-4)
    assert [mode.damping for mode in batch["two"].components] == [
        mode.damping for mode in fw.modes(sets["two"]).components
    ]
    fw.batch(sets, tmp_path / "modes.xlsx", procedure="modes", sheet_each=True)
    rows = {sheet.title: len(list(sheet.values)) for sheet in openpyxl.load_workbook(tmp_path / "modes.xlsx")}
    assert rows == {"Summary": 4, "one": 2, "two": 3}


def test_columns_are_records_unless_each_file_is_one_set(tmp_path):
    pd.DataFrame({"t": T, "s1": decay(0.1), "s2": 2 * decay(0.1, seed=1)}).to_csv(tmp_path / "in.csv", index=False)
    assert len(fw.batch(tmp_path / "in.csv", procedure="modes", count=1)) == 2
    (together,) = fw.batch(tmp_path / "in.csv", procedure="modes", count=1, sets="sheets")
    first, second = together.components[0].shape
    assert abs(second / first) == pytest.approx(2, rel=0.01)


@pytest.fixture
def damaged(tmp_path):
    (folder := tmp_path / "in").mkdir()
    sound = 0.4 * np.column_stack([np.sin(0.1 * np.arange(4000)), np.sin(0.17 * np.arange(4000))])
    sound += 1e-3 * np.random.default_rng(0).standard_normal(sound.shape)
    sound[2000, 1] = 0.99
    soundfile.write(folder / "take.wav", sound, 8000, "PCM_24")
    log = pd.DataFrame({"t": T, "y": decay(0.1).round(4), "site": "north"})
    log.assign(y=log["y"].mask(T == 50)).to_csv(folder / "log.csv", index=False)
    np.save(folder / "trace.npy", np.where(T == 9, np.nan, decay(0.1)))
    (folder / "empty.csv").touch()
    return folder


def test_a_folder_is_repaired_into_another_and_only_the_damage_changes(damaged, tmp_path):
    batch = fw.batch(damaged, out := tmp_path / "out", procedure="repair", clicks=True, workers=1)
    assert [outcome.name for outcome in batch.failed] == ["empty"]
    assert sorted(file.name for file in out.iterdir()) == ["log.csv", "take.wav", "trace.npy.csv"]
    before, after = (soundfile.read(folder / "take.wav")[0] for folder in (damaged, out))
    assert (soundfile.info(batch["take"].saved).subtype, after.shape) == ("PCM_24", before.shape)
    assert after[2000, 1] == pytest.approx(0.4 * np.sin(340), abs=0.01)
    assert (before != after).sum() < 10
    log = pd.read_csv(out / "log.csv")
    assert (log["y"][50], set(log["site"])) == (pytest.approx(np.exp(-0.25), abs=0.05), {"north"})


def test_repair_never_replaces_an_original(damaged):
    before = (damaged / "log.csv").read_bytes()
    with pytest.raises(fw.ForewaveError, match="one of the inputs"):
        fw.batch(damaged, damaged, procedure="repair")
    assert (damaged / "log.csv").read_bytes() == before


def test_series_in_memory_are_repaired_side_by_side(tmp_path):
    y = np.where(T == 9, np.nan, decay(0.1))
    (outcome,) = fw.batch({"a": y}, tmp_path / "out.csv", procedure="repair")
    np.testing.assert_array_equal(outcome.y, fw.repair(y).y)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["a"], outcome.y)
