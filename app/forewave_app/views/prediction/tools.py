"""The buttons above the prediction graph."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QPushButton, QToolButton, QWidget

from forewave_app.forms.fields import ChoiceField
from forewave_app.forms.form import Form
from forewave_app.theme import SPACE
from forewave_app.views.prediction.scene import FEW, PARTS, PredictionOptions, Scene
from forewave_app.views.view import View
from forewave_app.widgets import TickList, column, holding, menu_of, menu_text, row, tool_button

_OF_SEVERAL = ("orders", "fits", "labels", "bars")


class Tools:
    def __init__(self, view: View[Scene]) -> None:
        self._view = view
        self._scene: Scene | None = None
        declared = PredictionOptions.options()
        self.part = ChoiceField(declared["part"], {part: part.capitalize() for part in PARTS})
        self.part.box.setMinimumContentsLength(9)
        self.part.display(view.options.part)
        self.part.edited.connect(lambda part: self._set(part=part))
        self.part.hide()
        view.controls.addWidget(self.part)
        self.toggles: dict[str, QToolButton] = {}
        for name in (*_OF_SEVERAL, "interval", "transformed", "whole"):
            self.toggles[name] = button = tool_button(name, declared[name].help, declared[name].label)
            button.setCheckable(True)
            button.setChecked(bool(getattr(view.options, name)))
            button.toggled.connect(lambda on, name=name: self._set(**{name: on}))
            view.controls.addWidget(button)
        self.toggles["whole"].toggled.connect(view.canvas.go_home)

        self.order_list, self.all, few = TickList("Orders shown"), QPushButton("All"), QPushButton(f"Only {FEW}")
        self.order_list.ticked.connect(lambda labels: self._pick(frozenset(labels)))
        self.all.clicked.connect(lambda: self._pick(frozenset(self._labels)))
        few.clicked.connect(lambda: self._pick(None))
        _menu(self.toggles["orders"], holding(column(self.order_list, row(self.all, few), margin=SPACE // 2)))
        self.toggles["orders"].menu().aboutToShow.connect(self._list_orders)

        self.bars_form = Form(view.options.error_bars)
        self.bars_form.setMinimumWidth(42 * SPACE)
        self.bars_form.edited.connect(self._set_bars)
        _menu(self.toggles["bars"], holding(column(self.bars_form, margin=SPACE)))

        self.pin = tool_button("pin", "Keep these settings, to compare with the next (Ctrl+P)", "Pin")
        self.pin.setShortcut("Ctrl+P")
        self.pin.clicked.connect(view.pin)
        _menu(self.pin).aboutToShow.connect(self._list_pins)
        self.home = tool_button("home", "Undo zoom and pan (double-click the graph, or Home)")
        self.home.clicked.connect(view.canvas.go_home)
        view.controls.addWidget(self.pin)
        view.controls.addWidget(self.home)

    @property
    def _labels(self) -> list[str]:
        return [member.label for member in self._scene.result.models] if self._scene else []

    def display(self, scene: Scene) -> None:
        self._scene, orders, several = scene, self.toggles["orders"], len(scene.result.models) > 1
        orders.setText("Orders" if scene.of_orders else "Models")
        if self._view.options.orders is None:
            orders.blockSignals(True)
            orders.setChecked(scene.of_orders)
            orders.blockSignals(False)
        for name in _OF_SEVERAL:
            button = self.toggles[name]
            button.setVisible(scene.of_orders or (several and name in ("orders", "fits")))
            button.setEnabled(several)
            button.setToolTip(PredictionOptions.options()[name].help if several else "This needs several orders.")
        self.toggles["transformed"].setVisible(bool(scene.result.settings.steps))
        self.part.setVisible(scene.is_complex)
        if self.order_list.isVisible():
            self._list_orders()

    def _set(self, **changes: Any) -> None:
        self._view.set_options(replace(self._view.options, **changes))

    def _set_bars(self) -> None:
        self._set(error_bars=self.bars_form.value)
        self.toggles["bars"].setChecked(True)

    def _pick(self, labels: frozenset[str] | None) -> None:
        self._set(picked=labels)
        self.toggles["orders"].setChecked(True)

    def _list_orders(self) -> None:
        labels = self._labels
        drawn = [labels[index] for index in self._scene.members] if self._scene else []
        self.order_list.display({label: label for label in labels}, drawn)

    def _list_pins(self) -> None:
        menu, project = self.pin.menu(), self._view.options.project
        menu.clear()
        for place, (label, _line) in self._scene.pins.items() if self._scene else ():
            menu.addAction(menu_text(f"Remove {label}"), partial(self._view.unpin, place))
        every = menu.addAction("Remove all pins", lambda: self._view.edited.emit({"pins": ()}, False))
        every.setEnabled(bool(project and project.pins))


def _menu(button: QToolButton, content: QWidget | None = None) -> QMenu:
    button.setMenu(menu := menu_of(button, content))
    QShortcut(QKeySequence("Alt+Down"), button, button.showMenu, context=Qt.ShortcutContext.WidgetShortcut)
    button.setProperty("split", True)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
    return menu
