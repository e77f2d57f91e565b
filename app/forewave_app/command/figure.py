"""The flags that ask any command for a figure."""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from forewave.errors import ForewaveError
from forewave_app.command.flags import add_flags, flagged
from forewave_app.desktop import application
from forewave_app.figures.style import Style, extension_of


def add_figure_flags(parser: argparse.ArgumentParser, views: Iterable[str]) -> None:
    """The first of the `views` is the default."""
    choices = list(views)
    group = parser.add_argument_group("figure")
    group.add_argument("--plot", metavar="OUT", help="save a figure: .png, .svg or .pdf")
    group.add_argument("--view", choices=choices, help=f"what the figure shows (Default: {choices[0]})")
    add_flags(parser, "the look of the figure", Style)
    parser.set_defaults(usual_view=choices[0])


@dataclass(frozen=True)
class FigureRequest:
    view: str
    path: str
    style: Style

    def save(self, result: Any) -> None:
        application()
        from forewave_app.figures.export import save_figure

        save_figure(result, self.view, self.path, self.style)


def figure_request(asked: argparse.Namespace) -> FigureRequest | None:
    """Call it before the work, so that a wrong flag wastes none."""
    style = Style(**flagged(asked, Style))
    if asked.plot:
        extension_of(asked.plot)
        return FigureRequest(asked.view or asked.usual_view, asked.plot, style)
    if asked.view:
        raise ForewaveError("--view says what a figure shows: name its file with --plot.")
    return None
