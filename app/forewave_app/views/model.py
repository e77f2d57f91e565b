"""The model itself: its equation, its coefficients and its components, all of which can be copied."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton

from forewave_app.theme import SPACE, Theme
from forewave_app.views.diagnostic import NOTHING, Chooser, Diagnostic, ModelOptions, rule, span, under
from forewave_app.views.grid import Grid
from forewave_app.views.legend import Key
from forewave_app.views.model_sheet import Sheet, sheet_of
from forewave_app.views.trace import Dots, Stems
from forewave_app.widgets import tool_button

_NAMES = {"a": "AR", "m": "MA", "h": "Tap"}


class ModelView(Diagnostic):
    title = "Model"
    default_options = ModelOptions()
    compute = staticmethod(sheet_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.sheet: Sheet | None = None
        self.model = Chooser(self, "model", "Which model is shown")
        self.copy = tool_button("copy", "Copy the equation, a table or a polynomial, in full precision", "Copy")
        self.copy.setMenu(QMenu(self.copy))
        self.copy.setProperty("split", True)
        self.copy.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.controls.addWidget(self.copy)
        self.equation = QLineEdit(readOnly=True, frame=False, maxLength=10**6)
        self.equation.setAccessibleName("Equation")
        self.equation.setTextMargins(SPACE // 2, SPACE // 4, SPACE, SPACE // 4)
        self.body.insertWidget(1, self.equation)
        self.coefficients, self.components = Grid("Coefficients"), Grid("Components")
        self.components.setToolTip(
            "<p>amplitude × exp(−damping t) × cos(2π frequency t + phase), with t from the first point fitted</p>"
        )
        self.put_before_canvas(self.coefficients, self.components)
        self.plot = plot = self.add_plot(self._describe)
        plot.bottom.whole = True
        rule(plot, theme.muted, dashed=False)
        self._colours = (theme.accent, theme.marks[0])
        self.stems = [(plot.add(Stems(hue, 1)), plot.add(Dots(hue, hue, 4, most=150))) for hue in self._colours]

    def draw(self, sheet: Sheet) -> None:
        self.sheet, plot = sheet, self.plot
        self.about(sheet.result, sheet.axes)
        self.model.offer_models(sheet.picked)
        self.conclude(sheet.note)
        self.equation.setText(sheet.equation(5))
        self.equation.setCursorPosition(0)
        self.coefficients.display(sheet.coefficients)
        self.components.display(sheet.components)
        self.components.setVisible(bool(sheet.components.cells))
        self._offer_copies(sheet)

        x, y = zip(*sheet.stems.values(), strict=True)
        first, last = span(*x)
        plot.bottom.name(sheet.axes[0])
        plot.left.name(sheet.axes[1])
        plot.frame((first - 0.7, last + 0.7), span([0], *y), (0.01, 0.1))
        for items, points in zip(self.stems, [*sheet.stems.values(), (NOTHING, NOTHING)], strict=False):
            for item in items:
                item.set(*points)
        named = zip(sheet.stems.items(), self._colours, strict=False)
        keys = [Key(_NAMES.get(name, name), colour, "dot") for (name, points), colour in named if len(points[0])]
        plot.legend.set(keys or [Key("No coefficients", mark="none")])

    def _offer_copies(self, sheet: Sheet) -> None:
        texts = {"Equation": sheet.equation(), "Coefficients": sheet.coefficients.text()}
        texts |= {"Components": sheet.components.text()} if sheet.components.cells else {}
        everything = "\n".join([f"{sheet.picked.label}\n{sheet.equation()}\n", *list(texts.values())[1:]])
        texts |= {f"Polynomial {name} for MATLAB and SciPy": text for name, text in sheet.polynomials.items()}
        menu = self.copy.menu()
        menu.clear()
        for name, text in {"All": everything, **texts}.items():
            menu.addAction(name, lambda text=text: QGuiApplication.clipboard().setText(text))

    def _describe(self, point: QPointF) -> str:
        for name, (x, y) in self.sheet.stems.items() if self.sheet else ():
            if (index := under(self.plot, point, x, y)) is not None:
                return f"{name}{' ' * (name not in _NAMES)}{np.floor(x[index]):.0f} = {y[index]:.10g}"
        return ""
