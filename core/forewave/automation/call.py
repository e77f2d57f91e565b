"""`forewave.batch`."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from forewave.automation.copies import Copies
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
from forewave.output import Content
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
    content: Content | None = None,
    input: bool = False,
    interval: bool = False,
    orders: bool = False,
    sheet_each: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    each: Callable[[Outcome], None] | None = None,
    **options: Any,
) -> Batch:
    """Run one procedure on many data sets. A bad set fails alone.

    Ctrl-C ends the run early, and what is finished is saved and returned.

    Parameters
    ----------
    data : path-like, list of path-like, Acquisition, mapping, pandas.DataFrame or iterable
        Files or folders, or the series themselves. The series of one table line up on its x.
    output : path-like, optional
        A workbook or a text file for the outputs and the summary. For Repair it may be a folder for the files.
    procedure : str, optional
        The name of a function, such as "arma" or "modes". Left out, the recipe's, or "predict".
    recipe : Project or path-like, optional
        A project whose settings are the starting point.
    format : str, optional
        Chooses among the formats that share an extension, such as "xls95".
    content : {"stream", "extended", "forecast", "table", "modes"}, optional
        What is saved of each set, as in `write`.
    input, interval, orders : bool, default False
        Also save the input, the prediction interval, or the output of each order.
    sheet_each : bool, default False
        Give each data set its own sheet of the workbook.
    workers : int, optional
        How many sets are worked on at once. Left out, one for each core.
    executor : concurrent.futures.Executor, optional
        Does the work, in place of this machine's cores.
    each : callable, optional
        Is given each `Outcome` as it arrives.
    **options
        Those of the procedure; for files, those of `read` and `sets`; and `regressors`, which serve every set.

    Returns
    -------
    Batch
        The outcomes, by position or by name.

    Examples
    --------
    >>> import forewave as fw
    >>> run = fw.batch({"halving": [16, 8, 4, 2, 1], "single": [3]}, order=1, n=2)
    >>> run.verdict, run["halving"].predicted.round(6)
    ('1 data set done, 1 failed.', array([0.5 , 0.25]))
    """
    options |= {"content": content, "input": input, "interval": interval, "orders": orders, "sheet_each": sheet_each}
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
    return plan_for(
        source, settings, contents, None if output is None else Path(output), format, protected=protected, **how
    )


def plan_for(
    source: Source, settings: Procedure, contents: Contents, output: Path | None, format: str | None, **how: Any
) -> Plan:
    """Records that come from files go back to files, unless `output` names one table for them all."""
    if isinstance(source, Files):
        source = replace(source, procedure=settings)
        if settings.gives == "record" and (output is None or is_folder(output)):
            return Plan(Copies(source, output, format), settings, contents, **how)
    return Plan(source, settings, contents, Output(output, format, contents) if output else None, **how)


def is_folder(path: Path) -> bool:
    """One that exists, or a new name that has no extension."""
    return path.is_dir() or not path.suffix


def picks_of(project: Project) -> BatchReadOptions:
    """Regressors go by name, as other files may have them in other columns."""
    table, pick = project.table, project.pick
    regressors = [table.columns[index].name for index in column_indices(table, pick.regressors, "regressors")]
    general = {name: getattr(pick, name) for name in _OF_ANY_DATA}
    return BatchReadOptions().changed(**general, regressors=regressors or None)


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)
