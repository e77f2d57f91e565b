"""What the diagnostic views share: their controls, the pick of a model, and marks on a plot."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QBoxLayout, QWidget

from forewave.arrays import Floats
from forewave.data.axis import Axis
from forewave.models.model import Model
from forewave.options.declarations import Options
from forewave.result import Result
from forewave_app.forms.fields import ComboBox
from forewave_app.theme import SPACE, Theme
from forewave_app.views.plot import Plot, Span
from forewave_app.views.view import Data, View
from forewave_app.widgets import holding, row

NOTHING = np.zeros(0)
_STRIP = 2.6  # a canvas this many times wider than tall has its plots in one row
REACH = 12  # pixels within which the mouse is on a point


@dataclass(frozen=True)
class ModelOptions(Options):
    model: str = ""  # a label; where the result has no such model, the view shows its usual one


@dataclass(frozen=True)
class Picked:
    """One of a result's models, or their blend, and the labels of all that can be picked."""

    model: Model
    label: str
    labels: tuple[str, ...]


def pick(result: Result, label: str, whole: str = "", *, whole_first: bool = False) -> Picked:
    """`whole` names the blend of several models, where the view can show it."""
    models: dict[str, Model] = {model.label: model for model in result.blend.models}
    if whole and len(models) > 1:
        models = {whole: result.blend, **models} if whole_first else {**models, whole: result.blend}
    label = label if label in models else next(iter(models))
    return Picked(models[label], label, tuple(models))


def pick_residuals(result: Result, label: str) -> Picked:
    """The lowest of several orders, or the blend of different methods, unless another is asked for."""
    return pick(result, label, whole_name(result), whole_first=not result.blend.orders)


def whole_name(result: Result) -> str:
    return "Average" if result.blend.orders else "Blend"


class Chooser(ComboBox):
    """Sets one of a view's options."""

    def __init__(self, view: View[Any], name: str, tip: str) -> None:
        super().__init__()
        self.setAccessibleName(tip)
        self.setToolTip(tip)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(240)
        self._labels: dict[str, str] = {}
        self.currentIndexChanged.connect(lambda: view.set_options(replace(view.options, **{name: self.currentData()})))
        view.controls.addWidget(self)

    def offer(self, labels: Mapping[str, str], current: str) -> None:
        self.blockSignals(True)
        if labels != self._labels:
            self._labels = dict(labels)
            self.clear()
            for key, label in labels.items():
                self.addItem(label, key)
        self.setCurrentIndex(self.findData(current))
        self.blockSignals(False)

    def offer_models(self, picked: Picked) -> None:
        self.offer({label: label for label in picked.labels}, picked.label)
        self.setEnabled(len(picked.labels) > 1)


