"""The command line's grammar. Each subcommand adds itself, and sets `run`."""

import argparse
import gc
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from forewave import __version__
from forewave.errors import ForewaveError
from forewave.procedures import PROCEDURES
from forewave.samples import SAMPLES
from forewave_app.desktop import application, has_display

_COMMANDS = (*PROCEDURES, "batch", "generate")
_NO_DISPLAY = """There is no display to open the window on. The command needs none:
  forewave predict FILE -o OUT.csv
  forewave predict --sample three-sinusoids"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ForewaveError(f"{message[0].upper()}{message[1:]}. See: {self.prog} --help")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    if arguments and arguments[0] in (*_COMMANDS, "-h", "--help", "--version"):
        return _commands(arguments[0]).parse_args(_with_negatives_joined(arguments))
    window = Parser(prog="forewave", add_help=False)
    window.add_argument("file", nargs="?")
    window.add_argument("--sample", choices=SAMPLES, default=next(iter(SAMPLES)))
    window.set_defaults(run=_open_window)
    asked, rest = window.parse_known_args(arguments)
    if rest:
        window.error(f"the window takes one file, and the commands are {', '.join(_COMMANDS)}")
    return asked


def _commands(wanted: str) -> Parser:
    """Only what `wanted` can need is imported, so that a short job starts quickly."""
    from forewave_app.command import forecast

    main = Parser(
        prog="forewave",
        usage="forewave [FILE]  |  forewave COMMAND ...",
        description="Linear prediction of sampled signals. Without a command, the window opens, on FILE if given.",
    )
    main.add_argument("--version", action="version", version=f"Forewave {__version__}")
    commands = main.add_subparsers(title="commands", metavar="COMMAND", prog="forewave")
    forecast.add(commands)
    if wanted not in PROCEDURES:
        from forewave_app.command import batch, generate

        batch.add(commands)
        generate.add(commands)
    return main


def _with_negatives_joined(arguments: Sequence[str]) -> list[str]:
    """argparse would take the value in `--x-start -6e-06` for a flag."""
    joined: list[str] = []
    for word in arguments:
        if joined and re.match(r"-\.?\d", word) and re.fullmatch(r"--[a-z-]+", joined[-1]):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _open_window(asked: argparse.Namespace) -> NoReturn:
    if not has_display():
        raise ForewaveError(_NO_DISPLAY)
    gc.disable()  # the window collects on its own thread
    app = application(_NO_DISPLAY)
    from forewave_app.launch import launch

    sys.exit(launch(app, asked.file, asked.sample))
