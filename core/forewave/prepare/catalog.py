"""The list of steps as an option."""

from typing import Any

from forewave.kinds import Kind, require
from forewave.prepare.step import Step


class Steps(Kind):
    @property
    def wanted(self) -> str:
        return "a list of steps"

    def check(self, value: Any) -> tuple[Step, ...]:
        steps = tuple(value)
        require(all(isinstance(step, Step) for step in steps))
        return steps
