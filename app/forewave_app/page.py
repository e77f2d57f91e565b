"""What the window shows for one procedure. It imports no Qt, as the command reads the names of the views too."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from forewave.options.declarations import Option
    from forewave.project import Project
    from forewave_app.forms.fields import Field
    from forewave_app.views.view import View

ADVANCED = "Advanced"  # the group that is folded away
ALONG_X = ("stream", "extended", "forecast", "table")  # the contents that have a row for each x


@dataclass(frozen=True)
class Entry:
    """The class `name` in a `module` of views/, which is loaded when the view is first shown.

    `tab` names it in the lower pane, where it appears while it is `offered`. A view that `stays` remains in
    front when the user goes to another procedure that has it.
    """

    module: str
    name: str
    tab: str = ""
    offered: Callable[["Project"], bool] = lambda project: True
    stays: bool = False

    def load(self) -> type["View[Any]"]:
        return cast("type[View[Any]]", getattr(import_module(f"forewave_app.views.{self.module}"), self.name))


@dataclass(frozen=True)
class Readout:
    """A large figure under the options, with up to two short lines of `remark`."""

    title: str
    figure: str = "–"
    remark: str = ""
    tip: str = ""
    warning: bool = False


@dataclass(frozen=True)
class Page:
    """A procedure's graph, views, options and read-outs.

    Attributes
    ----------
    graph, tabs
        The keys of the main graph and of the lower pane's views. They may be those of any page.
    groups
        The options under each heading. Those of the procedure's own that are named nowhere join the first group,
        unless they are in `elsewhere`. An option that all procedures share is shown only if it is named.
    readouts
        One or two figures for a result. This runs off the GUI thread, as `resolved` does.
    resolved
        What a result used for the options that were left out, by name.
    views
        The views that this page brings, by key. The keys are also the choices of `--view`.
    titles
        Tabs that have another name on this page.
    field
        Makes the editor of an option, or gives None for the usual one of its kind.
    lengths
        The options that count samples, and so may be typed as `40 ms` or `7 days`.
    output, inputs
        The labels of the analysed column and of the input columns. With no `inputs`, none can be ticked.
    channels
        Whether several columns can be analysed together.
    content, contents
        What List, Copy, Save and OK give until the user chooses, and the choices with their labels.
        With none, they give the result's usual table.
    noun
        What the result is, for the name of a saved file.
    apply
        The label of the button that applies the fitted model to another file; none if it cannot be applied.
    steps
        Whether the local options apply.
    advises_auto
        Whether a note leads to Auto where that would plainly do better.
    listed
        Whether the switch shows the procedure while another is in use.
    """

    graph: str
    tabs: tuple[str, ...]
    groups: Mapping[str, tuple[str, ...]]
    readouts: Callable[[Any], Sequence[Readout]]
    resolved: Callable[[Any], Mapping[str, Any]] = lambda result: {}
    views: Mapping[str, Entry] = field(default_factory=dict)
    titles: Mapping[str, str] = field(default_factory=dict)
    elsewhere: tuple[str, ...] = ()
    lengths: tuple[str, ...] = ("n", "holdout")
    output: str = "Column"
    inputs: str = ""
    channels: bool = False
    content: str = ""
    contents: Mapping[str, str] = field(default_factory=dict)
    noun: str = "result"
    apply: str = "Apply to"
    steps: bool = True
    advises_auto: bool = False
    listed: bool = True
    field: Callable[["Option"], "Field | None"] = lambda option: None
