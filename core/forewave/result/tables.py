"""A forecast as columns, and as the parts of its summary."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from forewave.arrays import Floats
from forewave.data.table import Column, Role, Table
from forewave.errors import ForewaveError
from forewave.models.modes.table import ComponentTable
from forewave.progress import tracked
from forewave.result.base import Extras
from forewave.result.summary import Block, coefficient_block, number
from forewave.wording import counted

if TYPE_CHECKING:
    from forewave.result.forecast import Result

_MOST_TABLES = 3  # of coefficients in one summary: those of the heaviest models


def side_by_side(result: "Result") -> dict[str, Floats]:
    """The columns of `to_frame`."""
    ahead = {"forecast": result.predicted, "lower": result.lower, "upper": result.upper}
    return {
        "actual": result.prepared.input.on(result.axis),
        "fit": result.stream(result.fitted, np.full(result.n, np.nan)),
        **{name: _ahead(result, values) for name, values in ahead.items()},
    }


def output_table(result: "Result", extras: Extras) -> Table:
    data, content = result.prepared.data, extras.content or "stream"
    if content == "modes":
        if not result.components:
            raise ForewaveError("This result has no modes: use Modes, or choose other content.", "content")
        return ComponentTable(result.components, data.axis.step_unit, data.unit).table()
    only_ahead = content == "forecast"
    axis = result.predicted_axis if only_ahead else result.axis
    more: dict[str, Floats] = {}
    if extras.input and content != "table":
        more["Input"] = result.prepared.input.on(axis)
    if content in ("stream", "extended"):
        table = (result.output if content == "stream" else result.extended).table()
        if extras.interval:
            more["Lower"], more["Upper"] = (_ahead(result, edge) for edge in result.band)
    else:
        ahead = {"forecast": result.predicted, "lower": result.lower, "upper": result.upper}
        roles = ahead if only_ahead else side_by_side(result)
        x = replace(data, axis=axis).table().columns[0]
        columns = (Column(role, values, data.unit, role=cast(Role, role)) for role, values in roles.items())
        table = Table((x, *columns), data.name, summary=result.summary())
    for member in tracked(result.models if extras.orders else ()):
        more[member.label] = member.predicted if only_ahead else result.stream(member.fitted, member.predicted)
    return replace(table, columns=(*table.columns, *(Column(name, values, data.unit) for name, values in more.items())))


def _ahead(result: "Result", values: Floats) -> Floats:
    return result.stream(np.full(len(result.prepared.data), np.nan), values)


def summary_blocks(result: "Result") -> list[Block]:
    prepared, data, ahead = result.prepared, result.prepared.data, result.predicted_axis
    lines = [f"{counted(len(data), 'point')} from {data.axis.text(0)} to {data.axis.text(-1)}"]
    lines += [f"{counted(result.n, 'predicted point')} from {ahead.text(0)} to {ahead.text(-1)}"] if result.n else []
    lines += [step.describe() for step in prepared.steps]
    blocks = [Block(f"{data.name} ({data.unit})" if data.unit else data.name, lines)]
    for inverse in prepared.inverses:
        if described := inverse.terms():
            blocks.append(coefficient_block("Trend", described[1], [described[0]]))
    if effects := prepared.effects:
        forms = [f"{name}: {effects.regression.form(index)}" for index, name in enumerate(effects.regression.names)]
        changed = data.name if all(step.linear for step in prepared.steps) else f"ln {data.name}"
        lines = [f"Each value is the lasting change in {changed} for one unit more, on average.", *forms]
        blocks.append(coefficient_block("Regressors", result.effects, lines))
    members = result.models
    if members[1:]:
        rows = [(member.label, f"{member.weight:.1%}") for member in members]
        blocks.append(Block("Models", rows=[("Model", "Weight"), *rows]))
    for member in sorted(members, key=lambda member: member.weight)[: -_MOST_TABLES - 1 : -1]:
        if (coefficients := member.model.coefficients()) or member.model.remarks():
            blocks.append(coefficient_block(member.label, coefficients, member.model.remarks()))
    if result.components:
        table = ComponentTable(result.components, data.axis.step_unit, data.unit)
        blocks.append(Block("Components", rows=[table.headings, *table.cells()]))
    scores = [] if result.r2 is None else [("r² of the fit", number(result.r2))]
    if held := result.held_out:
        scores += [(name, number(value, 4)) for name, value in held.named().items() if value is not None]
    return [*blocks, Block("Scores", rows=[("Score", "Value"), *scores])] if scores else blocks
