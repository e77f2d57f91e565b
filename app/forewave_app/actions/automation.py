"""Applying the window's settings to many data sets."""

from forewave_app.dialogs.automation import AutomationDialog
from forewave_app.window import Window


def open_dialog(window: Window) -> AutomationDialog:
    """There is one dialog, so that it remembers its entries and its last run."""
    dialog = window.findChild(AutomationDialog) or AutomationDialog(window)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
    return dialog
