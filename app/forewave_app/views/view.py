"""What every view is: a computation on a result, and a drawing of what that gives."""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtCore import QPoint, QRectF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from forewave.options.declarations import Options
from forewave.project import Project
from forewave_app.theme import SPACE, Theme
from forewave_app.views.painters import paint_scene
from forewave_app.views.plot import Canvas, Plot
from forewave_app.widgets import Line, column, holding, row

Data = TypeVar("Data")


@dataclass(frozen=True)
class ProjectOptions(Options):
    """For a view that shows the pins too. The window keeps `project` up to date; the command has none."""

    project: Project | None = None


class View(QWidget, Generic[Data]):
    """A view knows no document and no thread, so that figures and reports can make one too.

    `options` is a frozen value that says how to show the result. A new view with the same options draws the same.
    `Data` is what `compute` gives to `draw`. The plots in `along_x` share their zoom with those of the other views.
    """

    title: ClassVar[str]
    default_options: ClassVar[Options] = Options()

    edited = Signal(object, bool)  # changes to the settings, and whether they continue a drag; they can be undone
    selected = Signal(object)  # something of the result, such as a row, which every view is then asked to `highlight`
    options_changed = Signal()

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__()
        self.theme = theme
        self.options: Any = options or self.default_options
        self.along_x: list[Plot] = []
        self.canvas = Canvas(theme)
        self.canvas.setAccessibleName(self.title)
        self.readout = Line(tone="muted")
        self.readout.setIndent(SPACE // 2)
        self.controls = row(spacing=SPACE // 2)
        line = row(self.controls, self.readout)
        line.setContentsMargins(SPACE, 3, SPACE // 4, 3)
        line.setStretch(1, 1)
        self.bar = holding(line)
        self.body = column(self.bar, self.canvas, spacing=0)
        self.body.setStretch(1, 1)
        self.setLayout(self.body)

    @staticmethod
    def compute(result: Any, options: Any) -> Data:
        """All that `draw` needs. This runs off the GUI thread; a ForewaveError says why there is nothing to show."""
        raise NotImplementedError

    def first_options(self) -> Any:
        """For the very first picture, which may leave out what is slow to load. The whole follows at once."""
        return self.options

    def draw(self, data: Data) -> None:
        raise NotImplementedError

    def highlight(self, selection: Any) -> None:
        """Show what the user has selected in any view. It is called after each `draw` too, with None for nothing."""

    def zoom(self) -> Any:
        """Where the user has zoomed to, for `become_figure`."""
        return [plot.box.viewRect() if plot.zoomed else None for plot in self.canvas.plots]

    def become_figure(self, zoom: Any) -> None:
        """Called after `draw` on a view that is made for export. Hide here what only the mouse needs."""
        for plot, area in zip(self.canvas.plots, zoom or (), strict=False):
            if area is not None:
                plot.box.setRange(area, padding=0)

    def paint_figure(self, painter: QPainter) -> None:
        """The whole figure, at the view's size. A view that has more than its canvas draws that too."""
        scene, corner = self.canvas.scene(), self.canvas.mapTo(self, QPoint())
        painter.fillRect(self.rect(), self.theme.paper)
        if self.canvas.isVisible():
            scene.prepareForPaint()
            paint_scene(painter, scene, QRectF(corner, self.canvas.size()))

    def pin(self) -> None:
        """For a view with `ProjectOptions`: pin the settings that it shows."""
        if project := self.options.project:
            self.edited.emit({"pins": project.with_pin().pins}, False)

    def unpin(self, place: int) -> None:
        pins = self.options.project.pins
        self.edited.emit({"pins": pins[:place] + pins[place + 1 :]}, False)

    def set_options(self, options: Options) -> None:
        self.options = options
        self.options_changed.emit()
