"""Saving the project, and copying it as code."""

from forewave_app.window import Window


def may_close(window: Window) -> bool:
    return True
