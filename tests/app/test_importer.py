"""Choosing channels, an imaginary part and regressors in the import dialog."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import parse_text
from forewave_app.dialogs.importer import ImportDialog, Reader

A, B, C = np.random.default_rng(0).normal(size=(3, 30))
TEXT = "t,a,b,c,shift\n" + "".join(f"{t},{A[t]},{B[t]},{C[t]},{'night' if t % 3 else 'day'}\n" for t in range(30))


@pytest.fixture
def dialog(window):
    reader = Reader(lambda layout: (parse_text(TEXT, layout),))
    dialog = ImportDialog(window, window.runner, "a.csv", reader, reader.attempt(ReadOptions()))
    dialog.open()
    yield dialog
    dialog.reject()


def tick(qtbot, window, dialog, option, name):
    next(action for action in dialog.choices.fields[option].ticks.menu().actions() if action.text() == name).trigger()
    qtbot.waitUntil(lambda: window.runner.idle)


def test_channels_and_regressors_are_ticked(qtbot, window, dialog):
    tick(qtbot, window, dialog, "y", "c")
    tick(qtbot, window, dialog, "regressors", "shift")
    assert_array_equal(dialog.attempt.data.y, np.c_[A, C])
    assert_array_equal(dialog.traces[1].full[1], C)
    assert [series.name for series in dialog.attempt.data.regressors] == ["shift = day"]
    tick(qtbot, window, dialog, "regressors", "c")
    assert not dialog.open_button.isEnabled() and "both predicted and a regressor" in dialog.message.text()
    tick(qtbot, window, dialog, "y", "c")
    assert dialog.open_button.isEnabled()
    assert (dialog.attempt.project.pick.y, dialog.attempt.project.pick.regressors) == (2, (5, 4))


def test_an_imaginary_part_is_chosen(qtbot, window, dialog):
    dialog.choices.fields["imag"].box.setCurrentText("b")
    qtbot.waitUntil(lambda: window.runner.idle)
    assert_array_equal(dialog.attempt.data.y, A + 1j * B)
    assert_array_equal(dialog.traces[1].full[1], B)
