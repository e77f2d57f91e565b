"""The exceptions that Forewave raises on purpose."""

from forewave.notes import Remedy


class ForewaveError(ValueError):
    """Bad input. The message names the cause and the cure; `option` names the setting at fault, if one is."""

    def __init__(self, message: str, option: str | None = None, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.option, self.remedy = option, remedy


class Cancelled(Exception):
    """Raised by a progress watcher to stop the work that it watches."""
