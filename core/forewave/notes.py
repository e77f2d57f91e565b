"""What the user should know about data or a result."""

from typing import Any, Literal, Self

# Routine notes say what was chosen, "info" what was changed or left out, and warnings that a result may mislead.
Severity = Literal["routine", "info", "warning"]
SEVERITIES: tuple[Severity, ...] = ("routine", "info", "warning")


class Remedy(dict[str, Any]):
    """The options that would cure a problem, and a `label` for their button. The key "procedure" names another one."""

    def __init__(self, label: str = "", /, **options: Any) -> None:
        super().__init__(options)
        self.label = label


class Note(str):
    """A sentence that code can act on without reading it: `kind` is a fixed keyword, such as "gaps"."""

    kind: str
    severity: Severity
    remedy: Remedy | None

    def __new__(cls, text: str, kind: str = "", severity: Severity = "info", remedy: Remedy | None = None) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.severity, note.remedy = kind, severity, remedy
        return note

    def reworded(self, text: str) -> "Note":
        return Note(text, self.kind, self.severity, self.remedy)
