"""Text as people and instruments write it."""

import subprocess
import sys

import numpy as np
import pytest

from forewave import read
from forewave.errors import ForewaveError
from forewave.io.infer import text as text_reader
from forewave.io.infer.dataset import guess, has_choice, series_from
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import parse_text

X = [0, 0.5, 1, 1.5, 2, 2.5]
Y = [1234.5, -2345.25, 0.125, 4.5, 7, 8.75]
NAN = np.nan


def series(text, **options):
    pick = ReadOptions(**options)
    return series_from(parse_text(text, pick), pick)


def lines(pattern="{},{}", end="\n"):
    return "".join(pattern.format(x, y) + end for x, y in zip(X, Y, strict=True))


def commas(text):
    return text.translate(str.maketrans(",.", ".,"))


SAME = {
    "no header": lines(),
    "semicolons": "t;v\n" + lines("{};{}"),
    "bars": "t|v\n" + lines("{}|{}"),
    "markdown": "| t | v |\n|---|---|\n" + lines("| {} | {} |"),
    "spaces": "time (s) v (mV)\n" + lines("  {:6} {:10}"),
    "old Mac": "t,v\r" + lines(end="\r"),
    "double spaced": "t,v\r\r\n" + lines(end="\r\r\n"),
    "quoted": '"t","v"\n' + lines('"{}","{}"'),
    "name on two lines": '"t","Level\n(m)"\n' + lines(),
    "decimal commas": "t;v\n" + commas(lines("{};{}")),
    "decimal commas and tabs": commas(lines("{}\t{}")),
    "decimal commas and spaces": commas(lines("{} {}")),
    "decimal commas in quotes": lines('"{}";"{}"').replace(".", ",").replace(";", ","),
    "thousands": lines('{},"{:,}"'),
    "thousands points": commas(lines("{};{:,}")),
    "thousands spaces": lines("{};{:,}").replace(",", "\u202f"),
    "money": lines("{}\t${:,}"),
    "units in cells": lines("{} s,{} V"),
    "Fortran": lines("{:.5E} {:.5E}").replace("E", "D"),
    "minus sign": lines().replace("-", "−"),
    "accounts": lines().replace("-2345.25", "(2345.25)"),
    "comments": "# made 1,2\n% by 3\n" + lines().replace("1,0.125", "# 9,9\n1,0.125 # ok"),
    "titles": "Run 7, second try\nGain,5\nRate,2\n\nt,v\ns,V\n" + lines(),
    "count of rows": "6\n" + lines("{} {}"),
    "footer": "t,v\n" + lines() + ",\nTotal,99\nExported 2024-01-01\n",
    "unlabelled total": "t,v\n" + lines() + ",99\n",
    "empty rows": "t,v\n\n" + lines().replace("1,0.125", "\n,\n  \n1,0.125"),
    "repeated header": "t,v\n" + lines().replace("1.5,", "t,v\n1.5,"),
    "trailing separators": "sep=,\nt,v,\n" + lines("{},{},"),
    "summary below": "t,v\n" + lines() + "\nn,mean\n6,-181\n",
    "uneven tabs": lines("{}\t{}").replace("1\t", "1\t\t"),
    "cut off": lines() + "1",
    "text first": "site,t,v\n" + lines("A 1,{},{}"),
    "x last": "v,t\n" + lines("{1},{0}"),
    "newest first": "t,v\n" + "\n".join(reversed(lines().split())),
    "row numbers": ",time,v\n" + "".join(f"{at},{line}\n" for at, line in enumerate(lines().split())),
    "R": '"time" "v"\n' + "".join(f'"{at}" {x} {y}\n' for at, (x, y) in enumerate(zip(X, Y, strict=True), 1)),
    "along rows": f"t,{','.join(map(str, X))}\nv,{','.join(map(str, Y))}\n",
    "along rows, no names": f"{' '.join(map(str, X))}\n{' '.join(map(str, Y))}\n",
    "settings beside the data": "Record Length,6,,0,1234.5\nSource,CH1" + lines(",,,{},{}")[len(",,,0,1234.5\n,") :],
    "start and step in the heading": "X,CH1,Start,Increment,\nSequence,Volt,0.0e0,5.0e-1,\n"
    + "".join(f"{at},{y},\n" for at, y in enumerate(Y)),
    "LabVIEW": "LabVIEW Measurement\t\nWriter_Version\t2\n***End_of_Header***\n\nChannels\t1\t\nSamples\t6\t\n"
    "X0\t0,0E+0\t\nDelta_X\t5,0E-1\t\n***End_of_Header***\t\t\nX_Value\tForce\tComment\n" + commas(lines("\t{1}")),
}


