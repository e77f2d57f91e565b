"""A strip that shows the whole of a series, and the part that the graph has in sight."""

import pyqtgraph as pg

from forewave_app.theme import SPACE, Theme, faded
from forewave_app.views.plot import Plot
from forewave_app.views.prediction.scene import Scene
from forewave_app.views.trace import Trace


class Overview(pg.ViewBox):
    def __init__(self, plot: Plot, theme: Theme) -> None:
        super().__init__(border=theme.line, enableMouse=False, enableMenu=False)
        self._plot = plot
        self.disableAutoRange()
        self._data, self._forecast = Trace(theme.muted), Trace(theme.accent)
        self.region = pg.LinearRegionItem(brush=faded(theme.accent, 0.12), pen=pg.mkPen(theme.accent))
        for item in (self._data, self._forecast, self.region):
            self.addItem(item, ignoreBounds=True)
        self.region.sigRegionChanged.connect(self._move_plot)
        plot.box.sigXRangeChanged.connect(self._follow_plot)
        plot.addItem(self, 3, 1)

    def display(self, scene: Scene | None) -> None:
        self.setVisible(scene is not None)
        self.setFixedHeight(7 * SPACE // 2 if scene else 0)
        self._plot.layout.setRowSpacing(2, SPACE // 2 if scene else 0)  # the x title hangs below its axis
        if scene:
            self._data.set(*scene.input)
            self._forecast.set(*scene.forecast)
            self.setRange(xRange=scene.whole_span, padding=0)
            self.setYRange(*self._data.extent(), padding=0.1)

    def mouseClickEvent(self, event: pg.GraphicsScene) -> None:
        event.accept()
        centre, half = self.mapSceneToView(event.scenePos()).x(), self._plot.box.viewRect().width() / 2
        self.region.setRegion((centre - half, centre + half))

    def _follow_plot(self) -> None:
        self.region.blockSignals(True)
        self.region.setRegion(self._plot.box.viewRange()[0])
        self.region.blockSignals(False)

    def _move_plot(self) -> None:
        self._plot.box.setXRange(*self.region.getRegion(), padding=0)
        self._plot.note_zoom()
        low, high = self._data.extent(*self.region.getRegion())
        bottom, top = self._plot.box.viewRange()[1]
        if low < bottom or high > top:
            self._plot.box.setYRange(low, high, padding=0.06)
