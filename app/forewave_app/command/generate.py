"""forewave generate."""

import argparse
import sys
from pathlib import Path
from typing import Any

from forewave.io.formats import table_text, write_table
from forewave.io.formats.atomic import check_targets
from forewave.synth.generator import Signal
from forewave_app.command.flags import add_output


def add(commands: Any) -> None:
    summary = "Compute a signal from the formulas in a .sig file"
    parser = commands.add_parser("generate", help=summary, description=summary)
    parser.add_argument("file", metavar="FILE.sig", type=Path)
    add_output(parser)
    parser.set_defaults(run=run)


def run(asked: argparse.Namespace) -> None:
    check_targets([asked.output], [asked.file])
    table = Signal.from_file(asked.file).table()
    if asked.output:
        write_table(table, asked.output, asked.format)
    else:
        sys.stdout.write(table_text(table))