@pytest.mark.parametrize("block", [20, text_reader.BLOCK])
@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_variations_give_the_same_series(text, block, monkeypatch):
    monkeypatch.setattr(text_reader, "BLOCK", block)
    found = series(text)
    assert (found.x.tolist(), found.y.tolist()) == (X, Y)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5\n3\n4", [5, 3, 4]),
        ("1\n2\n3\n", [1, 2, 3]),
        ("Level, in m\n1.5\n\n2.5\n3\n4\n", [1.5, NAN, 2.5, 3, 4]),
        ("1.5\n\n2.5\n\n3\n\n", [1.5, 2.5, 3]),
        ("v\n1,5\n7,2\n3,1\n", [1.5, 7.2, 3.1]),
        ("1,5\n7,02\n-3,1\n", [1.5, 7.02, -3.1]),
        ("1,5\n7\n3,1\n", [1.5, 7, 3.1]),
        ("1,234.5\n987.5\n1,100.0\n", [1234.5, 987.5, 1100]),
        ("1,5\n2,7\n3,1\n", [5, 7, 1]),
        ("5, 3, 4, 8, 1", [5, 3, 4, 8, 1]),
        ("[5.5, 3, 4]", [5.5, 3, 4]),
        ("5.5,\n3,\n4,\n", [5.5, 3, 4]),
        ("2024\nv\n5\n3\n4\n", [5, 3, 4]),
        ('1,"2,421"\n2,"1,454"\n3,"2,461"\n', [2421, 1454, 2461]),
        ("1,5\n2,ERR\n3,ERR\n4,6\n5,2\n", [5, NAN, NAN, 6, 2]),
        ("1\t987\n2\t1,020\n3\t1,234\n", [987, 1020, 1234]),
        ("1;2,421\n2;2,454\n3;2,461\n", [2.421, 2.454, 2.461]),
        ("1;2.421\n2;2.454\n3;2.461\n", [2.421, 2.454, 2.461]),
        ("t,v\n1,5\n2,NA\n3,#N/A\n4,\n5,.\n6,-\n7,nan\n8,inf\n9,6\n", [5, *[NAN] * 7, 6]),
        ("v\n5\n#N/A\n6\n", [5, NAN, 6]),
        ("1  5.5  9\n2       8\n3  6.5  7\n4  1.5  9\n", [5.5, NAN, 6.5, 1.5]),
        ("a,b\n3,1\n1,5\n4,2\n2,9\n", [3, 1, 4, 2]),
        ("Jan,3\nFeb,1\nMar,4\nTotal,8\n", [3, 1, 4]),
    ],
)
def test_values(text, expected):
    np.testing.assert_array_equal(series(text).y, expected)


@pytest.mark.parametrize(
    ("text", "option", "cure", "expected"),
    [
        ("12,5\n7,2\n9,1\n", "separator", {"decimal": "comma"}, [12.5, 7.2, 9.1]),
        ("12,5\n7,2\n9,1\n", "separator", {"separator": "comma", "y": 2}, [5, 2, 1]),
        ("1\t1,234\n2\t2,345\n3\t1,111\n", "decimal", {"decimal": "point"}, [1234, 2345, 1111]),
        ("1;987\n2;1.020\n3;1.234\n", "decimal", {"decimal": "comma"}, [987, 1020, 1234]),
        ("01/02/2024,5\n02/02/2024,3\n03/02/2024,4\n", "date_order", {"date_order": "dmy"}, [5, 3, 4]),
        ("0,5\n1,3\n2.5,4\n3.1,1\n", "resample", {"x": "none"}, [5, 3, 4, 1]),
        ("t,v,v\n1,5,1\n2,3,9\n", "y", {"y": 3}, [1, 9]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(text, option, cure, expected):
    with pytest.raises(ForewaveError) as caught:
        series(text, **{"y": "v"} if option == "y" else {})
    assert caught.value.option == option
    assert series(text, **cure).y.tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,v\n", "no rows of numbers"),
        ("t,v\n0,5,1,25\n1,0,2,75\n1,5,3,5\n", "commas seem to stand both"),
        ("t,v\n1,900\n2,950\n3,1,200\n4,800\n", "Line 4"),
        ("1 5 9\n2 8\n3 6 7\n4 1 9\n", "Line 2"),
        ("1,5 V\n2,3 mV\n3,4 V\n4,7 mV\n5,1 V\n", "cannot be read as numbers"),
        ("\0\1\2\3\4\5 1,2\n", "not text"),
        ("2024-01-01\n2024-01-02\n", "no column of values"),
    ],
)
def test_what_cannot_be_read_gets_a_message(text, message):
    with pytest.raises(ForewaveError, match=message):
        series(text)


def test_a_stray_word_is_a_gap_with_a_note():
    found = series("t,v\n1,5\n2,1_000\n3,4\n4,6\n")
    np.testing.assert_array_equal(found.y, [5, NAN, 4, 6])
    assert any('"1_000" in row 2' in note for note in found.notes)


def test_a_decimal_comma_far_down_the_file_is_found():
    found = series("".join(f"{at};{at % 7}\n" for at in range(30_000)) + "30000;0,500\n30001;1\n")
    assert found.y[-2] == 0.5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, tmp_path):
    (tmp_path / "a.csv").write_text("Zeit;Größe (°C)\n" + lines("{};{}"), encoding=encoding)
    assert read(tmp_path / "a.csv", x="ZEIT", y="größe").name == "Größe (°C)"


