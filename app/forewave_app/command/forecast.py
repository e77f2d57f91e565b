"""forewave predict, arma, fir and auto."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from forewave.errors import ForewaveError
from forewave.io.formats import FORMATS, format_for, table_text, write_table
from forewave.io.infer.pick import ReadOptions
from forewave.output import Extras, as_data, output_table
from forewave.procedures import PROCEDURES
from forewave.project import Project, is_project, load, takes_input
from forewave.result import Result
from forewave.samples import SAMPLES, sample_named
from forewave_app.command.flags import add_flags, add_output, check_targets, flagged
from forewave_app.command.terminal import progress, tell
from forewave_app.figures.size import Size
from forewave_app.summary import scores
from forewave_app.views.catalog import VIEWS


def add(commands: Any) -> None:
    for keyword, procedure in PROCEDURES.items():
        parser = commands.add_parser(keyword, help=procedure.summary, description=procedure.summary, allow_abbrev=False)
        parser.usage = "%(prog)s FILE [options]"
        parser.add_argument("file", nargs="?", metavar="FILE", help="a data file, or a project with its settings")
        parser.add_argument("--sample", metavar="NAME", help=f"in place of a file: {', '.join(SAMPLES)}")
        parser.add_argument("--data-only", action="store_true", help="take a project's data, but not its settings")
        if takes_input(procedure()):
            parser.add_argument("--test", metavar="FILE", help="a second file of inputs and outputs to predict")
        output = add_output(parser)
        output.add_argument("--json", action="store_true", help="print the whole result as JSON, in place of CSV")
        output.add_argument("--plot", metavar="OUT", help="save a figure: .png, .svg or .pdf")
        output.add_argument("--view", choices=VIEWS, help="what the figure shows (Default: prediction)")
        add_flags(parser, "model and forecast", procedure)
        add_flags(parser, "reading the file", ReadOptions)
        add_flags(parser, "more output columns", Extras)
        add_flags(parser, "the size of the figure", Size)
        parser.set_defaults(run=run, procedure=keyword, test=None)


def run(asked: argparse.Namespace) -> None:
    check_targets([asked.output, asked.plot], [asked.file, asked.test])
    if asked.view and not asked.plot:
        raise ForewaveError("--view says what a figure shows: name its file with --plot.")
    format = format_for(asked.output or "out.csv", asked.format)
    if not asked.output and format.key not in ("csv", "ascii"):
        raise ForewaveError(f"{format.title} is not text: name a file for it with -o.")
    with progress("Reading"):
        project = _project(asked)
    with progress("Fitting"):
        result = project.run()
    tell([*result.notes, *project.settings.ignored(), "; ".join([result.title, *scores(result)])])
    with progress("Writing"):
        _deliver(result, asked, "," if format is FORMATS["csv"] else "\t")


def _project(asked: argparse.Namespace) -> Project:
    if (asked.file is None) == (asked.sample is None):
        raise ForewaveError(f"Give either a file or --sample NAME. The samples are {', '.join(SAMPLES)}.")
    choices = flagged(asked, ReadOptions)
    project = (
        Project(sample_named(asked.sample).table()).picked(**choices) if asked.sample else load(asked.file, **choices)
    )
    if asked.data_only:
        project = replace(project, procedures={})
    elif asked.file and is_project(asked.file):
        tell([f"Starting from the settings saved in {Path(asked.file).name}."])
    if asked.test:
        project = project.tested_on(asked.test)
    return project.using(asked.procedure).changed(**flagged(asked, PROCEDURES[asked.procedure]))


def _deliver(result: Result, asked: argparse.Namespace, separator: str) -> None:
    if asked.plot:
        from forewave_app.desktop import application

        application()
        from forewave_app.figures.export import save_figure

        save_figure(result, asked.view or "prediction", asked.plot, Size(**flagged(asked, Size)))
    table = output_table(result, Extras(**flagged(asked, Extras)))
    if asked.output:
        write_table(table, asked.output, asked.format)
    if asked.json:
        print(json.dumps(as_data(result), allow_nan=False))
    elif not asked.output:
        sys.stdout.write(table_text(table, separator))
