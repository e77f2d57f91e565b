"""A plant's poles and zeros, and its transfer function with the figures that follow from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
from PySide6.QtGui import QGuiApplication

from forewave.models.system.export import LANGUAGES
from forewave.procedures.system_result import SystemResult
from forewave.procedures.system_summary import equation, quantities
from forewave.wording import counted
from forewave_app.theme import Theme
from forewave_app.views.diagnostic import ModelOptions, pick
from forewave_app.views.grid import Rows
from forewave_app.views.model import ModelView
from forewave_app.views.model_sheet import Sheet, coefficient_rows
from forewave_app.views.roots import Placed, RootsView

_SHORT = 8  # terms of a polynomial on the screen


def place_poles(result: Any, options: ModelOptions) -> Placed:
    plant = cast(SystemResult, result).plant
    groups = [("Root", "Pole", plant.poles)]
    groups += [("Zero", name, plant.zeros(index)) for index, name in enumerate(result.model.names)]
    kinds = np.array([kind for kind, _, roots in groups for _ in roots], dtype=str)
    owners, roots = [owner for _, owner, roots in groups for _ in roots], np.concatenate([part[2] for part in groups])
    return Placed(result, pick(result, ""), kinds, owners, roots, (roots[:0], roots[:0]))


class PolesView(RootsView):
    title = "Poles and zeros"
    compute = staticmethod(place_poles)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.model.hide()
        self._keys["Root"] = replace(self._keys["Root"], text="Pole")

    def draw(self, placed: Placed) -> None:
        super().draw(placed)
        zeros = placed.roots[placed.kinds == "Zero"]
        text = (
            f"{counted(len(placed.roots) - len(zeros), 'pole')} and {counted(len(zeros), 'zero')}, besides the delay."
        )
        outside = np.count_nonzero(np.abs(zeros) > 1)
        self.conclude(text + f" With {outside} outside the circle, the plant is not minimum-phase." * bool(outside))


@dataclass(frozen=True, eq=False)
class PlantSheet(Sheet):
    def equation(self, digits: int | None = None, fits: Callable[[str], bool] = bool) -> str:
        result = cast(SystemResult, self.result)
        return equation(result, digits, _SHORT) if digits else equation(result, 17)


def sheet_of(result: Any, options: ModelOptions) -> PlantSheet:
    plant = cast(SystemResult, result).plant
    lags, named = np.arange(float(plant.b.shape[1])), zip(result.model.names[:2], plant.b, strict=False)
    cells = [(each.name, each.value, each.unit, each.error) for each in quantities(result)]
    return PlantSheet(
        result,
        pick(result, ""),
        terms=(),
        coefficients=coefficient_rows(result.model.coefficients()),
        stems={name: (lags, b) for name, b in named},
        note=result.title + ". The plant is that of the transformed series." * bool(result.prepared.inverses),
        components=cast(Any, Rows(("Quantity", "Value", "Unit", "Std. error"), cells, (".5g", "", ".2g"))),
        axes=("Lag", "Numerator"),
    )


class PlantView(ModelView):
    title = "Plant"
    compute = staticmethod(sheet_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.model.hide()
        self.copy.setToolTip("Copy the transfer function as code, or a table, in full precision")
        self.components.setAccessibleName("Gain, delay and dynamics")
        self.components.setToolTip("")

    def _offer_copies(self, sheet: Sheet) -> None:
        code = cast(SystemResult, sheet.result).transfer_function
        texts = {f"Transfer Function for {name}": code(cast(Any, language)) for language, name in LANGUAGES.items()}
        texts |= {"Equation": sheet.equation(), "Coefficients": sheet.coefficients.text()}
        menu = self.copy.menu()
        menu.clear()
        for name, text in {**texts, "Gain, Delay and Dynamics": sheet.components.text()}.items():
            menu.addAction(name, partial(QGuiApplication.clipboard().setText, text))

    def _select(self) -> None:
        """A quantity has no curve to show on the main graph."""
