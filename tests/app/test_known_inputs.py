"""A forecast with known inputs, in the real window."""

import pytest
from PySide6.QtCore import Qt

from driving import settle
from forewave.project import Project
from forewave.reproduce import Source
from forewave_app.document import State
from forewave_app.views.effects import EffectsView


@pytest.mark.parametrize("procedure", ["predict", "arma", "auto"])
def test_a_click_on_a_row_draws_that_inputs_effect(qtbot, window, procedure):
    window.document.open("Open", State(Project.of_sample("ice-cream").using(procedure), Source(sample="ice-cream")))
    window.pane.show_view("effects")
    result = settle(qtbot, window)
    view = window.findChild(EffectsView)
    qtbot.waitUntil(lambda: view.shown is not None)
    assert [row[:3] for row in view.grid.rows.cells] == [(e.name, e.value, e.error) for e in result.effects]
    cell = view.grid.visualRect(view.grid.model().index(1, 0)).center()
    qtbot.mouseClick(view.grid.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    qtbot.waitUntil(lambda: "Promotion" in view.readout.text())
    assert view.shown.effect.max() - view.shown.effect.min() == pytest.approx(result.effects[1].value)
