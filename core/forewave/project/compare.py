"""Several forecasts of one project's data, scored on the same points."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from forewave.arrays import Floats
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.diagnostics.backtest import Backtest
from forewave.diagnostics.holdout import Holdout, score_holdout
from forewave.errors import ForewaveError
from forewave.notes import Note, Remedy
from forewave.options.kinds import Choice
from forewave.procedures.backtest import backtest
from forewave.progress import tracked
from forewave.project.project import Project
from forewave.result import Result
from forewave.wording import counted, listed

T = TypeVar("T")

_REMEMBERED = 64  # answers for each table
_ORIGINS = 3  # at which Auto is tried before it is advised
_PLAINLY = 0.88  # of the MAE over those origins; noise that no model foretells keeps the ratio near 1
_LONGEST_PAST, _LONGEST_TEST = 20_000, 1000  # points that the advice gives Auto, and scores

# A pin is fitted once, though the settings beside it change many times.
_answers: WeakKeyDictionary[Table, dict[Any, Any]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Entrant:
    """A forecast of a `column`, with its scores on the shared hold-out; or the `problem` that kept it out."""

    label: str
    forecast: Series | None = None
    scores: Holdout | None = None
    problem: str = ""
    column: str = ""


@dataclass(frozen=True, eq=False)
class Comparison:
    """`own_choice` says that the user holds nothing out, so that the points were chosen here."""

    present: Entrant
    pins: tuple[Entrant, ...]
    baselines: tuple[Entrant, ...]
    own_choice: bool


def label_of(project: Project, result: Result) -> str:
    """What sets a forecast apart from others of the same data."""
    settings, parts = project.pin.settings, list[str]()
    for name, value in settings.given().items():
        option = settings.options()[name]
        if isinstance(option.kind, Choice):
            parts.append(option.kind.labels[value])
        elif name != "steps" and name not in settings.unused():
            parts.append(f"{option.label[0].lower()}{option.label[1:]} {option.kind.text(value)}")
    parts += [step.describe() for step in settings.steps]
    if regressors := result.prepared.regressors:
        parts.append(f"with {listed(dict.fromkeys(each.name.partition(' = ')[0] for each in regressors))}")
    return "; ".join([settings.title, *parts]).replace("; ", ": ", 1)


def entrant(project: Project, known: tuple[Project, Result] | None = None) -> Entrant:
    """The project's forecast. A `known` result saves a fit if it is that of the same settings."""

    def work(project: Project) -> Entrant:
        try:
            result = known[1] if known and _key(known[0]) == _key(project) else project.run()
        except ForewaveError as error:
            return Entrant(project.settings.title, problem=str(error))
        forecast = replace(result.prepared.data, axis=result.predicted_axis, y=result.predicted)
        return Entrant(label_of(project, result), forecast, result.held_out, column=result.prepared.input.name)

    return _once(project, "forecast", work)


def compare(project: Project, result: Result) -> Comparison:
    """Each pin is fitted again without the points that the present settings hold out, and is scored on those."""
    if own_choice := result.point_scores is None:
        if project.is_applied:
            raise ForewaveError("A model that is applied to another file has no hold-out to be compared on.")
        count = _test_length(result)
        result = (project := project.changed(holdout=count, n=count)).run()
    if result.point_scores is None:
        raise ForewaveError("There are no measured points under the forecast: hold some out.")
    pins = pinned_forecasts(project, result)
    past, actual = result.prepared.turned(result.prepared.data.y), result.prepared.input.on(result.predicted_axis)

    def repeating(label: str, period: int) -> Entrant:
        path: Floats = result.prepared.turned(np.resize(past[-period:], result.n))
        return Entrant(label, None, score_holdout(actual, path, past, result.season))

    baselines = [repeating("The last value", 1)]
    if 1 < result.season <= len(past):
        baselines.append(repeating(f"The last season, of {counted(result.season, 'point')}", result.season))
    return Comparison(entrant(project, (project, result)), pins, tuple(baselines), own_choice)


