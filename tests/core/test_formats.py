"""Saving and reading back, limits, and safe replacement of files."""

import datetime
import io
import struct
import wave
import zipfile

import numpy as np
import olefile
import openpyxl
import pytest
import xlrd

from awkward_tables import DATES, NUMBERS, SAVED, assert_same_bits, dated_table, number_table
from forewave import read
from forewave.data.table import Column, Table
from forewave.errors import Cancelled, ForewaveError
from forewave.io.formats import (
    FORMATS,
    check_fits,
    limits,
    replacing,
    spss,
    systat,
    table_bytes,
    table_text,
    write_table,
    write_tables,
)
from forewave.io.reading import parse_text, read_tables
from forewave.progress import watched


@pytest.mark.parametrize("key", SAVED)
def test_numbers_come_back_bit_for_bit_under_any_file_name(key, tmp_path):
    write_table(number_table(), tmp_path / "out.bin", key)
    (table,) = read_tables(tmp_path / "out.bin")
    assert [column.name for column in table.columns] == ["Größe µ", "_=1+1" if key in ("csv", "ascii") else "=1+1"]
    assert_same_bits(table.columns[1].values, NUMBERS)


@pytest.mark.parametrize("key", SAVED)
@pytest.mark.parametrize("dates", DATES.values(), ids=DATES)
def test_dates_come_back(key, dates, tmp_path):
    write_table(dated_table(dates), tmp_path / "out", key)
    np.testing.assert_array_equal(read(tmp_path / "out").x, dates)


def test_other_libraries_read_the_workbooks():
    cells = list(openpyxl.load_workbook(io.BytesIO(table_bytes(number_table(), "xlsx"))).active["B"])
    assert (cells[0].value, cells[0].data_type) == ("=1+1", "s")
    assert_same_bits([cell.value for cell in cells[1:]], NUMBERS)
    book = openpyxl.load_workbook(io.BytesIO(table_bytes(dated_table(DATES["minutes"]), "xlsx")))
    assert book.active["A3"].value == datetime.datetime(2024, 2, 28, 23, 6)
    for key, version, stream in (("xls97", 80, "Workbook"), ("xls95", 50, "Book")):
        data = table_bytes(number_table(), key)
        assert olefile.OleFileIO(data, raise_defects=olefile.DEFECT_INCORRECT).listdir() == [[stream]]
        book = xlrd.open_workbook(file_contents=data)
        assert book.biff_version == version
        assert book.sheet_by_index(0).row_values(0) == ["Größe µ", "=1+1"]
        assert_same_bits([None if v == "" else v for v in book.sheet_by_index(0).col_values(1, 1)], NUMBERS)
        book = xlrd.open_workbook(file_contents=table_bytes(dated_table(DATES["days"]), key))
        assert book.sheet_by_index(0).cell_type(1, 0) == xlrd.XL_CELL_DATE


@pytest.mark.parametrize("key", ["xlsx", "xls97", "xls95"])
def test_several_sheets_get_legal_distinct_names(key, tmp_path):
    names = ["a/b", "A:B", "x" * 40, "x" * 41, "", "<&>"]
    tables = [Table((Column("v", np.arange(9.0) + at),), name) for at, name in enumerate(names)]
    write_tables(tables, tmp_path / "many", key)
    back = read_tables(tmp_path / "many")
    assert [table.name for table in back] == ["a_b", "A_B_2", "x" * 31, "x" * 29 + "_2", "Data", "<&>"]
    assert read(tmp_path / "many", sheet="data").y[0] == read(tmp_path / "many", sheet=5).y[0] == 4


def test_text_columns_stay_text():
    table = Table((Column("File", np.array(["=cmd()", "a,b"])), Column("r2", np.array([0.5, np.nan]))))
    assert table_text(table) == 'File,r2\n_=cmd(),0.5\n"a,b",\n'
    cell = openpyxl.load_workbook(io.BytesIO(table_bytes(table, "xlsx"))).active["A2"]
    assert (cell.value, cell.data_type) == ("=cmd()", "s")


