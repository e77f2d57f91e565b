"""The Parameters section of a numpydoc docstring, made from the declarations of options."""

import inspect
import textwrap
from typing import TypeVar

from forewave.options.declarations import Option, Options

Declared = TypeVar("Declared", bound=type[Options])


def documented(kind: Declared) -> Declared:
    """Fill the line `{parameters}` in the docstring of a class from its options."""
    entries = (entry(name, described(option)) for name, option in kind.options().items())
    kind.__doc__ = inspect.cleandoc(kind.__doc__ or "").replace("{parameters}", "\n".join(entries))
    return kind


def described(option: Option) -> str:
    """Two lines: the values that it takes, and what it does."""
    default = "optional" if option.default in (None, ()) else f"default {option.default!r}"
    return f"{option.kind.wanted}, {default}\n{option.help}"


def entry(name: str, text: str) -> str:
    kind, words = text.split("\n")
    return f"{name} : {kind}\n" + textwrap.fill(words, 100, initial_indent="    ", subsequent_indent="    ")
