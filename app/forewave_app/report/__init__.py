"""The report of a batch or of one analysis, as RTF: the sources, the settings, and each set's figures and graphs."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from forewave import __version__
from forewave.automation.child import cause_of
from forewave.automation.outcome import Batch, Outcome
from forewave.automation.run import Report
from forewave.errors import ForewaveError
from forewave.io.formats import replacing
from forewave.options.kinds import Choice
from forewave.procedures.procedure import Procedure
from forewave.progress import tracked
from forewave.result import BaseResult
from forewave.result.summary import Block, number
from forewave_app.desktop import application
from forewave_app.figures.offered import check_view
from forewave_app.report import rtf
from forewave_app.views.catalog import VIEWS

GRAPHS = tuple(view for view in VIEWS if view != "model")
Part = Block | bytes | str  # of a set's section: a part of its summary, a graph as PNG, or why there is no graph
_ON_OFF: dict[Any, str] = {True: "On", False: "Off"}
_SUMMARY = {"Name": 17, "Model": 23, "r²": 9, "Hold-out RMSE": 11, "Notes": 32, "Status": 8}  # shares of the width


def report_at(path: Path, graphs: Sequence[str], settings: Procedure) -> Report:
    """A forecast's numbers are in the workbook. Any other result has its summary in the report."""
    if path.suffix.lower() != ".rtf":
        raise ForewaveError(f"The name of a report ends in .rtf: change {path.name}.")
    for view in graphs:
        check_view(settings.keyword, view)
    summary = settings.gives != "forecast"
    attach = partial(_parts, tuple(dict.fromkeys(graphs)), summary) if graphs or summary else None
    return Report(path, attach, write_report)


def _parts(graphs: Sequence[str], summary: bool, result: BaseResult) -> list[Part]:
    """In a worker."""
    parts: list[Part] = []
    for view in graphs:
        application()
        from forewave_app.figures.export import Figure
        from forewave_app.report.graphs import graph_png

        try:
            parts.append(graph_png(Figure.of(result, view)))
        except Exception as error:  # a graph must not cost the numbers
            parts.append(cause_of(error))
    return [*parts, *(result.blocks() if summary else ())]


def write_report(batch: Batch, path: Path, *, single: bool = False) -> None:
    """Each outcome's attachment is a list of parts. A `single` analysis needs no table of sets."""
    with replacing(path) as draft, draft.open("w", encoding="ascii", newline="") as file:
        file.writelines(_document(batch, single))


def _document(batch: Batch, single: bool) -> Iterator[str]:
    yield rtf.OPENING
    yield rtf.paragraph("Analysis report" if single else "Automation report", rtf.BOLD, 20)
    yield rtf.paragraph(f"Forewave {__version__}, {datetime.now():%Y-%m-%d %H:%M}", rtf.MUTED)
    if single:
        yield from _section(batch[0], new_page=False)
        yield from _recipe(batch)
    else:
        yield rtf.paragraph(batch.verdict, rtf.ALERT if batch.failed or batch.stopped else rtf.PLAIN)
        yield from (rtf.paragraph(note, rtf.MUTED) for note in batch.notes)
        yield from _recipe(batch)
        yield from _summary(batch)
        for index, outcome in enumerate(tracked([each for each in batch if not each.error])):
            yield from _section(outcome, new_page=not index or len(outcome.attachment or ()) > 1)
    yield rtf.paragraph("") + rtf.CLOSING


def _recipe(batch: Batch) -> Iterator[str]:
    if batch.sources:
        yield rtf.heading("Sources" if batch.sources[1:] else "Source")
        yield from (rtf.row((path.name, str(path.absolute().parent)), (1, 3)) for path in batch.sources)
    yield rtf.heading("Settings")
    yield from (rtf.row(line, (1, 3)) for line in settings_lines(batch.settings).items())


def _summary(batch: Batch) -> Iterator[str]:
    """Without the scores that no set has."""
    rows = [(each.name, each.model, *scores_of(each), each.remarks, each.status) for each in batch]
    kept = [at for at in range(len(_SUMMARY)) if any(row[at] for row in rows)]
    headings, shares = zip(*(list(_SUMMARY.items())[at] for at in kept), strict=True)
    right = [place for place, at in enumerate(kept) if at in (2, 3)]
    yield rtf.heading("Summary")
    yield rtf.row(headings, shares, rtf.BOLD, right)
    for outcome, row in zip(batch, rows, strict=True):
        yield rtf.row([row[at] for at in kept], shares, rtf.ALERT if outcome.error else rtf.PLAIN, right)


def _section(outcome: Outcome, *, new_page: bool) -> Iterator[str]:
    parts: Sequence[Part] = outcome.attachment or ()
    yield rtf.heading(outcome.name, new_page=new_page)
    if outcome.source:
        yield rtf.paragraph(f"From {outcome.source.name}", rtf.MUTED, 9, keep=True)
    yield rtf.paragraph(outcome.model, keep=True)
    if outcome.curve.columns and not any(isinstance(part, Block) for part in parts):
        yield rtf.paragraph(
            ";  ".join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in _figures(outcome)), keep=True
        )
    if outcome.notes:
        yield rtf.paragraph(outcome.remarks, rtf.MUTED, 9, keep=True)
    for part in parts:
        match part:
            case bytes():
                yield rtf.picture(part)
            case str():
                yield rtf.paragraph(part, rtf.MUTED, 9)
            case Block():
                yield from _block(part)


def _figures(outcome: Outcome) -> list[str]:
    predicted, held = len(outcome.predicted), outcome.held_out
    figures = {"r²": scores_of(outcome)[0], "points": f"{len(outcome.y) - predicted:,}", "predicted": f"{predicted:,}"}
    if held:
        scores = {"RMSE": held.rmse, "MAE": held.mae, "RMSE / naive": held.naive_ratio}
        figures |= {"held out": f"{held.count:,}"} | {name: number(score, 4) for name, score in scores.items()}
    return [f"{name} {figure}" for name, figure in figures.items() if figure]


def _block(block: Block) -> Iterator[str]:
    yield rtf.subheading(block.heading)
    yield from (rtf.paragraph(line, points=9) for line in block.lines)
    yield from rtf.table(block.rows)


def settings_lines(settings: Procedure, *, all_options: bool = True) -> dict[str, str]:
    """Each option that has an effect, or only those that were given, by its label."""
    lines, unused, given = {"Procedure": settings.summary}, settings.unused(), settings.given()
    for name, declared in settings.options().items():
        if name not in unused and (all_options or name in given):
            value, kind = getattr(settings, name), declared.kind
            labels = kind.labels if isinstance(kind, Choice) else _ON_OFF if isinstance(value, bool) else {}
            lines[declared.label] = declared.unset if value is None else labels.get(value) or kind.text(value) or "None"
    return lines


def scores_of(outcome: Outcome) -> tuple[str, str]:
    """r² and the hold-out error."""
    r2 = "" if outcome.r2 is None else f"{outcome.r2:.4f}" if outcome.r2 > -10 else number(outcome.r2, 4)
    return r2, number(outcome.held_out.rmse if outcome.held_out else None, 4)
