"""Which sheet and columns to take: those that the user names, or else the best guess."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.infer.complex_parts import complex_pair
from forewave.io.infer.heading import split_unit
from forewave.io.infer.pick import ReadOptions, Wanted, each_of, is_none
from forewave.io.infer.roles import candidates, guess_x, only_counts

_FIGURES = re.compile(r"\W*\d")


@dataclass(frozen=True)
class Choice:
    """Columns by index. `x` is None where rows are counted; `values` are all that might be y, best first.

    `imag` has the imaginary part of each channel, or is empty.
    """

    x: int | None
    channels: tuple[int, ...]
    values: tuple[int, ...]
    imag: tuple[int, ...] = ()
    regressors: tuple[int, ...] = ()

    @property
    def y(self) -> int:
        return self.channels[0]


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _find(wanted: int | str, names: Sequence[tuple[str, str]], noun: str, option: str) -> int:
    """The index of a name or number. Each item has a short and a full name."""
    if isinstance(wanted, str):
        for form in (str, _plain, lambda name: _plain(split_unit(name)[0])):
            asked = wanted if form is str else _plain(wanted)
            found = [index for index, own in enumerate(names) if asked in map(form, own)]
            if len(found) > 1:
                raise ForewaveError(
                    f'{noun.capitalize()}s {found[0] + 1} and {found[1] + 1} are both "{wanted}". Give the number.',
                    option,
                )
            if found:
                return found[0]
    number = int(wanted) if re.fullmatch(r"\d{1,9}", str(wanted)) else 0
    if 1 <= number <= len(names):
        return number - 1
    if isinstance(wanted, int) and any(str(wanted) in own for own in names):
        return _find(str(wanted), names, noun, option)
    nearest = get_close_matches(str(wanted), [name for name, _ in names[:1000]], n=1) if not number else []
    choices = ", ".join(f"{index} ({name})" for index, (name, _) in enumerate(names[:12], 1))
    more = f", and so on to {len(names):,}" if len(names) > 12 else ""
    hint = f' Did you mean "{nearest[0]}"?' if nearest else ""
    raise ForewaveError(f"There is no {noun} {wanted!r}.{hint} The {noun}s are {choices}{more}.", option)


def sheet_of(tables: Sequence[Table], pick: ReadOptions) -> Table:
    """The table that `pick.sheet` names, or else the first that is shown and holds more than a few notes."""
    if pick.sheet is not None:
        return tables[_find(pick.sheet, [(table.name, table.name) for table in tables], "sheet", "sheet")]
    return main_sheets(tables)[0]


def shown(tables: Sequence[Table]) -> list[Table]:
    """The sheets that hold data. Hidden ones count only for want of others."""
    filled = [table for table in tables if len(table)]
    return [table for table in filled if not table.is_hidden] or filled or list(tables)


def main_sheets(tables: Sequence[Table]) -> list[Table]:
    """Those of them that hold more than a few notes."""
    enough = min(8, max(map(len, shown(tables))))
    return [table for table in shown(tables) if len(table) >= enough]


def column_index(table: Table, wanted: int | str, option: str = "y") -> int:
    """The index of a column given by name, in any letter case, or by number from 1."""
    return _find(wanted, [(column.name, column.heading) for column in table.columns], "column", option)


def column_indices(table: Table, wanted: Wanted | None, option: str) -> tuple[int, ...]:
    """The same for any number of columns. A name that holds a comma may have been taken for a list."""
    items = each_of(wanted)
    if len(items) > 1:
        whole = _plain(",".join(map(str, items))).replace(" ", "")
        for index, column in enumerate(table.columns):
            if "," in column.heading and whole in (
                _plain(name).replace(" ", "") for name in (column.name, column.heading)
            ):
                return (index,)
    return tuple(dict.fromkeys(column_index(table, item, option) for item in items))


def _refuse_unread_values(table: Table, y: int, x: int | None) -> None:
    """A counter is no answer while a later column holds numbers in a spelling that was not understood."""
    for index, column in enumerate(table.columns[y:], y):
        is_varied = len(column.labels) > len(table) / 3 and index not in (x, y)
        if is_varied and all(_FIGURES.match(label) for label in column.labels[:20]) and only_counts(table.columns[y]):
            raise ForewaveError(
                f"Column {y + 1} only counts, and the values seem to be in column {index + 1}. {column.problem} "
                "Give each number a cell of its own, or choose y.",
                "y",
            )


def choose(table: Table, pick: ReadOptions) -> Choice:
    if not len(table):
        raise ForewaveError(f"{table.name or 'The table'} holds no rows of numbers. Choose another sheet.", "sheet")
    channels, regressors = column_indices(table, pick.y, "y"), column_indices(table, pick.regressors, "regressors")
    imag = () if is_none(pick.imag) else column_indices(table, pick.imag, "imag")
    taken, counted = {*channels, *imag, *regressors}, pick.counts_rows
    x = guess_x(table, taken) if counted or pick.x is None else column_index(table, pick.x, "x")
    values = candidates(table, x)
    if not channels:
        channels = tuple(index for index in values if index not in taken)[:1]
        if not channels:
            problems = [column.problem for column in table.columns if column.problem]
            cause = f" {problems[-1]}" if problems else ""
            raise ForewaveError(f"There is no column of values to predict, only times or text.{cause}", "y")
        _refuse_unread_values(table, channels[0], x)
        if pick.imag is None and (pair := complex_pair(table, channels[0])):
            channels, imag = pair[:1], pair[1:]
    if imag and (len(imag) != len(channels) or set(imag) & set(channels)):
        raise ForewaveError("Each y column needs one other column for its imaginary part.", "imag")
    if both := set(regressors) & {*channels, *imag}:
        name = table.columns[min(both)].name
        raise ForewaveError(f"{name} cannot be both predicted and a regressor. Choose another column.", "regressors")
    return Choice(None if counted else x, channels, values, imag, regressors)