def test_clipboard_text_uses_the_decimal_mark():
    table = Table((Column("t", np.arange(3.0), "s"), Column("@v", np.array([0.1 + 0.2, np.nan, -1e-300]))))
    text = table_text(table, "\t", ",")
    assert text == "t (s)\t_@v\n0\t0,30000000000000004\n1\t\n2\t-1e-300\n"
    assert_same_bits(parse_text(text).columns[1].values, table.columns[1].values)


def test_forbidden_names_are_made_legal():
    names = ["all", "a", "A", "1st try.", "", "Größe µ", "é" * 50]
    assert spss.legal_names(names) == ["v_all", "a", "A_2", "v_1st_try", "v", "Größe_µ", "é" * 32]
    assert systat.legal_names(["cost $", "Order 100", "Order 101", "=1"]) == ["COST", "ORDER_10", "ORDER__2", "V1"]


@pytest.mark.parametrize("width", [15, 16, 17, 32, 33])
def test_systat_rows_of_several_pieces(width, tmp_path):
    values = np.random.default_rng(0).normal(size=(width, 5))
    write_table(Table(tuple(Column("v", row) for row in values)), tmp_path / "a.syd")
    assert_same_bits([column.values for column in read_tables(tmp_path / "a.syd")[0].columns], values)


def test_lotus_integers_formulas_and_small_numbers(tmp_path):
    def record(kind, layout, *values):
        return struct.pack(f"<HH{layout}", kind, struct.calcsize(f"<{layout}"), *values)

    cells = record(0x0D, "BHHh", 255, 0, 0, -7) + record(0x10, "BHHd3x", 255, 0, 1, 2.5)
    (tmp_path / "a.wk1").write_bytes(record(0, "H", 0x406) + cells + record(1, ""))
    assert read(tmp_path / "a.wk1").y.tolist() == [-7, 2.5]
    cells = record(0x18, "HBBh", 0, 0, 0, -14) + record(0x18, "HBBh", 1, 0, 0, 3 << 4 | 5)
    cells += record(0x17, "HBB10s", 2, 0, 0, bytes.fromhex("00000000000000A000C0"))
    (tmp_path / "a.wk3").write_bytes(record(0, "H24x", 0x1000) + cells + record(1, ""))
    assert read(tmp_path / "a.wk3").y.tolist() == [-7, 0.15, -2.5]


@pytest.mark.parametrize("key", ["xls97", "xls95", "wk1", "wk3", "xlsx"])
def test_too_many_rows_are_refused_before_writing(key, tmp_path):
    check_fits(FORMATS[key], FORMATS[key].rows, 2)
    with pytest.raises(ForewaveError, match=r"holds at most .* rows.* Save as .*csv") as caught:
        write_table(Table((Column("v", np.zeros(FORMATS[key].rows + 1)),)), tmp_path / "out", key)
    assert caught.value.option == "format"
    assert not list(tmp_path.iterdir())


def test_unknown_formats_and_too_many_sheets_are_refused(tmp_path):
    with pytest.raises(ForewaveError, match=r"End it in one of \.csv"):
        write_table(number_table(), tmp_path / "out.doc")
    with pytest.raises(ForewaveError, match="The formats are csv"):
        write_table(number_table(), tmp_path / "out.csv", "doc")
    with pytest.raises(ForewaveError, match=r"1 sheet.*Save as xlsx"):
        write_tables([number_table()] * 2, tmp_path / "out.csv")


def cancel(_):
    raise Cancelled


