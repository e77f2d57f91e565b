"""The model itself: its equation, its coefficients and its components, all of which can be copied."""

from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QGuiApplication, QPainter, QPalette
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy

from forewave_app.theme import SPACE, Theme, icon
from forewave_app.views.diagnostic import NOTHING, Chooser, Diagnostic, ModelOptions, rule, span, under
from forewave_app.views.grid import Grid
from forewave_app.views.legend import Key
from forewave_app.views.model_sheet import Sheet, sheet_of
from forewave_app.views.modes_table import DEFINITION
from forewave_app.views.trace import Dots, Stems
from forewave_app.widgets import Text

_NAMES = {"a": "AR", "m": "MA", "h": "Tap"}


class ModelView(Diagnostic[Sheet]):
    title = "Model"
    default_options = ModelOptions()
    compute = staticmethod(sheet_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.sheet: Sheet | None = None
        self.model = Chooser(self, "model", "Which model is shown")
        self.copy = QPushButton(icon("copy"), "Copy")
        self.copy.setToolTip("Copy the equation, a table or a polynomial, in full precision")
        self.copy.setMenu(QMenu(self.copy))
        self.controls.addWidget(self.copy)
        self.equation = Text()
        self.equation.setAccessibleName("Equation")
        self.equation.setContentsMargins(SPACE // 2, SPACE // 2, SPACE, SPACE // 2)
        self.equation.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.equation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.equation.setBackgroundRole(QPalette.ColorRole.Base)
        self.equation.setAutoFillBackground(True)
        self.body.insertWidget(1, self.equation)
        self.coefficients, self.components = Grid("Coefficients"), Grid("Components")
        self.components.setToolTip(DEFINITION)
        self.components.selectionModel().selectionChanged.connect(self._select)
        self._line = self.put_before_canvas(self.coefficients, self.components)
        self.plot = plot = self.add_plot(self._describe)
        rule(plot, theme.muted, dashed=False)
        self._colours = (theme.accent, theme.marks[0])
        self.stems = [(plot.add(Stems(hue, 1)), plot.add(Dots(hue, hue, 4, most=150))) for hue in self._colours]

    def draw(self, sheet: Sheet) -> None:
        self.sheet, plot = sheet, self.plot
        self.about(sheet.result, sheet.axes)
        self.model.offer_models(sheet.picked)
        self.conclude(sheet.note)
        self.equation.setText(self._equation_within(self.width() - 2 * SPACE))
        for grid, rows in ((self.coefficients, sheet.coefficients), (self.components, sheet.components)):
            grid.display(rows)
            grid.setVisible(bool(rows.cells))
        # The components are wide, and would otherwise squeeze the coefficients' values out of sight.
        self.coefficients.setMinimumWidth(sum(map(self.coefficients.columnWidth, range(3))) + 2 * SPACE)
        self._offer_copies(sheet)
        self._select()

        x, y = zip(*sheet.stems.values(), strict=True)
        first, last = span(*x)
        plot.bottom.whole = sheet.lagged
        plot.bottom.name(sheet.axes[0])
        plot.left.name(sheet.axes[1])
        plot.frame((first - 0.7, last + 0.7) if sheet.lagged else (0, 1.1 * last), span([0], *y), (0.03, 0.1))
        for items, points in zip(self.stems, [*sheet.stems.values(), (NOTHING, NOTHING)], strict=False):
            for item in items:
                item.set(*points)
        named = zip(sheet.stems.items(), self._colours, strict=False)
        keys = [Key(_NAMES.get(name, name), colour, "dot") for (name, points), colour in named if len(points[0])]
        plot.legend.set(keys or [Key("No coefficients", mark="none")])

    def resizeEvent(self, event: Any) -> None:
        self.equation.setText(self._equation_within(self.width() - 2 * SPACE))

    def become_figure(self, zoom: Any) -> None:
        super().become_figure(zoom)
        for widget in (self.equation, self.coefficients, self.components):
            widget.hide()
        _, coefficients, components = self._areas()
        self.canvas.setVisible(components.left() >= coefficients.right())
        self._line.setContentsMargins(round(coefficients.right()), round(components.bottom()), 0, 0)

    def paint_figure(self, painter: QPainter) -> None:
        super().paint_figure(painter)
        if not self.sheet:
            return
        equation, coefficients, components = self._areas()
        painter.setFont(self.font())
        painter.setPen(self.theme.text)
        label = f"{self.sheet.picked.label}:  "
        metrics, room = self.fontMetrics(), round(1.7 * equation.width())  # two lines, less what wrapping wastes
        text = label + self._equation_within(room - metrics.horizontalAdvance(label))
        painter.drawText(
            equation, Qt.TextFlag.TextWordWrap, metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
        )
        for rows, area in ((self.sheet.coefficients, coefficients), (self.sheet.components, components)):
            if rows.cells:
                rows.paint(painter, area, self.theme)

    def _equation_within(self, width: float) -> str:
        measure = self.fontMetrics().horizontalAdvance
        return self.sheet.equation(5, lambda text: measure(text) <= width) if self.sheet else ""

    def _areas(self) -> tuple[QRectF, QRectF, QRectF]:
        """In a figure the equation is on top, the coefficients on the left, and the components above the plot."""
        metrics, page = QFontMetricsF(self.font()), QRectF(self.rect()).adjusted(SPACE, SPACE, -SPACE, -SPACE)
        equation = QRectF(page.left(), page.top(), page.width(), 2 * metrics.lineSpacing() + 2)
        page.setTop(equation.bottom() + SPACE)
        left = QRectF(page.left(), page.top(), sum(self.coefficients.rows.widths(metrics)) + 2 * SPACE, page.height())
        rows = len(self.components.rows.cells)
        height = min(page.height() / 2, (rows + 2) * (metrics.height() + SPACE / 4)) if rows else 0
        if page.right() - left.right() < self.canvas.minimumWidth():  # a narrow figure has the tables alone
            left = page.adjusted(0, 0, 0, -height)
            return equation, left, QRectF(left.bottomLeft(), page.bottomRight())
        return equation, left, QRectF(left.right(), page.top(), page.right() - left.right(), height)

    def _offer_copies(self, sheet: Sheet) -> None:
        tables = {"Coefficients": sheet.coefficients, "Components": sheet.components}
        texts = {"Equation": sheet.equation()} | {name: rows.text() for name, rows in tables.items() if rows.cells}
        everything = "\n".join([f"{sheet.picked.label}\n{sheet.equation()}\n", *list(texts.values())[1:]])
        texts |= {"LaTeX Table of Components": sheet.components.table.latex()} if sheet.components.cells else {}
        texts |= {f"Polynomial {name} for MATLAB and SciPy": text for name, text in sheet.polynomials.items()}
        menu = self.copy.menu()
        menu.clear()
        for name, text in {"All": everything, **texts}.items():
            menu.addAction(name, partial(_copy, text))

    def _select(self) -> None:
        rows, sheet = self.components.selectionModel().selectedRows(), self.sheet
        self.selected.emit(sheet.components.curve(rows[0].row(), sheet.result) if sheet and rows else None)

    def _describe(self, point: QPointF) -> str:
        if not self.sheet:
            return ""
        for name, (x, y) in self.sheet.stems.items():
            if (index := under(self.plot, point, x, y)) is not None:
                if name in _NAMES:
                    return f"{name}{int(x[index])} = {y[index]:.10g}"
                return f"{self.sheet.axes[0]} {x[index]:.6g}   {self.sheet.axes[1]} {y[index]:.6g}"
        return ""


def _copy(text: str) -> None:
    QGuiApplication.clipboard().setText(text)
