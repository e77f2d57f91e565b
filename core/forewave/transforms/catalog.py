"""The table of steps, their form as text, and the list of steps as an option.

The text is the keyword, a value for the first option, and others by name: detrend:linear:loss=huber.
"""

import re
from collections.abc import Mapping
from typing import Any

from forewave.errors import ForewaveError
from forewave.options.kinds import Kind, require
from forewave.transforms.decimate import Decimate
from forewave.transforms.detrend import Detrend
from forewave.transforms.difference import Difference
from forewave.transforms.eigen import EigenFilter
from forewave.transforms.fourier import FourierFilter
from forewave.transforms.log import Log
from forewave.transforms.section import Section
from forewave.transforms.step import Step

STEPS: dict[str, type[Step]] = {
    step.keyword: step for step in (Section, Detrend, Difference, Log, Decimate, FourierFilter, EigenFilter)
}
SHORTHANDS = (Detrend.keyword, Difference.keyword)
MOST_STEPS = 50


def step_options(step: Step) -> dict[str, Any]:
    """The options worth writing: those given, and a first one whose default means something."""
    first = next(iter(step.options().values()))
    return ({first.name: first.default} if first.default else {}) | step.given()


def step_text(step: Step) -> str:
    parts, first = [step.keyword], next(iter(step.options().values()))
    for name, value in step_options(step).items():
        label = "" if name == first.name and first.default else f"{name.replace('_', '-')}="
        parts.append(label + step.options()[name].kind.text(value))
    return ":".join(parts)


def parse_step(text: str) -> Step:
    # Only a colon before `name=` parts options, as times of day and ranges have colons of their own.
    head, *named = re.split(r"\s*:\s*(?=[A-Za-z_-]+\s*=)", text.strip())
    keyword, _, first = head.partition(":")
    if (kind := STEPS.get(keyword.strip().lower())) is None:
        raise ForewaveError(f"There is no step {keyword!r}. The steps are {', '.join(STEPS)}.", "steps")
    options = {next(iter(kind.options())): first} if first else {}
    for part in named:
        name, _, value = part.partition("=")
        options[name.strip().lower().replace("-", "_")] = value.strip()
    return kind().changed(**options)


def expanded(changes: Mapping[str, Any], steps: tuple[Step, ...]) -> dict[str, Any]:
    """`changes` with detrend= and difference= written as steps, which replace their like among `steps`."""
    options = dict(changes)
    short = {keyword: options.pop(keyword) for keyword in SHORTHANDS if keyword in options}
    if not short:
        return options
    if "steps" in options:
        steps = Steps().check(options["steps"])
    else:
        steps = tuple(step for step in steps if step.keyword not in short)
    for keyword, value in short.items():
        if value is True:
            steps += (STEPS[keyword](),)
        elif str(value).lower() not in ("none", "false", "0", "", "[]", "()"):
            steps += (STEPS[keyword](*[value]),)
    return options | {"steps": steps}


class Steps(Kind):
    """Steps or their texts. One text may hold several, with semicolons between."""

    @property
    def wanted(self) -> str:
        return "a list of steps, such as [Log(), Detrend('linear')]"

    def check(self, value: Any) -> tuple[Step, ...]:
        if isinstance(value, str):
            value = [text for text in value.split(";") if text.strip()]
        items = [] if value is None else [value] if isinstance(value, Step) else value
        steps = tuple(parse_step(item) if isinstance(item, str) else item for item in items)
        require(all(isinstance(step, Step) for step in steps))
        if len(steps) > MOST_STEPS:
            raise ForewaveError(f"Use {MOST_STEPS} local options at most, not {len(steps):,}.", "steps")
        differenced = False
        for step in steps:
            if differenced and not step.follows_differences:
                message = f"Differences cannot be undone after {step.title}. Put {step.title} before Difference."
                raise ForewaveError(message, "steps")
            differenced |= isinstance(step, Difference)
        return steps

    def text(self, value: Any) -> str:
        return "; ".join(map(step_text, value))