def test_column_numbers_count_text_columns_and_the_notes_name_them():
    table = parse_text("site,t,flag,a,b\n" + lines("A,{0},ok,{1},{1}"))
    assert guess(table, ReadOptions()) == ReadOptions(x=2, y=4)
    assert "column 5 (b) as y, and column 2 (t) as x" in series_from(table, ReadOptions(y="5")).notes[0]
    assert has_choice([table, table], ReadOptions()) and not has_choice([table], ReadOptions())
    for y, message in ((3, 'holds text, such as "ok"'), (6, r"The columns are 1 \(site\)"), ("flg", 'mean "flag"')):
        with pytest.raises(ForewaveError, match=message):
            series_from(table, ReadOptions(y=y))


def test_a_decimal_date_is_found_after_its_year_and_month():
    rows = [(1990 + at // 12, at % 12 + 1, 1990 + (at + 0.5) / 12, 300 + np.sin(at)) for at in range(2, 40)]
    text = "# (-99.99 missing)\n#            decimal     average\n#             date\n"
    found = series(text + "".join("{}  {:2}    {:.3f}      {:.2f}\n".format(*row) for row in rows))
    assert (found.name, found.x[0], found.axis.step, found.axis.sampling.season) == ("average", 1990.208, 1 / 12, 12)


def test_names_in_a_comment():
    assert series("# time volts\n" + lines("{} {}")).name == "volts"


def test_a_csv_with_dates_opens_without_pandas(tmp_path):
    (tmp_path / "a.csv").write_text("d,v\n2024-01-01,1\n2024-02-01,3\n2024-03-01,2\n")
    script = "import sys, forewave as fw; fw.read(sys.argv[1]).axis.beyond(2).x; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.csv"], text=True).strip() == "False"


WAVE = np.round(20 + 10 * np.sin(0.3 * np.arange(36)), 3) + 1e-4
MONTHS = np.arange("2019-01", "2022-01", dtype="datetime64[M]")


def rows(pattern):
    dated = zip(MONTHS.tolist(), WAVE.tolist(), strict=True)
    return "".join(pattern.format(n=n, d=d, y=y, other=y + 1) + "\n" for n, (d, y) in enumerate(dated))


def by_year(heading, count):
    lines = (",".join(map(str, [2019 + n, *row])) for n, row in enumerate(WAVE.reshape(-1, count).tolist()))
    return "\n".join([heading, *lines])


MONTHLY = {
    "a temperature called T": "date,RECORD,T_air,RH\n" + rows("{d},{n},{y},{other}"),
    "stamps after a station": "STATION;MESS_DATUM;TT\n" + rows("433;{d:%Y%m%d}00;{y}"),
    "month.year": "Month;v\n" + rows("{d:%m.%Y};{y}"),
    "year.month": "Month,v\n" + rows("{d:%Y.%m},{y}"),
    "a row a year": by_year("Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec", 12),
}


@pytest.mark.parametrize("text", MONTHLY.values(), ids=MONTHLY)
def test_monthly_layouts(text):
    found = series(text)
    assert found.y.tolist() == WAVE.tolist()
    assert (found.x == MONTHS).all()


def test_a_table_of_years_can_be_read_down_a_column():
    text = by_year(",Qtr1,Qtr2,Qtr3,Qtr4", 4)
    assert series(text).y.tolist() == WAVE.tolist()
    assert series(text, series_in="columns", y="Qtr2").y.tolist() == WAVE[1::4].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "0\n" + rows("{y}"),
        "0,1\n" + rows("{n}.0,{y}"),
        "0,1,2\n" + rows("{y},{other},{other}"),
        rows("{y}") + f"\n{WAVE.sum()}\n",
    ],
)
def test_numbered_headings_and_bare_totals_are_no_data(text):
    assert series(text).y.tolist() == WAVE.tolist()


def test_a_signal_may_start_at_zero():
    assert len(series("\n".join(f"{np.sin(0.3 * t):g}" for t in range(30)))) == 30


def test_a_doubtful_point_between_semicolons_is_noted():
    assert "2.000" in " ".join(series("t;v\n1;2.000\n2;2.296\n3;2.565\n").notes)


def test_accounting_numbers_and_names_of_two_levels():
    assert series("t,v\n1, $-  \n2, $2.50 \n3, $(1.25)\n").y.tolist() == [0, 2.5, -1.25]
    assert series("Price,Close,High\nTicker,A,A\nDate,,\n" + rows("{d},{y},{other}")).name == "Close"
