"""One dialog for every step: its options beside its graph."""

import textwrap
from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QTimer

from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.project import Project
from forewave.settings import Settings
from forewave.transforms.pipeline import after_step, before_step
from forewave.transforms.step import Step
from forewave_app.dialogs.previewing import PreviewDialog
from forewave_app.dialogs.steps.eigen import EigenGraph
from forewave_app.dialogs.steps.fourier import FourierGraph
from forewave_app.dialogs.steps.graph import DetrendGraph, Preview, StepGraph
from forewave_app.dialogs.steps.section import SectionGraph
from forewave_app.forms.form import Form
from forewave_app.theme import PANEL_WIDTH, SPACE
from forewave_app.widgets import Text, column, holding, row, tool_button
from forewave_app.window import Window

_LAID_OUT = 50  # ms, by which the list of steps has its new size
_GRAPHS = {"section": SectionGraph, "detrend": DetrendGraph, "fourier": FourierGraph, "eigen": EigenGraph}


class StepDialog(PreviewDialog):
    """Puts `step` at `index` of the steps, in place of the one there if it `replaces`."""

    def __init__(self, window: Window, step: Step, index: int, replaces: bool = False) -> None:
        super().__init__(window, window.runner, step.title, Form(step))
        self._document, self._panel = window.document, window.panel
        self._project = project = window.document.project
        self._settings = project.settings
        self._earlier, self._later = self._settings.steps[:index], self._settings.steps[index + replaces :]
        self._before = cache(partial(_given, project, self._settings, index))
        self.graph: StepGraph = _GRAPHS.get(step.keyword, StepGraph)()
        self.graph.edited.connect(self.set_value)
        for plot in window.graph.view.along_x[:1]:
            self.graph.zoom_like(plot)

        clear = self.buttons.addButton("&Defaults", self.buttons.ButtonRole.ResetRole)
        clear.clicked.connect(lambda: self.set_value(type(step)()))
        home = tool_button("home", "Undo zoom and pan (double-click the graph, or Home)", "Whole graph")
        home.clicked.connect(self.graph.go_home)
        hint = Text(self.graph.hint or next(iter(step.options().values())).help, "muted", wrap=True)
        earlier = "; ".join(other.describe() for other in self._earlier)
        self.place = Text(tone="muted", wrap=True)
        side = holding(column(self.form, hint, self.message, None, self.place, row(home, None), spacing=SPACE + 4))
        self.place.say(earlier and textwrap.shorten(f"Applies after: {earlier}.", 160, placeholder="…"))
        side.setFixedWidth(PANEL_WIDTH)
        self.setLayout(column(row(side, self.graph, spacing=2 * SPACE), self.buttons, margin=SPACE + 4))
        self.resize(128 * SPACE, (84 if self.graph.plots[2:] else 70) * SPACE)
        self.accepted.connect(self._apply)
        self._document.changed.connect(self._check_data)
        self.refresh()

    def work(self, value: Step) -> Callable[[], Preview]:
        given, detail, settings = self._before, type(self.graph).detail, self._settings
        steps = (*self._earlier, value, *self._later)

        def preview() -> Preview:
            before, found = given(), None
            try:
                found = detail(value, before, settings.backward)
                settings.changed(steps=steps)
                return Preview(value, before, found, after_step(before, value, settings.backward))
            except ForewaveError as error:
                return Preview(value, before, found, problem=error)

        return preview

    def refresh(self) -> None:
        self.graph.follow(self.value)
        super().refresh()

    def display(self, preview: Preview) -> None:
        self.graph.display(preview)
        self.graph.follow(self.value)
        if preview.problem:
            self.refuse(preview.problem)
        else:
            self.say(" ".join([self.graph.summary(preview), *preview.notes]).strip(), "")

    def _check_data(self) -> None:
        """A file that was still being read may arrive while the dialog is open."""
        if self._document.project != self._project:
            self.reject()

    def _apply(self) -> None:
        self._document.changed.disconnect(self._check_data)
        steps = (*self._earlier, self.value, *self._later)
        self._document.edit(self.windowTitle(), self._project.changed(steps=steps))
        area, listed = self._panel.scroll_area, self._panel.local_options
        QTimer.singleShot(_LAID_OUT, area, partial(area.ensureWidgetVisible, listed, 0, 0))


def _given(project: Project, settings: Settings, index: int) -> Series:
    """The first channel stands for the others."""
    return before_step(project.dataset.series, settings, index)