def test_a_failed_or_cancelled_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(ForewaveError, match="No space left"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    with pytest.raises(Cancelled), watched(cancel):
        write_table(number_table(), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]
    with pytest.raises(ForewaveError, match="Could not save"):
        write_table(number_table(), tmp_path / "absent" / "out.csv")


def test_reading_can_be_cancelled(tmp_path):
    write_table(number_table(), tmp_path / "a.csv")
    with pytest.raises(Cancelled), watched(cancel):
        read_tables(tmp_path / "a.csv")


def test_a_sheet_keeps_its_column_numbers_below_titles_and_above_totals(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Made in", 2024])
    sheet = book.create_sheet("Levels")
    rows = [[None, datetime.date(2024, month, 1), "ok", month**2 + 0.5] for month in range(1, 11)]
    rows[3][3], rows[4][3] = "#N/A", "25,5"
    for row in [
        ["Report"],
        [],
        [None, "Month", "Flag", "Level"],
        [None, None, None, "m"],
        *rows,
        [None, "Total", None, 9],
    ]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    series = read(tmp_path / "a.xlsx", x=2, y=4)
    assert (series.name, series.unit, series.axis.step_unit) == ("Level", "m", "month")
    np.testing.assert_array_equal(series.y, [1.5, 4.5, 9.5, np.nan, 25.5, 36.5, 49.5, 64.5, 81.5, 100.5])
    np.testing.assert_array_equal(read(tmp_path / "a.xlsx").y, series.y)


def test_wav(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((2, 2, 8000, 0, "NONE", ""))
        sound.writeframes(struct.pack("<6h", 0, 1, 16384, 2, -32768, 4))
    series = read(tmp_path / "a.wav")
    assert (series.y.tolist(), series.axis.step) == ([0, 0.5, -1], 1 / 8000)
    assert (read(tmp_path / "a.wav", y="channel 2").y * 32768).tolist() == [1, 2, 4]


def test_npy(tmp_path):
    x, y = np.arange(9) / 4, np.sin(np.arange(9))
    for array in (np.c_[x, y], np.array([x, y]), np.rec.fromarrays([x, y], names="t,v")):
        np.save(tmp_path / "a.npy", array)
        series = read(tmp_path / "a.npy")
        assert_same_bits([series.x, series.y], [x, y])
    for array in (np.array([{}, 1]), np.zeros((2, 2, 2))):
        np.save(tmp_path / "a.npy", array)
        with pytest.raises(ForewaveError, match="Could not read"):
            read(tmp_path / "a.npy")


def test_files_past_the_limits_are_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/sharedStrings.xml", bytes(10**6))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "sparse.xlsx")
    monkeypatch.setattr(limits, "MOST_BYTES", 10**5)
    for name in ("bomb.xlsx", "sparse.xlsx"):
        with pytest.raises(ForewaveError, match="the limit is"):
            read_tables(tmp_path / name)
    monkeypatch.setattr(limits, "MOST_VALUES", 100)
    for key in SAVED:
        write_table(number_table(), tmp_path / "a", key)
        with pytest.raises(ForewaveError, match="the limit is 100 values"):
            read_tables(tmp_path / "a")


@pytest.mark.parametrize("key", [key for key in SAVED if key not in ("csv", "ascii")])
def test_a_truncated_file_gets_a_message(key, tmp_path):
    data = table_bytes(number_table(), key)
    (tmp_path / "cut").write_bytes(data[: len(data) // 2])
    with pytest.raises(ForewaveError, match="damaged"):
        read(tmp_path / "cut")


@pytest.mark.parametrize("key", ["wk1", "wk3", "systat", "csv", "ascii"])
def test_damaged_files_give_a_series_or_a_message(key, tmp_path):
    rng, whole, refused = np.random.default_rng(1), table_bytes(dated_table(DATES["minutes"]), key), 0
    for _ in range(150):
        data = bytearray(whole)
        for at in rng.integers(len(data) - 8, size=rng.integers(1, 4)):
            data[at : at + rng.integers(3)] = rng.bytes(rng.integers(3))
        (tmp_path / "a").write_bytes(data)
        try:
            series = read(tmp_path / "a")
            assert len(series.x) == len(series.y) and (series.x[1:] > series.x[:-1]).all()
        except ForewaveError as error:
            assert error.__cause__ is None or key not in ("csv", "ascii"), data
            refused += 1
    assert 0 < refused < 150