class Diagnostic(View[Data]):
    """The read-out holds the view's `finding`, except while the mouse is on something that has more to say."""

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.finding = ""
        self._subject: object = None
        self._pointed_at: Plot | None = None
        self._laid: tuple[list[Plot], int] = [], 0
        self.canvas.ci.setSpacing(2 * SPACE)
        self.bar.setMinimumHeight(ComboBox().sizeHint().height() + 6)

    def conclude(self, finding: str) -> None:
        self.finding, self._pointed_at = finding, None
        self.readout.setText(finding)
        self.readout.setToolTip(f"<p>{html.escape(finding)}</p>")
        self.canvas.setAccessibleDescription(finding)

    def about(self, result: Result, *more: object) -> None:
        """The user's zoom lasts while the data and `more` stay the same."""
        if (subject := (result.prepared.input, result.settings.steps, type(result.settings), *more)) != self._subject:
            self._subject = subject
            for plot in self.canvas.plots:
                plot.zoomed = False

    def add_plot(self, describe: Callable[[QPointF], str], **options: bool) -> Plot:
        """The next plot to the right. `describe` gives the words for a point under the mouse, if it has any."""
        plot = self.canvas.add_plot(0, len(self.canvas.plots), **options)
        plot.setPreferredWidth(0)  # so that stretch alone shares out the width, whatever they hold
        plot.setPreferredHeight(0)
        self.canvas.ci.layout.setColumnStretchFactor(len(self.canvas.plots) - 1, 1)

        def hover(point: QPointF | None) -> None:
            text = describe(point) if point is not None and self._subject else ""
            if text or self._pointed_at is plot:
                self._pointed_at = plot if text else None
                self.readout.setText(text or self.finding)

        plot.hovered.connect(hover)
        return plot

    def lay_out(self, plots: Sequence[Plot]) -> None:
        """Show only these plots: side by side in a strip, and two abreast where there is the height."""
        sheet, grid = self.canvas.ci, self.canvas.ci.layout
        columns = len(plots) if self.width() > _STRIP * self.height() else min(2, len(plots))
        if self._laid == (laid := (list(plots), columns)):
            return
        self._laid = laid
        for plot in list(sheet.items):
            sheet.removeItem(plot)
        wide = len(plots) % columns  # of three, the first is the main one, and has more room
        for place, plot in enumerate(plots):
            sheet.addItem(plot, *divmod(place + (wide if place else 0), columns), 1, 1 + (0 if place else wide))
        for index, plot in enumerate(self.canvas.plots):
            plot.setVisible(plot in plots)
            grid.setColumnStretchFactor(index, (index < columns) * (3 if (index, columns) == (0, 3) else 2))
            grid.setColumnSpacing(index, 2 * SPACE * (index < columns - 1))
            grid.setRowStretchFactor(index, int(index * columns < len(plots)))
            grid.setRowSpacing(index, SPACE * ((index + 1) * columns < len(plots)))

    def resizeEvent(self, event: Any) -> None:
        if self._laid[0]:
            self.lay_out(self._laid[0])

    def put_before_canvas(self, *widgets: QWidget) -> QBoxLayout:
        """Side by side, on the canvas' own paper."""
        line = row(*widgets, self.canvas, spacing=SPACE)
        line.setStretch(len(widgets), 1)
        line.setContentsMargins(SPACE // 2, 0, 0, 0)
        self.canvas.setMinimumWidth(24 * SPACE)
        sheet = holding(line)
        sheet.setBackgroundRole(QPalette.ColorRole.Base)
        sheet.setAutoFillBackground(True)
        self.body.addWidget(sheet, 1)
        return line


def rule(plot: Plot, colour: str | QColor, *, upright: bool = False, dashed: bool = True) -> pg.InfiniteLine:
    """A straight line across the plot, at zero until it is moved."""
    pen = pg.mkPen(colour, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    return plot.add(pg.InfiniteLine(angle=90 if upright else 0, pen=pen))


def shade(plot: Plot, colour: QColor, *, upright: bool = True) -> pg.LinearRegionItem:
    """A band behind the data and across the plot, empty until it is given a region."""
    band = pg.LinearRegionItem((0, 0), "vertical" if upright else "horizontal", colour, pg.mkPen(None), movable=False)
    band.setZValue(-10)
    return plot.add(band)


def span(*values: Floats | Sequence[float]) -> Span:
    """From the least finite value to the greatest."""
    joined = np.concatenate(values)
    finite = joined[np.isfinite(joined)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)


def under(plot: Plot, point: QPointF, x: Floats, y: Floats, reach: float = REACH) -> int | None:
    """The nearest of some points, as the eye sees it, if it is within `reach` pixels."""
    box, view = plot.box, plot.box.viewRect()
    distances = np.hypot((x - point.x()) / view.width() * box.width(), (y - point.y()) / view.height() * box.height())
    return int(np.nanargmin(distances)) if (distances < reach).any() else None


def frequency_unit(axis: Axis) -> str:
    unit = axis.step_unit
    return "Hz" if unit.lower() in ("s", "sec", "second", "seconds") else f"cycles per {unit or 'x unit'}"


def period_text(frequency: float, axis: Axis) -> str:
    plural = "s" if axis.sampling.unit else ""
    return f"{1 / abs(frequency):.5g} {axis.step_unit}{plural}".strip() if frequency else "∞"


def frequency_text(frequency: float, axis: Axis) -> str:
    return f"frequency {frequency:.5g} {frequency_unit(axis)}   period {period_text(frequency, axis)}"
