"""A model in words and tables: its equation, its coefficients and its components."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from forewave.arrays import Floats
from forewave.data.axis import Axis
from forewave.diagnostics.components import MOST_ROOTS, Modes, modes, trend
from forewave.ensemble.stepped import Stepped
from forewave.ensemble.summary import components_on
from forewave.models.arma.model import ArmaModel
from forewave.models.linear import LinearModel
from forewave.models.modes.component import Component
from forewave.models.modes.table import ComponentTable
from forewave.models.sinusoids.model import Sinusoids
from forewave.models.system.fir import FirModel
from forewave.procedures.auto import AutoResult
from forewave.result import Result
from forewave_app.views.diagnostic import ModelOptions, Picked, frequency_unit, pick
from forewave_app.views.grid import Cell, Rows

_COEFFICIENTS = ("Term", "Value", "Std. error")


class Term(NamedTuple):
    """A factor, times what `name` says. Each {} in that stands for one of `numbers`."""

    factor: float
    name: str = ""
    numbers: tuple[float, ...] = ()

    def text(self, digits: int | None) -> str:
        def written(number: float) -> str:
            return f"{number:.{digits}g}" if digits else repr(number)

        size = "" if abs(self.factor) == 1 and self.name else written(abs(self.factor))
        name = self.name.format(*map(written, self.numbers)).replace("+ -", "- ") if self.numbers else self.name
        return f"{'-' if self.factor < 0 else '+'} {f'{size} {name}'.strip()}"


_SHOCK = Term(1.0, "e[t]")


@dataclass(frozen=True, eq=False)
class Sheet:
    """`stems` are drawn on the `axes`. `polynomials` are the texts to copy, by name."""

    result: Result
    picked: Picked
    terms: Sequence[Term]
    coefficients: Rows
    stems: dict[str, tuple[Floats, Floats]]
    note: str
    components: Rows = field(default_factory=Rows)
    polynomials: dict[str, str] = field(default_factory=dict)
    axes: tuple[str, str] = ("Lag", "Coefficient")
    lagged: bool = True  # the stems stand at whole numbers

    def equation(self, digits: int | None = None, fits: Callable[[str], bool] = bool) -> str:
        """In full precision, or in so many digits. Terms near the end give way to an ellipsis until it `fits`."""
        pieces = [term.text(digits) for term in self.terms if term.factor]

        def joined(pieces: list[str]) -> str:
            text = f"y[t] = {' '.join(pieces)}".replace("= + ", "= ").replace("= - ", "= -")
            return text.replace("-", "−") if digits else text

        if fits(whole := joined(pieces)) or len(pieces) < 4:
            return whole

        def cut(count: int) -> str:
            return joined([*pieces[:count], "+ …", *pieces[-2:]])

        return cut(max(1, bisect_left(range(1, len(pieces) - 2), True, key=lambda count: not fits(cut(count)))))


def sheet_of(result: Result, options: ModelOptions) -> Sheet:
    labels = [model.label for model in result.blend.models]
    if isinstance(result, AutoResult):
        picked = pick(result, options.model, "Blend", whole_first=True)
    else:  # the highest order resolves the most components
        picked = pick(result, options.model if options.model in labels else labels[-1])
    model, axis, backward = picked.model, result.prepared.series.axis, result.backward
    if isinstance(model, FirModel):
        return _fir(result, picked, model)
    if isinstance(result, AutoResult) and model is result.blend:
        return _blend(result, picked)

    parts = model.linear_parts()
    part = max(parts, key=lambda weighted: weighted[0])[1]
    sheet = _linear(result, picked, part)
    if isinstance(model, Sinusoids):
        return _sinusoids(sheet, model)
    notes = [f"{getattr(part, 'label', 'This')} is one of {len(parts)} averaged."] if parts[1:] else []
    if result.prepared.inverses or (isinstance(model, Stepped) and model.prepared.inverses):
        notes.append("y is the transformed series.")
    notes += [part.status] if isinstance(part, ArmaModel) else []
    found = modes(part, axis.step, backward=backward) if len(part.ar) <= MOST_ROOTS else Modes((), ())
    return replace(sheet, components=_components(found, axis), note=" ".join([sheet.note, *notes]))


def _linear(result: Result, picked: Picked, model: LinearModel) -> Sheet:
    way = "+" if result.backward else "-"
    lags = {"a": np.arange(1.0, len(model.ar) + 1), "m": np.arange(1.0, len(model.ma) + 1)}
    terms = [Term(float(model.constant)), *(Term(a, f"y[t{way}{k}]") for k, a in enumerate(model.ar.tolist(), 1))]
    terms += [_SHOCK, *(Term(m, f"e[t{way}{k}]") for k, m in enumerate(model.ma.tolist(), 1))]
    names = ["c", *(f"{letter}{lag:.0f}" for letter, each in lags.items() for lag in each)]
    values = [float(model.constant), *model.ar.tolist(), *model.ma.tolist()]
    errors = model.coefficient_errors
    polynomials = {"[1, -a]": _listed(np.append(1.0, -model.ar))}
    polynomials |= {"[1, m]": _listed(np.append(1.0, model.ma))} if len(model.ma) else {}
    stems = {"a": (lags["a"], model.ar), "m": (lags["m"] + 0.15, model.ma)}
    note = f"The residuals e have SD {model.sigma:.4g}." + " Standard errors are not defined here." * (errors is None)
    return Sheet(result, picked, terms, _coefficients(names, values, errors), stems, note, polynomials=polynomials)


def _sinusoids(noise: Sheet, model: Sinusoids) -> Sheet:
    """The coefficients are those of the noise, if that is not white."""
    axis, backward, order = noise.result.prepared.series.axis, noise.result.backward, len(model.noise.ar)
    found, powers = components_on(model, axis, backward), trend(model, axis.step, backward=backward).tolist()
    terms = [*map(Term, powers, ("", "t", "t^2")), *map(_wave, found), Term(1.0, "n[t]") if order else _SHOCK]
    note = "t runs from the first point fitted. " + f"The coefficients are those of the noise n, AR({order}). " * (
        order > 0
    )
    note += "y is the transformed series. " * bool(noise.result.prepared.inverses)
    lines = np.array(sorted((part.frequency, part.amplitude) for part in found)).reshape(-1, 2).T
    return Sheet(
        noise.result,
        noise.picked,
        terms,
        noise.coefficients if order else Rows(),
        {"Sinusoid": (lines[0], lines[1])},
        note + noise.note,
        _components(Modes(found, ()), axis),
        noise.polynomials if order else {},
        (f"Frequency ({frequency_unit(axis)})", "Amplitude"),
        lagged=False,
    )


def _wave(part: Component) -> Term:
    decay, turns = "exp({} t) " * bool(part.damping), "({} t + {} t^2)" if part.sweep else "{} t"
    numbers = [-part.damping] * bool(part.damping) + [part.frequency] + [part.sweep / 2] * bool(part.sweep)
    return Term(part.amplitude, f"{decay}cos(2π·{turns} + {{}})", (*numbers, part.phase))


def _fir(result: Result, picked: Picked, model: FirModel) -> Sheet:
    taps = model.taps.tolist()
    terms = [*(Term(tap, f"u[t-{lag}]" if lag else "u[t]") for lag, tap in enumerate(taps)), _SHOCK]
    rows = _coefficients([f"h{lag}" for lag in range(len(taps))], taps, model.tap_errors)
    smallest = ": the input leaves some taps undetermined, and these are the smallest" * (model.rank < len(taps))
    note = f"Rank {model.rank} of {len(taps)}{smallest}. The residuals e have SD {model.sigma:.4g}."
    stems = {"h": (np.arange(float(len(taps))), model.taps)}
    return Sheet(
        result, picked, terms, rows, stems, note, polynomials={"[h]": _listed(model.taps)}, axes=("Lag", "Tap")
    )


def _blend(result: AutoResult, picked: Picked) -> Sheet:
    members = result.models
    cells = [(f"{place}. {member.label}", member.weight) for place, member in enumerate(members, 1)]
    terms = [Term(member.weight, f"({member.label})") for member in members]
    stems = {"Weight": (np.arange(1.0, len(members) + 1), result.blend.weights)}
    components = _components(Modes(result.components, ()), result.prepared.series.axis)
    rows = Rows(("Member", "Weight"), cells, (".1%",))
    return Sheet(result, picked, terms, rows, stems, result.title, components, axes=("Member", "Weight"))


def _coefficients(names: list[str], values: list[float], errors: Floats | None) -> Rows:
    """Terms that were not fitted are left out."""
    known: list[Cell] = [None] * len(values) if errors is None else errors.tolist()
    cells = list(zip(names, values, known, strict=True))
    return Rows(_COEFFICIENTS, [cell for cell in cells if cell[1] or cell[2]] or cells[:1], (".7g", ".3g"))


def _components(found: Modes, axis: Axis) -> Rows:
    table = ComponentTable(found.signal, axis.step_unit, noise=found.noise)
    return Rows(table.headings, table.cells())


def _listed(values: Floats) -> str:
    return str((values + 0.0).tolist())
