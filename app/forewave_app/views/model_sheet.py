"""A model in words and tables: its equation, its coefficients and its components."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from forewave.arrays import Floats
from forewave.diagnostics.components import MOST_ROOTS, Modes, of_roots
from forewave.models.coefficient import Coefficient
from forewave.models.model import Model
from forewave.models.modes.component import Component
from forewave.models.modes.table import ComponentTable
from forewave.result import Result
from forewave_app.views.diagnostic import ModelOptions, Picked, frequency_unit, pick, whole_name
from forewave_app.views.grid import Rows
from forewave_app.views.modes_table import ComponentRows


class Term(NamedTuple):
    """A factor, times what `name` says. Each {} in that stands for one of `numbers`."""

    factor: float
    name: str = ""
    numbers: tuple[float, ...] = ()

    def text(self, digits: int | None) -> str:
        def written(number: float) -> str:
            return f"{number:.{digits}g}" if digits else repr(number)

        if isinstance(self.factor, complex):
            return f"+ ({written(self.factor).strip('()')}) {self.name}".strip()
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
    components: ComponentRows = field(default_factory=ComponentRows)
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
    if result.blend.orders:  # the highest order resolves the most components
        picked = pick(result, options.model if options.model in labels else labels[-1])
    else:
        picked = pick(result, options.model, whole_name(result), whole_first=True)
    return _blend(result, picked) if picked.model is result.blend else _single(result, picked)


def _single(result: Result, picked: Picked) -> Sheet:
    model, prepared = picked.model, result.prepared
    coefficients, waves = (*model.baseline(prepared.history), *model.coefficients()), model.modes(prepared.history)
    way = "[t+" if result.backward else "[t-"
    terms = [Term(c.value, c.term.replace("[t-", way)) for c in coefficients if c.term is not None]
    terms += [*map(_wave, waves), _SHOCK]
    remarks = [*model.remarks(), *["t runs from the first point fitted."] * bool(waves)]
    remarks += ["Standard errors are not defined here."] * (
        bool(coefficients) and not any(c.error for c in coefficients)
    )
    remarks += ["y is the transformed series."] * bool(prepared.inverses)
    trends = [described for inverse in prepared.inverses if (described := inverse.terms())]
    remarks += [f"The trend is {equation}." for equation, _ in trends]
    rows = coefficient_rows([*coefficients, *(replace(c, name=f"Trend {c.name}") for _, each in trends for c in each)])
    components = _components(result, Modes(waves) if waves else _resonances(result, model))
    sheet = Sheet(result, picked, terms, rows, _stems(coefficients), " ".join(remarks), components, _polynomials(model))
    if not waves:
        return sheet
    frequencies, amplitudes = np.array(sorted((wave.frequency, wave.amplitude) for wave in waves)).T
    axes = f"Frequency ({frequency_unit(prepared.series.axis)})", "Amplitude"
    return replace(sheet, stems={"Sinusoid": (frequencies, amplitudes)}, axes=axes, lagged=False)


def _blend(result: Result, picked: Picked) -> Sheet:
    members = result.models
    cells = [(f"{place}. {member.label}", member.weight) for place, member in enumerate(members, 1)]
    terms = [Term(member.weight, f"({member.label})") for member in members]
    stems = {"Weight": (np.arange(1.0, len(members) + 1), result.blend.weights)}
    rows, components = Rows(("Member", "Weight"), cells, (".1%",)), _components(result, Modes(result.components))
    return Sheet(result, picked, terms, rows, stems, result.title, components, axes=("Member", "Weight"))


def _wave(part: Component) -> Term:
    decay, turns = "exp({} t) " * bool(part.damping), "({} t + {} t^2)" if part.sweep else "{} t"
    numbers = [-part.damping] * bool(part.damping) + [part.frequency] + [part.sweep / 2] * bool(part.sweep)
    return Term(part.amplitude, f"{decay}cos(2π·{turns} + {{}})", (*numbers, part.phase))


def _stems(coefficients: Sequence[Coefficient]) -> dict[str, tuple[Floats, Floats]]:
    """Two series at most, the second a little to the right. Complex coefficients are drawn by their size."""
    lagged = [c for c in coefficients if c.lag is not None]
    stems = {}
    for place, letter in enumerate(list(dict.fromkeys(c.name[0] for c in lagged))[:2] or "a"):
        own = [c for c in lagged if c.name[0] == letter]
        values = np.array([c.value for c in own])
        lags = np.array([c.lag for c in own], dtype=float) + 0.15 * place
        stems[letter] = lags, np.abs(values) if np.iscomplexobj(values) else values
    return stems


def _resonances(result: Result, model: Model) -> Modes:
    """The poles as damped sinusoids, where the model is one difference equation of the series itself."""
    parts, series = model.linear_parts(), result.prepared.series
    if len(parts) != 1 or (part := parts[0][1]) is not model or len(part.ar) > MOST_ROOTS:
        return Modes()
    values, level = result.prepared.values, bool(part.constant)
    step, spread = series.axis.step, part.ar_covariance_root
    return of_roots(part.roots, values, part.sigma, step, level=level, backward=result.backward, covariance_root=spread)


def _polynomials(model: Model) -> dict[str, str]:
    if len(parts := model.linear_parts()) != 1:
        return {}
    found = {"[1, -a]": np.append(1.0, -parts[0][1].ar), "[1, m]": np.append(1.0, parts[0][1].ma)}
    return {name: str((terms + 0.0).tolist()) for name, terms in found.items() if len(terms) > 1}


def coefficient_rows(coefficients: Sequence[Coefficient]) -> Rows:
    if not any(c.error for c in coefficients):
        return Rows(("Term", "Value"), [(c.name, c.value) for c in coefficients], (".7g",))
    cells = [(c.name, c.value, c.error, c.t, c.p) for c in coefficients]
    return Rows(("Term", "Value", "Std. error", "t", "p"), cells, (".7g", ".3g", ".3g", ".2g"))


def _components(result: Result, found: Modes) -> ComponentRows:
    series = result.prepared.series
    return ComponentRows.of(ComponentTable(found.signal, series.axis.step_unit, series.unit, noise=found.noise))
