"""Python code and a command line that give the same result again."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from forewave.io.formats.atomic import PathLike
from forewave.io.infer.pick import ReadOptions
from forewave.options.declarations import Options
from forewave.options.kinds import Flag
from forewave.procedures.procedure import Procedure
from forewave.project import is_project, within_table
from forewave.transforms.catalog import Steps, step_options, step_text
from forewave.transforms.step import Step


@dataclass(frozen=True)
class Source:
    """Where the data is: the file at `path`, or else the `sample` of that name. The model is applied to `test`."""

    path: PathLike | None = None
    pick: ReadOptions = field(default_factory=ReadOptions)
    sample: str | None = None
    test: PathLike | None = None

    @property
    def choices(self) -> dict[str, Any]:
        return self.pick.given() if self.path and not is_project(self.path) else within_table(self.pick)


def as_python(source: Source, settings: Procedure) -> str:
    """A script that leaves the Result in `result`."""
    choices, options = _keywords(source.choices), _keywords(_given(settings))
    if source.path:
        place = [repr(_absolute(source.path)), *choices]
        series, project = _call("fw.read", place), _call("fw.load", place)
    else:
        project = f"fw.Project.of_sample({source.sample!r})" + (_call(".picked", choices) if choices else "")
        series = f"{project}.dataset" if choices else f"fw.sample({source.sample!r})"
    if type(settings).columns is Procedure.columns and not source.test:  # it takes just the columns that `read` gives
        result = _call(f"fw.{settings.keyword}", ["data", *options])
        return f"import forewave as fw\n\ndata = {series}\nresult = {result}\n"
    # A sample or a saved project brings settings of its own, which a new Project on its table leaves behind.
    held = ", test=data.test, tested=data.tested" if source.path and is_project(source.path) else ""
    lines = [f"data = {project}", f"project = fw.Project(data.table, data.pick{held}).using({settings.keyword!r})"]
    lines += [f"project = {_call('project.changed', options)}"] if options else []
    lines += [f"project = project.applied_to({_absolute(source.test)!r})"] if source.test else []
    return "\n".join(["import forewave as fw", "", *lines, "result = project.run()", ""])


def command_words(source: Source, settings: Procedure) -> list[str]:
    """The arguments of the `forewave` command."""
    data = [_absolute(source.path)] if source.path else ["--sample", str(source.sample)]
    if source.path and is_project(source.path):
        data.append("--data-only")
    test = ["--apply", _absolute(source.test)] if source.test else []
    return [settings.keyword, *data, *_flags(source.pick, source.choices), *_flags(settings, _given(settings)), *test]


def as_command(source: Source, settings: Procedure, *, powershell: bool = os.name == "nt") -> str:
    """One line, quoted for a POSIX shell or for PowerShell."""
    return " ".join(map(_for_powershell if powershell else shlex.quote, ["forewave", *command_words(source, settings)]))


def _given(settings: Procedure) -> dict[str, Any]:
    return {name: value for name, value in settings.given().items() if name not in settings.omits}


def _absolute(path: PathLike) -> str:
    return str(Path(path).absolute())


def _flags(options: Options, values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        flag, kind = name.replace("_", "-"), options.options()[name].kind
        if isinstance(kind, Steps):
            yield from (word for step in value for word in ("--step", step_text(step)))
        elif isinstance(kind, Flag):
            yield f"--{flag}" if value else f"--no-{flag}"
        else:
            yield f"--{flag}={kind.text(value)}"  # with =, a negative number is not taken for a flag


def _for_powershell(word: str) -> str:
    plain = re.fullmatch(r"[A-Za-z0-9=-]+", word)
    return word if plain else "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def _call(function: str, arguments: list[str]) -> str:
    line = f"{function}({', '.join(arguments)})"
    return line if len(line) <= 90 else f"{function}(\n" + "".join(f"    {part},\n" for part in arguments) + ")"


def _keywords(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={_literal(value)}" for name, value in values.items()]


def _literal(value: Any) -> str:
    if isinstance(value, Step):
        return f"fw.{type(value).__name__}({', '.join(_keywords(step_options(value)))})"
    if not isinstance(value, tuple):
        return repr(value)
    if len(value) > 3 and isinstance(value[0], int) and (step := value[1] - value[0]) > 0:
        run = range(value[0], value[-1] + 1, step)
        if len(run) == len(value) and tuple(run) == value:
            return repr(run)
    if len(value) == 1 and isinstance(value[0], int):
        return repr(value[0])
    return f"[{', '.join(map(_literal, value))}]"
