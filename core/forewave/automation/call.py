"""`forewave.batch`."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from forewave.automation.files import Files
from forewave.automation.outcome import Batch, Outcome
from forewave.automation.outputs import Contents, Output
from forewave.automation.run import Plan, Run
from forewave.automation.sources import Items, Source
from forewave.automation.tables import BatchReadOptions
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats.atomic import PathLike
from forewave.io.infer.columns import column_indices
from forewave.procedures.procedure import Procedure
from forewave.project import Project, open_project

# The options of reading that say how to treat any data, and not where one file has it.
_OF_ANY_DATA = ("resample", "keep_marks", "x_first", "x_step")


def batch(
    data: Any,
    output: PathLike | None = None,
    *,
    procedure: str | None = None,
    recipe: Project | PathLike | None = None,
    format: str | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    each: Callable[[Outcome], None] | None = None,
    **options: Any,
) -> Batch:
    """Run `procedure` (predict, arma or auto) on many data sets, and save them as `output` if that is given.

    `data` is a file, a folder, a list of those, an `Acquisition`, or any iterable of series. The options are those
    of the procedure, of `BatchReadOptions` and of `Contents`; they override those of `recipe`, a project or its file.
    A bad set fails alone. Ctrl-C ends the run early, and what is finished is saved and returned.
    """
    plan = plan_of(data, output, procedure, recipe, format, options, workers=workers, executor=executor)
    return Run(plan, each and (lambda outcome, _: each(outcome))).go()


def plan_of(
    data: Any,
    output: PathLike | None,
    procedure: str | None,
    recipe: Project | PathLike | None,
    format: str | None,
    options: dict[str, Any],
    **how: Any,
) -> Plan:
    options = dict(options)
    picked, wanted = (
        {name: options.pop(name) for name in kind.options() if name in options} for kind in (BatchReadOptions, Contents)
    )
    protected = [] if recipe is None or isinstance(recipe, Project) else [Path(recipe)]
    project = recipe if isinstance(recipe, Project) else open_project(recipe) if recipe else Project(Table(()))
    settings: Procedure = project.using(procedure or project.active).settings.changed(**options)
    contents = Contents().changed(**wanted)
    paths = [data] if _is_path(data) else data
    if isinstance(paths, list | tuple) and paths and all(map(_is_path, paths)):
        source: Source = Files(paths, picks_of(project).changed(**picked))
    elif for_files := [name for name in picked if name != "regressors" or isinstance(data, Source)]:
        raise ForewaveError(f"The option {for_files[0]} is for data in files. Leave it out.")
    else:
        source = data if isinstance(data, Source) else Items(data, picked.get("regressors"))
    target = None if output is None else Output(Path(output), format, contents)
    return Plan(source, settings, contents, target, protected=protected, **how)


def picks_of(project: Project) -> BatchReadOptions:
    """Regressors go by name, as other files may have them in other columns."""
    table, pick = project.table, project.pick
    regressors = [table.columns[index].name for index in column_indices(table, pick.regressors, "regressors")]
    general = {name: getattr(pick, name) for name in _OF_ANY_DATA}
    return BatchReadOptions().changed(**general, regressors=regressors or None)


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)
