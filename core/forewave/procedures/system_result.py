"""What FIR and System return: a plant, its simulation, and its responses in the data's units."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, cast

import numpy as np

from forewave.arrays import Bools, Floats, deviation, rms
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.diagnostics.holdout import Holdout, score_holdout
from forewave.errors import ForewaveError
from forewave.io.infer.pair import as_record
from forewave.linalg.recursion import integrate
from forewave.linalg.roots import Roots
from forewave.models.system import export, responses
from forewave.models.system.model import SystemModel
from forewave.models.system.plant import Plant
from forewave.models.system.responses import Pole, Response
from forewave.notes import Note
from forewave.procedures import system_summary
from forewave.procedures.system_trial import Trial
from forewave.result import Result, checks
from forewave.result.summary import Block

_SETTLED = 0.02  # the share of the output's spread that a start-up may still explain, once the outputs are scored


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SystemResult(Result):
    """A plant: y = offset + B1(q) / A(q) u1 + B2(q) / A(q) u2 + ...

    The fit is its simulation of the processed points. The predicted points are its simulation of a second record, or
    else of the inputs that follow; there may be none. What belongs to an input is a sequence if there are several.

    Attributes
    ----------
    b, a, b_errors, a_errors : ndarray
        The coefficients from lag 0 on, as for `scipy.signal.lfilter`, and their standard errors.
    delay : int
        The lag of the first coefficient that is not 0.
    gain, offset : float
        The steady output is offset + gain * input.
    poles, zeros : ndarray
        The plant's, and not the noise's.
    dynamics : tuple of Pole
        The time constants, natural frequencies and damping ratios.
    fit : float or None
        100 (1 - |error| / |y - mean|), on test or held-out outputs if there are any, or else on the processed points.
    """

    trial: Trial | None = None
    apart: bool = False  # the trial keeps its own x, and the output stream is its simulation alone

    @property
    def model(self) -> SystemModel:
        return cast(SystemModel, self.blend.models[0])

    @property
    def plant(self) -> Plant:
        return self.model.plant

    @property
    def step(self) -> float:
        """The sampling interval of the processed points."""
        return self.prepared.series.axis.step

    structure = property(lambda self: self.model.structure)
    order = property(lambda self: self.plant.order)
    a = property(lambda self: self.plant.a)
    a_errors = property(lambda self: self.plant.a_errors)
    b = property(lambda self: _each(self.plant.b))
    b_errors = property(lambda self: _each(self.plant.b_errors))
    delay = property(lambda self: _each(tuple(self.plant.delays.tolist())))
    gain = property(lambda self: _each(self.plant.gains))
    gain_error = property(lambda self: _each(self.plant.gain_errors))
    offset = property(lambda self: self.plant.offset)
    offset_error = property(lambda self: self.plant.offset_error)
    zeros = property(lambda self: _each(tuple(map(self.plant.zeros, range(len(self.plant.b))))))

    @property
    def poles(self) -> Roots:
        return self.plant.poles

    @cached_property
    def dynamics(self) -> tuple[Pole, ...]:
        return responses.dynamics(self.plant, self.step)

    def simulate(self, u: Any) -> Floats:
        """One output for each input sample, from equilibrium at the training data's mean input.

        Parameters
        ----------
        u : array_like or pandas.DataFrame
            A column for each input. Gaps are bridged by straight lines.

        Returns
        -------
        ndarray
            In the output's units, with the offset, and with any local options undone.
        """
        trial = Trial.of(as_record(u), self._training, self.settings)
        return trial.prepared.restore_fit(integrate(self.plant.simulate(trial.inputs), trial.summed))

    def step_response(self, n: int | None = None, input: int = 0) -> Response:
        """To a step of one unit, over n samples or until it has settled. `input` counts from 0."""
        return responses.step_response(self.plant, input, n or self._settled, self.step)

    def impulse_response(self, n: int | None = None, input: int = 0) -> Response:
        """To one unit for one sample."""
        return responses.impulse_response(self.plant, input, n or self._settled, self.step)

    def frequency_response(self, frequencies: Any = None, input: int = 0) -> tuple[Response, Response]:
        """The magnitude in dB and the phase in degrees. The frequencies ascend, in cycles per unit of x."""
        if frequencies is None:
            ringing = np.abs(np.angle(self.poles[self.poles.imag > 0])) / (2 * np.pi)  # so that no peak is missed
            lowest = 1 / min(len(self.prepared.series), max(20 * self._settled, 200))
            frequencies = np.union1d(np.geomspace(min(lowest, 0.05), 0.499, 600), ringing) / self.step
        return responses.frequency_response(self.plant, input, np.array(frequencies, float, ndmin=1), self.step)

    def transfer_function(self, language: Literal["matlab", "scipy", "control"] = "scipy") -> str:
        """Code that defines `plant` and `offset` in MATLAB, SciPy or python-control."""
        if language not in export.LANGUAGES:
            raise ForewaveError(f"The language must be one of {', '.join(export.LANGUAGES)}, not {language!r}.")
        return export.transfer_function(self.plant, self.step, language)

    def apply(self, data: Any, y: Any = None, *, n: int | None = None, regressors: Any = None) -> Self:  # type: ignore[override]
        """Simulate another record with the same plant, and score that against its output if it has one.

        Parameters
        ----------
        data : array_like, pandas.DataFrame, tuple or Dataset
            The inputs; a pair (inputs, output); or a Dataset whose regressors are the inputs.
        y : array_like, optional
            The output, where `data` is the inputs.
        n : int, optional
            Simulate only the first n points.
        regressors : array_like or pandas.DataFrame, optional
            The inputs, where `data` is the output, as for a forecast.

        Returns
        -------
        SystemResult
            Its predicted points are the simulation, on the record's own x.
        """
        if regressors is not None:
            data, y = regressors, data
        elif y is None and isinstance(data, tuple) and len(data) == 2:
            data, y = data
        record, first = as_record(data, y), slice(self.settings.options()["n"].check(n))
        record = replace(record[first], regressors=tuple(each[first] for each in record.regressors))
        trial = Trial.of(record, self._training, self.settings)
        own = tuple(note for note in self.notes if note.kind not in ("trial", "sampling"))
        return replace(self, notes=own).tried(trial, apart=True)

    def tried(self, trial: Trial, *, apart: bool) -> Self:
        """With the simulation of a second record as its predicted points."""
        training, n = trial.training, len(trial.prepared.series) - self.model.invalid
        if n < 1:
            raise ForewaveError(f"The second record is too short for {self.model.label}.")
        shown, data = trial.last(n), training.data
        if not apart:
            shown = replace(data, axis=data.axis.extended(after=n), y=np.append(data.y, shown.y))
        result = replace(self, prepared=replace(training, input=shown), trial=trial, apart=apart, n=n)
        text = f"The predicted points are the {'valid ' * bool(self.model.invalid)}outputs for the second record."
        if trial.has_output and (count := result.start_up):
            text += f" The first {count:,} depend on inputs before it, and are not scored."
        warnings = [note for note in checks.on_applying(training, trial.prepared) if note.severity == "warning"]
        return result.noted(Note(text, "trial", "routine"), *warnings)

    @property
    def _training(self) -> Any:
        return self.trial.training if self.trial else self.prepared

    @property
    def _settled(self) -> int:
        return min(max(self.plant.settling(0.002) + self.plant.b.shape[1] // 4, 12), len(self.prepared.series) + 12)

    # The predicted points. Without a trial they continue the record, as those of any forecast do.

    @cached_property
    def paths(self) -> Floats:
        if not self.trial:
            return self.blend.paths(self.prepared.history, self.n)
        return integrate(self.plant.simulate(self.trial.inputs)[None, -self.n :], self.trial.summed)

    @cached_property
    def unfloored(self) -> Floats:
        if not self.n:
            return self.paths
        return self.trial.restored(self.paths[0])[None] if self.trial else self.prepared.restore_forecast(self.paths)

    def _band(self, level: float) -> Floats:
        from scipy.special import stdtrit

        if not self.trial:
            return super()._band(level)
        errors = self.model.simulation_errors(self.trial.inputs, self.n, self.trial.summed)
        errors = np.hypot(errors, deviation(self.prepared.series.y) * self._unknown_start)
        reach = stdtrit(self.model.df_resid, 0.5 + level / 200) * errors
        return self._floored(np.array([self.trial.restored(self.paths[0] + side * reach) for side in (-1, 1)]))

    @cached_property
    def _unknown_start(self) -> Floats:
        return self.plant.start_up(self.model.invalid + self.n)[self.model.invalid :]

    @property
    def start_up(self) -> int:
        """How many of a trial's first outputs depend on its unknown past: a quarter of them at most."""
        return min(int(np.count_nonzero(self._unknown_start > _SETTLED)), self.n // 4) if self.trial else 0

    @cached_property
    def predicted_axis(self) -> Axis:
        return self.prepared.input.axis if self.apart else self.prepared.data.axis.beyond(self.n)

    @cached_property
    def axis(self) -> Axis:
        return self.predicted_axis if self.apart else self.prepared.data.axis.extended(after=self.n)

    def stream(self, fitted: Floats, predicted: Floats) -> Floats:
        return predicted if self.apart else super().stream(fitted, predicted)

    @cached_property
    def extended(self) -> Series:
        return self.output if self.apart else super().extended

    @cached_property
    def excess(self) -> Floats:
        """A stable plant cannot run away."""
        return np.zeros(1)

    def outlook(self) -> list[Note]:
        return []

    # The scores.

    @property
    def scored(self) -> Bools:
        """Without the first outputs, which depend on inputs before the record."""
        scored = self.prepared.scored.copy()
        scored[: len(scored) - len(self.prepared.series) + self.plant.first] = False
        return scored

    @cached_property
    def tested(self) -> Floats:
        """The measured outputs under the predicted points, with NaN for those that are not scored."""
        actual = self.prepared.input.on(self.predicted_axis)
        actual[: self.start_up] = np.nan
        return actual

    @cached_property
    def point_scores(self) -> Holdout | None:
        return score_holdout(self.tested, self.predicted, self.prepared.data.y, self.season)

    @cached_property
    def held_out(self) -> Holdout | None:
        return self.point_scores and self.point_scores.with_band(self.tested, *self.band)

    @property
    def training_fit(self) -> float | None:
        return None if self.r2 is None else 100 * (1 - (1 - self.r2) ** 0.5)

    @cached_property
    def test_fit(self) -> float | None:
        known = ~np.isnan(self.tested)
        spread = deviation(self.tested[known]) if known.any() else 0.0
        return 100 * (1 - rms((self.predicted - self.tested)[known]) / spread) if spread else None

    @property
    def fit(self) -> float | None:
        return self.training_fit if self.test_fit is None else self.test_fit

    def scores(self) -> list[str]:
        fits = {"fit": self.training_fit, "test fit": self.test_fit}
        words = [f"{name} {fit:.1f}%" for name, fit in fits.items() if fit is not None]
        held = self.point_scores
        return [*words, f"RMSE {held.rmse:.4g}, MAE {held.mae:.4g}"] if held else words

    def blocks(self) -> list[Block]:
        data, *others = super().blocks()
        return [data, *system_summary.blocks(self), *others]

    def as_data(self) -> dict[str, Any]:
        names = "structure order b a b_errors a_errors delay poles gain gain_error offset offset_error fit"
        own = {name: getattr(self, name) for name in names.split()}
        return super().as_data() | own | {"dynamics": [asdict(pole) for pole in self.dynamics]}


def _each(values: Any) -> Any:
    """The value of the only input, or those of all."""
    return values[0] if len(values) == 1 else values
