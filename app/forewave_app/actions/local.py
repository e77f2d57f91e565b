"""The local options."""

from forewave.transforms.catalog import STEPS
from forewave.transforms.difference import Difference
from forewave_app.actions.projects import finish_saving
from forewave_app.dialogs.steps.dialog import StepDialog
from forewave_app.window import Window


def add_step(window: Window, keyword: str) -> None:
    """At the end, or as near to it as the step can be undone."""
    step, steps = STEPS[keyword](), window.document.project.settings.steps
    barred = [i for i, other in enumerate(steps) if isinstance(other, Difference) and not step.follows_differences]
    StepDialog(window, step, min([*barred, len(steps)])).open()


def edit_step(window: Window, index: int) -> None:
    StepDialog(window, window.document.project.settings.steps[index], index, replaces=True).open()


def reset(window: Window) -> None:
    """Discard the steps, and end any work, such as an automation run."""
    if not finish_saving(window):
        return
    document, project = window.document, window.document.project
    if not project.settings.steps:
        window.runner.cancel()
        return
    document.stack.beginMacro("Reset")  # cancelling a fit takes back the settings that it was for
    window.runner.cancel()
    document.edit("Reset", project.changed(steps=()))
    document.stack.endMacro()