def shared_origins(project: Project) -> int:
    """The most origins that the present settings and every pin allow: errors at different origins do not compare."""
    return min(settings.origins for settings in (project.settings, *(pin.settings for pin in project.pins)))


def pinned_backtests(project: Project, result: Result) -> list[tuple[str, Backtest] | None]:
    """Each pin's label and back-test, over the present range and horizon, at the `shared_origins`.

    It is None for the present settings, and for a pin that cannot be tested.
    """

    def work(pin: Project) -> tuple[str, Backtest] | None:
        try:
            own = pin.run()
            is_alike = own.prepared.input.name == result.prepared.input.name
            return (label_of(pin, own), backtest(own, most_origins=most)) if is_alike else None
        except ForewaveError:
            return None

    pins, most = zip(project.pins, _pinned(project, result), strict=True), shared_origins(project)
    what = f"back-test of {result.prepared.input.name} at {most}"
    return [None if pin == project.pin else _once(own, what, work) for pin, own in pins]


def auto_advice(project: Project, result: Result) -> Note | None:
    """A note that leads to Auto, if that does plainly better on the data's own past. No held-out point is used."""
    count, axis, settings = min(_test_length(result), _LONGEST_TEST), result.prepared.data.axis, project.settings
    auto, errors = project.using("auto"), list[tuple[float, float]]()
    if len(axis) > _LONGEST_PAST:
        edge = {"x_end": axis.text(_LONGEST_PAST)} if result.backward else {"x_start": axis.text(-_LONGEST_PAST)}
        auto = auto.changed(**edge)
    for origin in tracked(range(1, _ORIGINS + 1)):
        trials = (each.changed(holdout=settings.holdout + origin * count, n=count) for each in (auto, project))
        theirs, ours = (_once(trial, "error", _error) for trial in trials)
        if np.isnan(theirs + ours):  # too few points are left
            break
        if theirs >= ours and not errors:  # the latest origin has the most data, so Auto must win there
            return None
        errors.append((theirs, ours))
    theirs, ours = np.mean(errors, axis=0) if errors else (0, 0)
    if not theirs < _PLAINLY * ours or ours < 1e-9 * np.abs(result.prepared.data.y).max():
        return None
    gain = min(99, round(100 * (1 - theirs / ours)))
    text = f"Auto suits this data better: on the data's own past, its forecasts had {gain}% less error than these."
    return Note(text, "auto-is-better", "info", Remedy("Use Auto", procedure="auto"))


def _error(project: Project) -> float:
    try:
        scores = project.run().point_scores
    except ForewaveError:
        return np.nan
    return float(scores.mae) if scores else np.nan


def _test_length(result: Result) -> int:
    return max(1, min(result.n or len(result.prepared.data), len(result.prepared.data) // 6))


def _pinned(project: Project, result: Result) -> tuple[Project, ...]:
    """With the result's own n: one that is left out would differ from pin to pin."""
    return project.changed(n=result.n).pinned if result.n else project.pinned


def pinned_forecasts(project: Project, result: Result) -> tuple[Entrant, ...]:
    """Procedures guess their columns each in its own way, so a pin may be of other data. It is then kept out."""
    known, column = (project.changed(n=result.n or None), result), result.prepared.input.name
    pins = (entrant(pin, known) for pin in tracked(_pinned(project, result)))
    return tuple(
        pin if pin.problem or pin.column == column else Entrant(pin.label, problem=f"It predicts {pin.column}.")
        for pin in pins
    )


def _key(project: Project) -> tuple[Any, ...]:
    return project.pick, project.settings, project.test if project.is_applied else None


def _once(project: Project, what: str, work: Callable[[Project], T]) -> T:
    answers, key = _answers.setdefault(project.table, {}), (what, *_key(project))
    if key in answers:
        return cast(T, answers[key])
    if len(answers) >= _REMEMBERED:
        answers.clear()
    answers[key] = answer = work(project)
    return answer
