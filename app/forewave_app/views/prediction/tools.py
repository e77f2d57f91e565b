"""The buttons above the prediction graph."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QToolButton, QWidget, QWidgetAction

from forewave_app.forms.form import Form
from forewave_app.theme import SPACE
from forewave_app.views.prediction.scene import PredictionOptions, Scene, pin_of
from forewave_app.views.view import View
from forewave_app.widgets import column, holding, menu_text, tool_button

_MOST_PINS = 5


class Tools:
    def __init__(self, view: View[Scene]) -> None:
        self._view = view
        self._scene: Scene | None = None
        self.toggles: dict[str, QToolButton] = {}
        for name, declared in PredictionOptions.options().items():
            self.toggles[name] = button = tool_button(name, declared.help, declared.label)
            button.setCheckable(True)
            button.setChecked(getattr(view.options, name))
            button.toggled.connect(lambda on, name=name: self._set(**{name: on}))
            view.controls.addWidget(button)

        self.order_list = QListWidget()
        self.order_list.setAccessibleName("Orders shown")
        self.order_list.itemChanged.connect(self._show_order)
        _menu(self.toggles["orders"], self.order_list).aboutToShow.connect(self._list_orders)

        self.bars_form = Form(view.options.error_bars)
        self.bars_form.setMinimumWidth(42 * SPACE)
        self.bars_form.edited.connect(self._set_bars)
        _menu(self.toggles["bars"], holding(column(self.bars_form, margin=SPACE)))

        self.pin = tool_button("pin", "Keep this forecast on the graph, to compare with the next (Ctrl+P)", "Pin")
        self.pin.setShortcut("Ctrl+P")
        self.pin.clicked.connect(self._pin)
        _menu(self.pin).aboutToShow.connect(self._list_pins)
        self.home = tool_button("home", "Undo zoom and pan (double-click the graph, or Home)")
        self.home.clicked.connect(view.canvas.go_home)
        view.controls.addWidget(self.pin)
        view.controls.addWidget(self.home)

    def display(self, scene: Scene) -> None:
        self._scene = scene
        self.toggles["orders"].setText("Orders" if scene.of_orders else "Models")
        several = len(scene.result.models) > 1
        for name in ("orders", "fits", "labels", "bars"):
            self.toggles[name].setEnabled(several)
            self.toggles[name].setToolTip(
                PredictionOptions.options()[name].help if several else "This needs several orders."
            )
        self.toggles["transformed"].setVisible(bool(scene.result.settings.steps))

    def _set(self, **changes: Any) -> None:
        self._view.set_options(replace(self._view.options, **changes))

    def _set_bars(self) -> None:
        self._set(error_bars=self.bars_form.value)
        self.toggles["bars"].setChecked(True)

    def _list_orders(self) -> None:
        self.order_list.clear()
        for member in self._scene.result.models if self._scene else ():
            item = QListWidgetItem(member.label)
            hidden = member.label in self._view.options.hidden
            item.setCheckState(Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked)
            self.order_list.addItem(item)

    def _show_order(self, item: QListWidgetItem) -> None:
        hidden, label = self._view.options.hidden, {item.text()}
        self._set(hidden=hidden - label if item.checkState() == Qt.CheckState.Checked else hidden | label)

    def _pin(self) -> None:
        if self._scene:
            pin = pin_of(self._scene.result)
            others = [other for other in self._scene.pins if other.label != pin.label]
            self._set(pins=(*others, pin)[-_MOST_PINS:])

    def _list_pins(self) -> None:
        menu, pins = self.pin.menu(), self._scene.pins if self._scene else ()
        menu.clear()
        for pin in pins:
            rest = tuple(other for other in pins if other is not pin)
            menu.addAction(menu_text(f"Remove {pin.label}"), partial(self._set, pins=rest))
        menu.addAction("Remove all pins", lambda: self._set(pins=())).setEnabled(bool(pins))


def _menu(button: QToolButton, content: QWidget | None = None) -> QMenu:
    menu = QMenu(button)
    if content:
        action = QWidgetAction(menu)
        action.setDefaultWidget(content)
        menu.addAction(action)
    button.setMenu(menu)
    QShortcut(QKeySequence("Alt+Down"), button, button.showMenu, context=Qt.ShortcutContext.WidgetShortcut)
    button.setProperty("split", True)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
    return menu
