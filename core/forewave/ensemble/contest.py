"""Back-testing the candidates, and weighing them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from forewave.arrays import EPS, Bools, Floats, deviation, rms
from forewave.ensemble.candidate import Candidate, Context
from forewave.ensemble.methods import shortest_description
from forewave.ensemble.weights import Evidence
from forewave.errors import ForewaveError
from forewave.intervals.rolling import Rolling, Trial
from forewave.models.model import Blend, Model
from forewave.models.runaway import runs_away
from forewave.progress import tracked

_MISFIT = 1.4  # a ratio of RMS residuals: twice the variance


@dataclass(frozen=True, eq=False)
class Entry:
    """A candidate's model of all the values, and its back-test."""

    candidate: Candidate
    model: Model
    trial: Trial


@dataclass(frozen=True, eq=False)
class Contest:
    """The first entry is the naive forecast, which never runs away. `alone` names one to take all the weight.

    `logged` says that the values are logarithms, in which a runaway looks mild.
    """

    context: Context
    rolling: Rolling
    entries: tuple[Entry, ...]
    n: int
    alone: str | None = None
    logged: bool = False

    @classmethod
    def of(cls, candidates: Sequence[Candidate], context: Context, n: int, alone: str | None = None) -> "Contest":
        rolling, entries = Rolling.of(context.history, n), []
        for candidate in tracked([each for each in candidates if each.suits(context)]):
            method = candidate.method(context)
            try:
                trial = rolling.trial(method, candidate.every)
                model = method(context.history, trial.models[-1])
            except ForewaveError:  # too few values for this method
                continue
            entries += [] if candidate.idle(model) else [Entry(candidate, model, trial)]
        if alone and all(entry.candidate.name != alone for entry in entries):
            names = ", ".join(entry.candidate.name for entry in entries)
            raise ForewaveError(
                f"The member {alone} does not suit this data. Use the blend, or one of {names}.", "member"
            )
        return cls(context, rolling, tuple(entries), n, alone)

    @cached_property
    def forecasts(self) -> Floats:
        """Those of the back-test, indexed by entry, origin and step."""
        return np.array([entry.trial.forecasts for entry in self.entries])

    @property
    def rounding(self) -> float:
        """Errors under this are all alike. In sparse data that is the noise, since zero often hits by luck alone."""
        values = self.context.history.values
        noise = shortest_description(self.context.history).sigma if self.context.sparse else 0.0
        return max(1e-13 * deviation(values), EPS * rms(values), noise) or 1.0

    @cached_property
    def evidence(self) -> Evidence:
        priors = np.array([entry.candidate.prior for entry in self.entries])
        return Evidence.of(self.rolling.errors(self.forecasts), priors, self.rolling.span, self.rounding)

    @cached_property
    def eligible(self) -> Bools:
        """All the entries; or the one that was asked for, or that fits exactly, so that others could only add error."""
        if self.alone:
            return np.array([entry.candidate.name == self.alone for entry in self.entries])
        errors = self.evidence.errors
        for index, entry in enumerate(self.entries):
            exact, handicap = entry.candidate.exact, errors[index] / errors.min()
            if exact and exact(entry.model, self.context, handicap) and not self._runs_away(index):
                return np.asarray(np.arange(len(errors)) == index)
        aware = np.array([entry.candidate.seasons == "all" for entry in self.entries])
        if 2 * self.context.calendar <= self.rolling.span or not aware.any():
            return np.ones(len(errors), bool)
        # The back-test may have met no December. So one that knows no calendar must beat all that do,
        # and each must fit the whole record nearly as well as the best of those.
        allowed, misfits = aware | (errors < errors[aware].min()), np.full(len(errors), np.inf)
        misfits[allowed] = [rms(each.model.residuals(self.context.history)) for each in compress(self.entries, allowed)]
        return np.asarray(allowed & ~(misfits > _MISFIT * misfits[aware].min()))

    @cached_property
    def weights(self) -> Floats:
        """An entry whose forecast runs away gets none, unless it is the only one eligible."""
        allowed, checked = self.eligible.copy(), set[int]()
        while suspects := set(np.flatnonzero(weights := self.evidence.weights(allowed)).tolist()) - checked:
            checked |= suspects
            for index in tracked(sorted(suspects)):
                allowed[index] = np.count_nonzero(allowed) == 1 or not self._runs_away(index)
        return weights

    def _runs_away(self, index: int) -> bool:
        history = self.context.history
        values, path = history.values, self.entries[index].model.forecast(history, self.n)
        return bool(runs_away(values, path) or (self.logged and runs_away(np.exp(values), np.exp(path))))

    def blend_trial(self) -> Trial:
        """The back-test of the blend. Each origin is weighed by the others, so that its errors are out of sample."""
        blends, forecasts = [], []
        for origin, past in enumerate(self.rolling.pasts):
            allowed = self.eligible & ~runs_away(past.values, self.forecasts[:, origin])
            weights = self.evidence.weights(allowed if allowed.any() else self.eligible, origin)
            used = np.flatnonzero(weights)
            blends.append(Blend(tuple(self.entries[index].trial.models[origin] for index in used), weights[used]))
            forecasts.append(blends[-1].average(self.forecasts[used, origin]))
        return Trial(tuple(blends), np.array(forecasts))
