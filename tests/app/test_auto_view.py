"""Auto's table of candidates in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

import forewave as fw
from driving import settle
from forewave.data.table import Column, Table
from signals import tones


def test_a_click_on_a_row_uses_that_member_alone_and_the_button_restores_the_blend(qtbot, window, show):
    y = tones(200)
    table = Table((Column("t", np.arange(200.0)), Column("y", y)), "data")
    candidates = show("criteria", fw.Project(table).using("auto")).candidates
    grid, names = candidates.grid, [cells[0] for cells in candidates.grid.rows.cells]
    assert not candidates.blend.isEnabled()

    index = grid.model().index(names.index("Long AR"), 0)
    grid.scrollTo(index)
    qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(index).center())
    assert settle(qtbot, window).predicted == pytest.approx(fw.predict(y, algorithm="burg", order=80).predicted)
    qtbot.waitUntil(candidates.blend.isEnabled)
    assert [cells[0] for cells in grid.rows.cells] == names
    assert grid.rows.cells[index.row()][1] == 1

    qtbot.mouseClick(candidates.blend, Qt.MouseButton.LeftButton)
    assert settle(qtbot, window).predicted == pytest.approx(fw.auto(y).predicted)
