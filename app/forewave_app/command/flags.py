"""Flags from option declarations."""

import argparse
from collections.abc import Container
from typing import Any

from forewave.io.formats import FORMATS
from forewave.options.declarations import Options
from forewave.options.kinds import Choice, Flag
from forewave.transforms.catalog import SHORTHANDS, STEPS, Steps


def add_flags(parser: argparse.ArgumentParser, title: str, options: type[Options], skip: Container[str] = ()) -> None:
    group = parser.add_argument_group(title)
    for name, declared in options.options().items():
        if name in skip:
            continue
        flag, kind, words = "--" + name.replace("_", "-"), declared.kind, declared.help
        how: dict[str, Any] = {"metavar": name.upper()}
        if isinstance(kind, Flag):
            how = {"action": argparse.BooleanOptionalAction}
        elif isinstance(kind, Steps):
            flag, how = "--step", {"action": "append", "metavar": "STEP"}
            words += f" Repeat it for each: {', '.join(STEPS)}; as in detrend:linear or difference:1,12."
        elif kind.repeats:
            flag, how = flag.removesuffix("s"), {"action": "append", "metavar": name.upper().removesuffix("S")}
            words += " It may be repeated."
        elif isinstance(kind, Choice):
            words += f" One of: {', '.join(kind.labels)}."
        if declared.default not in (None, (), False):
            words += f" (Default: {kind.text(declared.default)})"
        flags = [flag, f"--{name}"] if kind.repeats else [flag]
        group.add_argument(*flags, dest=name, default=argparse.SUPPRESS, help=words.replace("%", "%%"), **how)
        if isinstance(kind, Steps):
            for short in SHORTHANDS:
                words = f"Short for --step {short}:{short.upper()}."
                group.add_argument(f"--{short}", default=argparse.SUPPRESS, help=words)


def flagged(asked: argparse.Namespace, options: type[Options]) -> dict[str, Any]:
    """The options that the user gave."""
    names = {*options.options(), *(SHORTHANDS if "steps" in options.options() else ())}
    return {name: value for name, value in vars(asked).items() if name in names}


def add_output(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="OUT", help="save here, instead of printing CSV")
    formats = ", ".join(key for key, format in FORMATS.items() if format.writer)
    group.add_argument("--format", metavar="F", help=f"where the extension leaves a choice: {formats}")
    return group
