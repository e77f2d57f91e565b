"""One sub-command for each procedure."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from forewave.errors import ForewaveError
from forewave.io.formats import format_for, write_table
from forewave.io.formats.atomic import check_targets
from forewave.io.formats.text_writer import pieces
from forewave.io.infer.pick import ReadOptions
from forewave.output import plain
from forewave.procedures import PROCEDURES
from forewave.project import Project, is_project, load
from forewave.result import BaseResult, Extras
from forewave.samples import SAMPLES, sample_named
from forewave_app.command.figure import add_figure_flags, figure_request
from forewave_app.command.flags import add_flags, add_output, flagged
from forewave_app.command.terminal import progress, tell, tidy_exit
from forewave_app.views.catalog import PAGES, VIEWS

_SEPARATORS = {None: ",", "csv": ",", "ascii": "\t"}


def add(commands: Any) -> None:
    for keyword, procedure in PROCEDURES.items():
        parser = commands.add_parser(keyword, help=procedure.summary, description=procedure.summary, allow_abbrev=False)
        parser.usage = "%(prog)s FILE [options]"
        parser.add_argument("file", nargs="?", metavar="FILE", help="a data file, or a project with its settings")
        parser.add_argument("--sample", metavar="NAME", help=f"in place of a file: {', '.join(SAMPLES)}")
        parser.add_argument("--data-only", action="store_true", help="take a project's data, but not its settings")
        parser.add_argument("--data", metavar="FILE", help="use a project's settings on this file's data")
        parser.add_argument(
            "--apply", "--test", metavar="FILE", help="apply the fitted model to a second file, with no new fit"
        )
        output = add_output(parser)
        output.add_argument("--json", action="store_true", help="print the whole result as JSON, in place of CSV")
        output.add_argument("--summary", action="store_true", help="print the model and its scores, in place of CSV")
        add_flags(parser, "options" if procedure.omits else "model and forecast", procedure, procedure.omits)
        add_flags(parser, "reading the file", ReadOptions)
        add_flags(parser, "what the output holds", Extras)
        add_figure_flags(parser, dict.fromkeys([PAGES[keyword].graph, *VIEWS]))
        parser.set_defaults(run=run, procedure=keyword)


def run(asked: argparse.Namespace) -> None:
    check_targets([asked.output, asked.plot], [asked.file, asked.data, asked.apply])
    figure = figure_request(asked)
    if asked.output:
        format_for(asked.output, asked.format)  # refuses a wrong name before the work
    elif asked.format not in _SEPARATORS:
        raise ForewaveError(f"Only csv and ascii can be printed: name a file for {asked.format} with -o.")
    with progress("Reading"):
        project = _project(asked)
    with progress("Fitting"):
        result = project.run()
    tell([*result.notes, *project.settings.ignored(), "; ".join([result.title, *result.scores()])])
    with progress("Writing"), tidy_exit():
        if figure:
            figure.save(result)
        _deliver(result, asked)


def _project(asked: argparse.Namespace) -> Project:
    if (asked.file is None) == (asked.sample is None):
        raise ForewaveError(f"Give either a file or --sample NAME. The samples are {', '.join(SAMPLES)}.")
    choices = flagged(asked, ReadOptions)
    if asked.sample:
        sample = sample_named(asked.sample)
        project = Project(sample.table(), sample.pick).picked(**choices)
    else:
        project = load(asked.file, **choices)
    if asked.data_only:
        project = replace(project, procedures={})
    elif asked.file and is_project(asked.file):
        tell([f"Starting from the settings saved in {Path(asked.file).name}."])
    project = project.using(asked.procedure)
    if asked.data:
        project = project.reloaded(asked.data)
    if asked.apply:
        project = project.applied_to(asked.apply)
    return project.changed(**flagged(asked, PROCEDURES[asked.procedure]))


def _deliver(result: BaseResult, asked: argparse.Namespace) -> None:
    extras = Extras(**flagged(asked, Extras))
    if asked.output:
        write_table(result.table(extras), asked.output, asked.format)
    if asked.json:
        print(json.dumps(plain(result.as_data()), allow_nan=False))
    elif asked.summary:
        print(result.summary())
    elif not asked.output:
        sys.stdout.writelines(pieces(result.table(extras).as_written(), _SEPARATORS[asked.format]))
