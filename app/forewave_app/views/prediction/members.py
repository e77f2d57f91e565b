"""The curves of the single orders, with their labels."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFontMetricsF

from forewave.arrays import Floats
from forewave_app.theme import Theme, faded
from forewave_app.views.legend import Key
from forewave_app.views.plot import Plot
from forewave_app.views.prediction.scene import FEW, Scene
from forewave_app.views.trace import Trace

LABELLED = 8  # more than this get a label only under the mouse
_STRENGTH = 0.6  # of their colours, so that the average stands out
_REACH = 8  # pixels


class Members:
    def __init__(self, plot: Plot, theme: Theme) -> None:
        self._plot, self._theme = plot, theme
        self.traces: list[Trace] = []
        self.labels = [self._label() for _ in range(LABELLED)]
        self.pointer = self._label()
        self._lit = plot.add(Trace(theme.text, 2))
        self._lit.setZValue(8)
        self._scene: Scene | None = None
        self._labelled = False
        plot.box.sigTransformChanged.connect(self._place_labels)

    def display(self, scene: Scene, labelled: bool) -> list[Key]:
        self._scene, self._labelled = scene, labelled
        models = scene.result.models
        while len(self.traces) < len(scene.members):
            self.traces.append(self._plot.add(Trace(self._theme.text)))
        for trace in self.traces[len(scene.members) :]:
            trace.hide()
            trace.set(np.zeros(0), np.zeros(0))
        for trace, (index, line) in zip(self.traces, scene.members.items(), strict=False):
            trace.setPen(self._theme.pale(self._colour(index), _STRENGTH))
            trace.detail = min(1.0, FEW / len(scene.members))
            trace.set(*line)
            trace.show()
        self.point_at(None)
        self._place_labels()
        if scene.of_orders and scene.members:
            first, last = (models[end].order for end in (0, -1))
            return [Key(f"Order {first}", mark="ramp", end=str(last))]
        if len(scene.members) > LABELLED:
            return [Key(f"{len(models)} models, heaviest", mark="ramp", end="lightest")]
        return [Key(models[index].label, self._colour(index)) for index in scene.members]

    def point_at(self, point: QPointF | None) -> None:
        """Pick out the curve under the mouse."""
        nearest = None
        if point is not None and self._scene and self._labelled:
            reach = _REACH * self._plot.box.viewRect().height() / self._plot.box.height()
            for index, (x, y) in self._scene.members.items():
                distance = abs(_height(x, y, point.x()) - point.y())
                if distance < reach:
                    nearest, reach = index, distance
        self.pointer.setVisible(nearest is not None)
        self._lit.setVisible(nearest is not None)
        if nearest is not None and self._scene:
            self._lit.setPen(self._colour(nearest), width=2)
            self._lit.set(*self._scene.members[nearest])
            self.pointer.setText(self._scene.result.models[nearest].label)
            self.pointer.setAnchor((0, 1.2) if self._scene.result.backward else (1, 1.2))
            self.pointer.setPos(point)

    def _label(self) -> pg.TextItem:
        label = self._plot.add(pg.TextItem(color=self._theme.text, fill=faded(self._theme.paper, 0.85)))
        label.textItem.document().setDocumentMargin(1)
        label.setZValue(20)
        label.hide()
        return label

    def _colour(self, index: int) -> QColor:
        """An order's place in the sweep, or a model's place among those in sight."""
        scene = self._scene
        places = [] if not scene else range(len(scene.result.models)) if scene.of_orders else list(scene.members)
        return self._theme.along(places.index(index) / max(1, len(places) - 1) if places else 0)

    def _place_labels(self) -> None:
        """At the far end of each curve, or the edge of the plot, pushed apart where they would overlap."""
        for label in self.labels:
            label.hide()
        scene, box = self._scene, self._plot.box
        if not (scene and scene.members and scene.of_orders and self._labelled and len(scene.members) <= LABELLED):
            return
        (left, right), (bottom, top) = box.viewRange()
        ahead, backward = scene.forecast[0], scene.result.backward
        if ahead[0] > right or ahead[-1] < left:
            return
        x = max(left, ahead[0]) if backward else min(right, ahead[-1])
        beyond = (x - left if backward else right - x) > 0.03 * (right - left)
        line = (QFontMetricsF(self.pointer.textItem.font()).height() + 3) * (top - bottom) / max(1, box.height())
        ends = sorted((_height(*scene.members[index], x), index) for index in scene.members)
        floor = bottom - line / 2
        for place, (label, (y, index)) in enumerate(zip(self.labels, ends, strict=False)):
            floor = min(max(y, floor + line), top - (len(ends) - place - 0.5) * line)
            label.setText(str(scene.result.models[index].order))
            label.border = pg.mkPen(self._colour(index))
            label.setAnchor((1.2 if backward == beyond else -0.2, 0.5))
            label.setPos(x, floor)
            label.show()


def _height(x: Floats, y: Floats, at: float) -> float:
    """NaN outside the line."""
    near = slice(max(0, (index := int(np.searchsorted(x, at))) - 1), index + 1)
    return float(np.interp(at, x[near], y[near], left=np.nan, right=np.nan))
