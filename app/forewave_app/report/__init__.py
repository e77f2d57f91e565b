"""The report of a batch, as RTF: the settings, the summary, and each set's figures and graphs."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from forewave import __version__
from forewave.automation.child import cause_of
from forewave.automation.outcome import Batch, Outcome
from forewave.automation.run import Report
from forewave.errors import ForewaveError
from forewave.io.formats import replacing
from forewave.options.kinds import Choice
from forewave.procedures.procedure import Procedure
from forewave.progress import tracked
from forewave.result import Result
from forewave_app.desktop import application
from forewave_app.report import rtf
from forewave_app.views.catalog import VIEWS

GRAPHS = tuple(view for view in VIEWS if view != "model")
_SUMMARY = (17, 23, 9, 11, 32, 8)
_FIGURES = ("r²", "points", "predicted", "held out", "RMSE", "MAE", "RMSE / naive")


def report_at(path: Path, graphs: Sequence[str]) -> Report:
    if path.suffix.lower() != ".rtf":
        raise ForewaveError(f"The name of a report ends in .rtf: change {path.name}.")
    return Report(path, partial(_draw, tuple(dict.fromkeys(graphs))) if graphs else None, _write)


def _draw(graphs: Sequence[str], result: Result) -> list[bytes | str]:
    """In a worker: each graph as PNG, or why this result has none."""
    application()
    from forewave_app.report.graphs import graph_png

    drawn: list[bytes | str] = []
    for view in graphs:
        try:
            drawn.append(graph_png(result, view))
        except Exception as error:  # a graph must not cost the numbers
            drawn.append(cause_of(error))
    return drawn


def _write(batch: Batch, path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="ascii", newline="") as file:
        file.writelines(_document(batch))


def _document(batch: Batch) -> Iterator[str]:
    yield rtf.OPENING
    yield rtf.paragraph("Automation report", rtf.BOLD, 20)
    yield rtf.paragraph(f"Forewave {__version__}, {datetime.now():%Y-%m-%d %H:%M}", rtf.MUTED)
    yield rtf.paragraph(batch.verdict, rtf.ALERT if batch.failed or batch.stopped else rtf.PLAIN)
    yield from (rtf.paragraph(note, rtf.MUTED) for note in batch.notes)
    if batch.sources:
        yield rtf.heading("Sources")
        yield from (rtf.row((path.name, str(path.absolute().parent)), (1, 2)) for path in batch.sources)
    yield rtf.heading("Settings")
    yield from (rtf.row(line, (1, 3)) for line in settings_lines(batch.settings).items())
    yield rtf.heading("Summary")
    yield rtf.row(("Name", "Model", "r²", "Hold-out RMSE", "Notes", "Status"), _SUMMARY, rtf.BOLD, (2, 3))
    for outcome in batch:
        cells = (outcome.name, outcome.model, *scores_of(outcome), outcome.remarks, outcome.status)
        yield rtf.row(cells, _SUMMARY, rtf.ALERT if outcome.error else rtf.PLAIN, (2, 3))
    for index, outcome in enumerate(tracked([each for each in batch if not each.error])):
        yield from _section(outcome, new_page=not index or len(outcome.attachment or ()) > 1)
    yield rtf.paragraph("") + rtf.CLOSING


def _section(outcome: Outcome, *, new_page: bool) -> Iterator[str]:
    yield rtf.heading(outcome.name, new_page=new_page)
    if outcome.source:
        yield rtf.paragraph(f"From {outcome.source.name}", rtf.MUTED, 9, keep=True)
    yield rtf.paragraph(outcome.model, keep=True)
    predicted, held = len(outcome.predicted), outcome.held_out
    figures = [scores_of(outcome)[0], f"{len(outcome.y) - predicted:,}", f"{predicted:,}"]
    if held:
        figures += [f"{held.count:,}", *map(_number, (held.rmse, held.mae, held.naive_ratio))]
    named = (f"{name} {figure}" for name, figure in zip(_FIGURES, figures, strict=False) if figure)
    yield rtf.paragraph(";  ".join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in named), keep=True)
    if outcome.notes:
        yield rtf.paragraph(outcome.remarks, rtf.MUTED, 9, keep=True)
    for graph in outcome.attachment or ():
        yield rtf.picture(graph) if isinstance(graph, bytes) else rtf.paragraph(graph, rtf.MUTED, 9)


def settings_lines(settings: Procedure, *, all_options: bool = True) -> dict[str, str]:
    """Each option that has an effect, or only those that were given, by its label."""
    lines, unused, given = {"Procedure": settings.summary}, settings.unused(), settings.given()
    for name, declared in settings.options().items():
        if name not in unused and (all_options or name in given):
            value, kind = getattr(settings, name), declared.kind
            labels = kind.labels if isinstance(kind, Choice) else {}
            lines[declared.label] = declared.unset if value is None else labels.get(value) or kind.text(value) or "None"
    return lines


def scores_of(outcome: Outcome) -> tuple[str, str]:
    """r² and the hold-out error."""
    r2 = "" if outcome.r2 is None else f"{outcome.r2:.4f}" if outcome.r2 > -10 else _number(outcome.r2)
    return r2, _number(outcome.held_out.rmse if outcome.held_out else None)


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.4g}"
