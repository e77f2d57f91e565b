"""A result as a table, a file or plain data."""

from dataclasses import asdict, dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from forewave.arrays import Floats, XValues
from forewave.data.axis import iso_text
from forewave.data.series import Series
from forewave.data.table import Column, Table
from forewave.io.formats import write_table
from forewave.models.arma.model import ArmaModel
from forewave.models.linear import LinearModel
from forewave.options.declarations import Options, option
from forewave.options.kinds import Flag
from forewave.procedures.auto import BACKTEST_ERROR, AutoResult
from forewave.procedures.fir_result import FirResult
from forewave.progress import tracked
from forewave.result import Member, Result


@dataclass(frozen=True)
class Extras(Options):
    """The columns beside time and output."""

    input: bool = option(False, Flag(), "Input", "Add the input data.")
    interval: bool = option(False, Flag(), "Interval", "Add the prediction interval.")
    orders: bool = option(False, Flag(), "Each order", "Add the output of each order or model.")


def output_table(result: Result, extras: Extras | None = None) -> Table:
    extras, output = extras or Extras(), result.output
    more: dict[str, Floats] = {}
    if extras.input:
        more["Input"] = result.prepared.input.on(output.axis)
    if extras.interval:
        blank = np.full(len(result.fitted), np.nan)
        more["Lower"], more["Upper"] = (result.stream(blank, edge) for edge in result.interval)
    if extras.orders:
        more |= {member.label: result.stream(member.fitted, member.predicted) for member in tracked(result.models)}
    columns = (Column(name, values, output.unit) for name, values in more.items())
    return Table((*output.table().columns, *columns), output.name)


def write(data: Result | Series | Table, path: str | Path, format: str | None = None, **extras: bool) -> None:
    """Save time and output. `format` overrides the extension; `input`, `interval` and `orders` add columns."""
    if isinstance(data, Result):
        data = output_table(data, Extras().changed(**extras))
    write_table(data.table() if isinstance(data, Series) else data, path, format)


def as_data(result: Result) -> dict[str, Any]:
    """The result in the types that JSON has: dates as ISO text, roots as [re, im], no value as None."""
    arrays = ("x", "y", "predicted_x", "predicted", "lower", "upper")
    return {
        "title": result.title,
        **{name: plain(getattr(result, name)) for name in arrays},
        "r2": result.r2,
        "held_out": result.held_out and asdict(result.held_out),
        "notes": list(result.notes),
        "models": [_member_data(member) for member in tracked(result.models)],
        **(_fir_data(result) if isinstance(result, FirResult) else {}),
        **(_auto_data(result) if isinstance(result, AutoResult) else {}),
    }


def _auto_data(result: AutoResult) -> dict[str, Any]:
    table = result.selection
    weights = [member.weight for member in result.models]
    rows = zip_longest(table.labels, plain(table.scores[BACKTEST_ERROR]), weights, fillvalue=0.0)
    return {
        "period": result.period,
        "components": [component.as_dict() for component in result.components],
        "candidates": [dict(zip(("label", "backtest_error", "weight"), row, strict=True)) for row in rows],
    }


def _fir_data(result: FirResult) -> dict[str, Any]:
    return {"taps": plain(result.taps), "rank": result.rank, "mae": result.held_out and result.held_out.mae}


def _member_data(member: Member) -> dict[str, Any]:
    data = {"label": member.label, "weight": member.weight, "predicted": plain(member.predicted)}
    if isinstance(model := member.model, LinearModel):
        roots = np.column_stack([model.roots.real, model.roots.imag])
        data |= {
            "order": member.order,
            "ar": plain(model.ar),
            "ma": plain(model.ma),
            "constant": model.constant,
        }
        data["roots"] = roots.tolist()
    if isinstance(model, ArmaModel):
        errors = model.coefficient_errors
        data["coefficient_errors"] = None if errors is None else plain(errors)
        data["zeros"] = [[zero.real, zero.imag] for zero in model.zeros.tolist()]
        status = ("starts", "reached", "converged", "on_boundary", "log_likelihood")
        data |= {name: getattr(model, name) for name in status}
    return data


def plain(values: XValues) -> list[Any]:
    if values.dtype.kind == "M":
        return list(iso_text(values).tolist())
    finite = np.isfinite(values)
    return list((values if finite.all() else np.where(finite, values.astype(object), np.array(None))).tolist())
