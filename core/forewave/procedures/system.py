"""System identification: a plant between inputs and an output, with its structure, order and delay."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, cast

import numpy as np

from forewave.data.dataset import Dataset
from forewave.data.history import History
from forewave.data.table import Table
from forewave.diagnostics.selection import Selection
from forewave.errors import ForewaveError
from forewave.io.infer.pair import with_inputs
from forewave.io.infer.pick import ReadOptions
from forewave.models.model import Blend
from forewave.models.system.identify import Identified, identify
from forewave.models.system.model import STRUCTURES, SystemModel
from forewave.models.system.search import LONGEST_FIR, Wanted
from forewave.notes import Note, Remedy
from forewave.options.declarations import option
from forewave.options.kinds import Choice, Integer, Integers
from forewave.procedures.api import Data, Floor, Numbers, Position, Steps, declared, given
from forewave.procedures.fir import Fir, following
from forewave.procedures.system_result import SystemResult
from forewave.procedures.system_trial import Trial
from forewave.transforms.pipeline import prepare
from forewave.wording import counted, listed

MOST_POLES = 30
MOST_INPUTS = 12
_FEWEST_OUTPUTS = 4


@dataclass(frozen=True, kw_only=True)
class System(Fir):
    keyword = "system"
    title = "System"
    summary = "The transfer function from inputs to an output"

    structure: str = option(
        "auto",
        Choice({"auto": "Auto", **STRUCTURES}),
        "Structure",
        "FIR has no feedback. ARX and ARMAX pass their noise through the plant's poles. Output error adds it at the "
        "output. Auto takes the simplest that simulates as well as any.",
    )
    order: tuple[int, ...] | None = option(
        None,
        Integers(Integer(0, LONGEST_FIR)),
        "Order",
        "The number of poles. A second number, as in 2,3, sets how many coefficients each input has. "
        "For FIR it is the number of taps after the delay.",
        unset="Auto",
    )
    delay: tuple[int, ...] | None = option(
        None,
        Integers(Integer(0, 1_000_000)),
        "Delay",
        "The samples that pass before an input first acts: one number for all inputs, or one for each.",
        unset="Auto",
    )

    @property
    def sweeps(self) -> bool:
        """Whether the user has set the taps of a FIR filter."""
        return self.structure == "fir" and self.taps is not None

    def unused(self) -> dict[str, str]:
        if self.structure != "fir":
            return super().unused() | {"taps": "Only the FIR structure has taps."}
        return super().unused() | dict.fromkeys(("order", "delay") * self.sweeps, "The taps are set, from lag 0 on.")

    def columns(self, table: Table, pick: ReadOptions) -> ReadOptions:
        return with_inputs(table, pick, self.u, several=not self.sweeps)

    def fitted(self, data: Dataset, test: Dataset | None) -> SystemResult:
        if self.sweeps:
            return super().fitted(data, test)
        prepared = prepare(data, self)
        history = prepared.history
        wanted = self._wanted(history)
        found = identify(history.inputs[:, : len(history)], history.values, history.measured, wanted)
        model = SystemModel(
            plant=found.plant,
            structure=found.structure,
            names=history.names,
            sigma=found.sigma,
            df_resid=found.df_resid,
            noise=found.noise,
        )
        result = SystemResult(
            settings=self,
            title=model.label,
            notes=tuple(_notes(found, wanted, history)),
            prepared=prepared,
            blend=Blend.equal([model]),
            n=following(prepared, self),
            select=partial(replace, self._selection(found)),
        )
        return result if test is None else result.tried(Trial.of(test, prepared, self), apart=True)

    def _wanted(self, history: History) -> Wanted:
        inputs, count = len(history.names), int(history.measured.sum())
        if inputs > MOST_INPUTS:
            raise ForewaveError(f"A plant takes {MOST_INPUTS} inputs at most, and there are {inputs}.", "u")
        if count < _FEWEST_OUTPUTS:
            raise ForewaveError(f"A plant needs {_FEWEST_OUTPUTS} outputs or more, and there are {count}.")
        if self.delay and len(self.delay) not in (1, inputs):
            text = f"There are {len(self.delay)} delays for {counted(inputs, 'input')}: give one, or one for each."
            raise ForewaveError(text, "delay")
        if self.delay and max(self.delay) > len(history) // 2:
            text = f"A delay of {max(self.delay):,} leaves too few of the {len(history):,} points to fit."
            raise ForewaveError(f"{text} It may be {len(history) // 2:,} at most.", "delay")
        typed: list[int | None] = [*(self.order or ()), None, None]
        order, terms = typed[:2]
        if self.structure == "fir":
            order, terms = None, terms or order
        if typed[4:] or terms == 0 or (order or 0) > MOST_POLES:
            text = f"Order must be up to {MOST_POLES} poles, and then perhaps a number of coefficients from 1."
            raise ForewaveError(text, "order")
        return Wanted(self.structure, order, terms, self.delay and self.delay * (inputs // len(self.delay)))

    def _selection(self, found: Identified) -> Selection:
        candidates = found.candidates
        orders, mdl = [each.order for each in candidates], np.array([each.mdl for each in candidates])
        return Selection(
            title="Order",
            labels=tuple(f"Order {order}" for order in orders),
            positions=np.array(orders, float),
            scores={"RMS simulation error": np.array([each.error for each in candidates]), "MDL": mdl - mdl.min()},
            choices=tuple({} if self.structure == "fir" else {"order": (order,)} for order in orders),
            chosen=tuple(index for index, order in enumerate(orders) if order == found.plant.order),
        )


def _notes(found: Identified, wanted: Wanted, history: History) -> list[Note]:
    plant, names, notes = found.plant, history.names, []
    cure = "Record again with an input that steps at random, or sweeps through many frequencies."
    if found.redundant:
        why = "never changes" if len(names) == 1 else "never changes, or follows from the other inputs"
        text = f"{listed(names[index] for index in found.redundant)} {why}, so the data cannot show its effect."
        step = " If it stepped as the record began, add a first row with its earlier value." * (len(names) == 1)
        notes.append(Note(f"{text} It is left out.{step}", "excitation", "warning"))
    if found.excitation:
        text = f"The input is too simple to tell more than {counted(found.excitation, 'parameter')} apart"
        notes.append(Note(f"{text}, so the model holds only for inputs like it. {cure}", "excitation", "warning"))
    elif found.unexcited:
        text = f"The model responds most at frequencies that {listed(names[index] for index in found.unexcited)}"
        notes.append(Note(f"{text} hardly held, so it is good only for like inputs. {cure}", "excitation", "warning"))
    elif plant.covariance_root is None:
        text = "The data cannot tell all the parameters apart, so they have no standard errors."
        notes.append(Note(f"{text} Use a lower order, or a livelier input.", "excitation", "warning"))
    if not wanted.delays and plant.order and (against := np.flatnonzero(plant.b[:, 0] * plant.gains < 0)).size:
        # Within one sample, no test can tell a plant's direct path from a controller's.
        text = f"The output first moves against {listed(names[index] for index in against)}, within the same sample."
        cause = "If a controller set that input from the output, this is its feedback, and the delay is 1 or more."
        delays = tuple(max(delay, int(index in against)) for index, delay in enumerate(plant.delays.tolist()))
        notes.append(Note(f"{text} {cause}", "feedback", remedy=Remedy("Delay it", delay=delays)))
    idle = [name for index, name in enumerate(names) if not plant.b[index].any() and index not in found.redundant]
    if idle:
        notes.append(Note(f"No effect of {listed(idle)} on the output stands out from the noise.", "idle-input"))
    if wanted.order and plant.order < wanted.order:
        text = f"The order was reduced to {plant.order}: the data cannot determine more."
        notes.append(Note(text, "order-reduced"))
    if plant.integrates:
        text = "The plant does not settle within the record: it integrates, is unstable, or is very slow."
        notes.append(Note(f"{text} Its poles are kept stable, and its gain is a guess.", "integrates", "warning"))
    if found.points < len(history):
        notes.append(
            Note(f"The plant was fitted on the {found.points:,} points in which the inputs move most.", "part")
        )
    if found.outliers:
        text = f"{counted(found.outliers, 'output')} far from the simulation had less weight in the fit."
        notes.append(Note(text, "outliers"))
    return notes


@declared(System)
def system(
    u: Data,
    y: Data = None,
    structure: Literal["auto", "fir", "arx", "armax", "oe"] = "auto",
    *,
    order: Numbers | None = None,
    delay: Numbers | None = None,
    taps: Numbers | None = None,
    test: Data = None,
    x_start: Position = None,
    x_end: Position = None,
    holdout: int = 0,
    level: float = 95.0,
    floor: Floor = "auto",
    snr: float = 300.0,
    seed: int = 0,
    steps: Steps = (),
    detrend: str | bool | None = None,
    difference: Numbers | None = None,
) -> SystemResult:
    """Identify the plant between inputs and an output. What is left out is chosen on the simulation error.

    Parameters
    ----------
    u : array_like, pandas.DataFrame or Dataset
        The input, or a column for each of several. A Dataset with regressors holds the output too.
    y : array_like or pandas.Series
        The output, with one value for each row of inputs. NaN is a gap.
    test : tuple or Dataset, optional
        A second record, as (input, output). The output may be None. Nothing is fitted to it.
    {parameters}

    Returns
    -------
    SystemResult

    Examples
    --------
    >>> import numpy as np
    >>> from scipy.signal import lfilter
    >>> import forewave as fw
    >>> u = np.random.default_rng(0).standard_normal(200)
    >>> r = fw.system(u, 20 + lfilter([0, 0, 0.5], [1, -0.8], u))
    >>> r.a.round(6), r.delay, round(r.offset, 6)
    (array([ 1. , -0.8]), 2, 20.0)
    """
    return cast(SystemResult, System.call_on(u, y, given(system, locals()) | {"structure": structure}))
