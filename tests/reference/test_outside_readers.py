"""Programs that Forewave has no part in read its files exactly: Gnumeric, PSPP and R."""

import csv
import os
import shutil
import subprocess

import numpy as np
import pytest

from awkward_tables import DATES, NUMBERS, assert_same_bits, dated_table, number_table
from forewave.io.formats import FORMATS, write_table
from forewave.io.reading import read_tables


def run(program, *arguments):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    return subprocess.run(
        [program, *map(str, arguments)], check=True, capture_output=True, encoding="utf-8", env=environment, timeout=120
    )


def saved(table, key, folder):
    path = folder / f"table{FORMATS[key].extensions[0]}"
    write_table(table, path, key)
    return path


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


def through_gnumeric(path, how):
    importer = ["-I", "Gnumeric_lotus:lotus"] * (path.suffix == ".wk3")
    out = path.with_name("out.csv")
    run("ssconvert", *importer, "-T", "Gnumeric_stf:stf_assistant", "-O", f"separator=, format={how}", path, out)
    return rows_of(out)


@pytest.mark.parametrize("key", ["csv", "ascii", "xlsx", "xls97", "xls95", "wk3", "wk1"])
def test_gnumeric_reads_every_digit(key, tmp_path):
    names, *rows = through_gnumeric(saved(number_table(), key, tmp_path), "raw")
    assert names == ["Größe µ", "_=1+1" if key in ("csv", "ascii") else "=1+1"]
    np.testing.assert_array_equal([float(row[1] or "nan") for row in rows], NUMBERS)  # it shows -0 as 0


@pytest.mark.parametrize("key", ["xlsx", "xls97", "xls95", "wk3", "wk1"])
def test_gnumeric_sees_dates(key, tmp_path):
    rows = through_gnumeric(saved(dated_table(DATES["days"]), key, tmp_path), "automatic")
    assert rows[1][0] == "2024/02/20"


def test_an_ods_file_from_gnumeric_opens(tmp_path):
    table = dated_table(DATES["minutes"])
    run("ssconvert", saved(table, "xlsx", tmp_path), tmp_path / "table.ods")
    dates, levels = read_tables(tmp_path / "table.ods")[0].columns
    np.testing.assert_array_equal(dates.values, DATES["minutes"])
    assert_same_bits(levels.values, table.columns[1].values)


def test_pspp_reads_every_bit_and_the_dates(tmp_path):
    done = run("pspp-convert", saved(number_table(), "sav", tmp_path), tmp_path / "out.csv")
    assert not done.stderr
    assert_same_bits([row[1].strip() or "nan" for row in rows_of(tmp_path / "out.csv")[1:]], NUMBERS)
    run("pspp-convert", saved(dated_table(DATES["minutes"]), "sav", tmp_path), tmp_path / "out.csv")
    assert rows_of(tmp_path / "out.csv")[2][0] == "02/28/2024 23:06:00"


@pytest.mark.parametrize(("key", "reader"), [("sav", "read.spss"), ("systat", "read.systat")])
def test_r_reads_every_bit(key, reader, tmp_path):
    script = f'writeBin(foreign::{reader}(commandArgs(TRUE)[1])[[2]], commandArgs(TRUE)[2], endian="little")'
    run("Rscript", "-e", script, saved(number_table(), key, tmp_path), tmp_path / "out.bin")
    assert_same_bits(np.fromfile(tmp_path / "out.bin", "<f8"), NUMBERS)


@pytest.mark.parametrize("name", ["Iris.syd", "HillRace.SYD"])
def test_files_that_systat_wrote_read_as_in_r(name, tmp_path):
    script = (
        f'path <- system.file("files", "{name}", package="foreign"); cat(path); table <- foreign::read.systat(path);'
        'writeBin(unlist(Filter(is.numeric, table), use.names=FALSE), commandArgs(TRUE)[1], endian="little")'
    )
    (table,) = read_tables(run("Rscript", "-e", script, tmp_path / "out.bin").stdout)
    values = np.concatenate([column.values for column in table.columns if not column.problem])
    assert_same_bits(values, np.fromfile(tmp_path / "out.bin", "<f8"))
