"""Options are declared once, as dataclass fields. Forms, tool tips, flags and saved keys come from them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from functools import cache
from typing import Any, Self

from forewave.errors import ForewaveError
from forewave.options.kinds import Kind


@dataclass(frozen=True)
class Option:
    """`unset` says what None means, for an option that may be left out."""

    name: str
    default: Any
    kind: Kind
    label: str
    help: str
    unset: str = ""

    def check(self, value: Any) -> Any:
        """The value in its one canonical form. Text is read as on the command line."""
        if value is None and self.unset:
            return None
        try:
            return self.kind.check(value)
        except ForewaveError as error:
            raise ForewaveError(str(error), self.name) from None
        except (TypeError, ValueError, OverflowError):
            raise ForewaveError(f"{self.label} must be {self.kind.wanted}, not {value!r}.", self.name) from None


def option(default: Any, kind: Kind, label: str, help: str, unset: str = "") -> Any:
    """Declare a field of an `Options` dataclass."""
    return field(default=default, metadata={"option": (kind, label, help, unset)})


@dataclass(frozen=True)
class Options:
    """A frozen value whose fields are options, checked when it is made."""

    def __post_init__(self) -> None:
        for name, declared in self.options().items():
            object.__setattr__(self, name, declared.check(getattr(self, name)))

    @classmethod
    @cache
    def options(cls) -> Mapping[str, Option]:
        return {f.name: Option(f.name, f.default, *f.metadata["option"]) for f in fields(cls) if f.metadata}

    def changed(self, **changes: Any) -> Self:
        self.refuse_unknown(changes, self.options())
        return replace(self, **changes)

    @staticmethod
    def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
        for name in (name for name in names if name not in known):
            nearest = get_close_matches(name, known, n=1)
            cure = f"Did you mean {nearest[0]!r}?" if nearest else f"The options are {', '.join(known)}."
            raise ForewaveError(f"There is no option {name!r}. {cure}")

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {name: getattr(self, name) for name in self.options()}
        return {name: value for name, value in values.items() if value != self.options()[name].default}

    def unused(self) -> dict[str, str]:
        """The options that have no effect under the others, each with the reason."""
        return {}
