"""forewave batch."""

import argparse
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from forewave.automation.acquisition import TIMEOUT, Acquisition
from forewave.automation.call import plan_of
from forewave.automation.child import TERMINAL_SIGNALS
from forewave.automation.outcome import Outcome
from forewave.automation.outputs import BATCH_FORMATS, Contents
from forewave.automation.run import WORKERS, Plan, Run
from forewave.automation.tables import BatchReadOptions
from forewave.errors import Cancelled, ForewaveError
from forewave.io.formats import table_text
from forewave.io.formats.sheet import printable
from forewave.procedures import PROCEDURES
from forewave.progress import watched
from forewave.project import is_project
from forewave_app.command.flags import add_flags, flagged
from forewave_app.command.terminal import tell
from forewave_app.report import GRAPHS, report_at
from forewave_app.views.catalog import PAGES

_LOG_INTERVAL = 5.0  # seconds between lines of progress, where no terminal shows a bar
_INTERRUPTED = 130


def add(commands: Any) -> None:
    summary = "One recipe on many data sets, with a workbook and a report"
    parser = commands.add_parser("batch", help=summary, description=summary, allow_abbrev=False)
    parser.usage = "%(prog)s FILE... -o OUT.xlsx [--report OUT.rtf] [options]"
    parser.add_argument("files", nargs="*", metavar="FILE", help="data files, or folders of them")
    parser.add_argument("--procedure", choices=PROCEDURES, help="(Default: the recipe's, or predict)")
    parser.add_argument("--recipe", "--project", metavar="PROJECT", help="start from a saved project's settings")
    parser.add_argument("--workers", metavar="N", help=f"{WORKERS.help} (Default: one for each core)")
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help="the data and the summary, or a folder for repaired files; else the summary is printed",
    )
    group.add_argument("--format", metavar="F", help=f"overrides the extension: {', '.join(BATCH_FORMATS)}")
    group.add_argument("--report", metavar="OUT.rtf", help="a report for Word or LibreOffice")
    graphs = (
        f"a graph for each set of the report; repeat it for more: {', '.join(GRAPHS)}, none. (Default: the main graph)"
    )
    group.add_argument("--view", action="append", choices=(*GRAPHS, "none"), metavar="V", help=graphs)
    group = parser.add_argument_group("acquisition, in place of files")
    group.add_argument("--library", metavar="LIB", help="a DLL, .so or .dylib that gives the data sets")
    group.add_argument("--argument", default="", metavar="TEXT", help="passed to the library when it opens")
    group.add_argument("--timeout", default=TIMEOUT, metavar="S", help=f"seconds for one set (Default: {TIMEOUT:g})")
    added: set[str] = set()
    for keyword, kind in PROCEDURES.items():
        add_flags(parser, f"more for {keyword}" if added else "model and forecast", kind, skip=added)
        added |= kind.options().keys()
    add_flags(parser, "reading the files", BatchReadOptions)
    add_flags(parser, "what the output holds", Contents)
    parser.set_defaults(run=run)


def run(asked: argparse.Namespace) -> int:
    plan = _plan(asked)
    tell(plan.settings.ignored())
    terminal = _Terminal()
    work = Run(plan, terminal.note)
    with terminal, _stopping(work) as signals:

        def watch(_fraction: float) -> None:
            terminal.show(work)
            if signals:
                raise Cancelled

        with watched(watch):
            batch = work.go()
    if not (plan.output or plan.report):
        sys.stdout.write(table_text(batch.summary()))
    tell([*map(printable, batch.notes), f"{batch.verdict} {plan.saved(batch)}".strip()])
    return _INTERRUPTED if signals and batch.stopped else int(bool(batch.failed or batch.stopped))


def _plan(asked: argparse.Namespace) -> Plan:
    files, recipe = list(asked.files), asked.recipe
    projects = [file for file in files if is_project(file)]
    if not recipe and len(projects) == 1:
        recipe = projects[0]
        tell([f"Starting from the settings saved in {Path(recipe).name}."])
        if len(files) > 1 or asked.library:
            files.remove(recipe)
    if bool(files) == bool(asked.library):
        raise ForewaveError("Give either data files or folders, or --library LIB. See: forewave batch --help")
    if asked.view and not asked.report:
        raise ForewaveError("--view chooses the graphs of a report: name one with --report OUT.rtf.")
    options: dict[str, Any] = {}
    for kind in (*PROCEDURES.values(), BatchReadOptions, Contents):
        options |= flagged(asked, kind)
    source = files or Acquisition(asked.library, asked.argument, asked.timeout)
    plan = plan_of(source, asked.output, asked.procedure, recipe, asked.format, options, workers=asked.workers)
    graphs = [view for view in asked.view or [PAGES[plan.settings.keyword].graph] if view != "none"]
    return replace(plan, report=report_at(Path(asked.report), graphs, plan.settings)) if asked.report else plan


@contextmanager
def _stopping(work: Run) -> Iterator[list[int]]:
    """Signals are only noted, so that what is finished can be saved. Ctrl-C alone also stops that saving."""
    heard: list[int] = []

    def hear(number: int, _frame: object) -> None:
        heard.append(number)
        if number == signal.SIGINT:
            work.abandon_saving()

    numbers = [signal.SIGTERM, *TERMINAL_SIGNALS]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # as nohup leaves it
        numbers.remove(signal.SIGHUP)
    before = [signal.signal(number, hear) for number in numbers]
    try:
        yield heard
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


class _Terminal:
    """A bar on a terminal, and now and then a line in a log. Failures are told as they come."""

    def __enter__(self) -> "_Terminal":
        self._shown = time.monotonic()
        self._bar: Any = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(total=1.0, leave=False, miniters=0, bar_format="{desc} |{bar}|")
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, work: Run) -> None:
        if self._bar is not None:
            self._bar.set_description_str(work.status, refresh=False)
            self._bar.update(work.fraction - self._bar.n)
        elif time.monotonic() - self._shown > _LOG_INTERVAL:
            self._shown = time.monotonic()
            tell([work.status])

    def note(self, outcome: Outcome, _input: object) -> None:
        if outcome.error:
            if self._bar is not None:
                self._bar.clear()
            tell([printable(f"{outcome.name} failed. {outcome.error}")])
