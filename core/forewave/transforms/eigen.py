"""Eigendecomposition filtration, or singular spectrum analysis (Vautard and Ghil, 1989).

Projecting each window on some eigenvectors and averaging the overlaps is one symmetric filter. So neither
the decomposition nor the reconstruction needs the trajectory matrix.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy import linalg

from forewave.arrays import Bools, Floats, standardize
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.linalg.lagged import Lagged
from forewave.linalg.products import weighted_lags
from forewave.linalg.recursion import impulse
from forewave.options.declarations import option
from forewave.options.docstrings import documented
from forewave.options.kinds import Integer, Sweep
from forewave.transforms.padding import Unsettled, circular, padded
from forewave.transforms.step import KEEP_OR_DROP, Inverse, Step
from forewave.wording import counted

LONGEST_WINDOW = 2000
_USUAL_WINDOW = 100
_MODES = Sweep(Integer(1, LONGEST_WINDOW))


@dataclass(frozen=True, eq=False)
class Eigenmodes:
    """The modes of a series about its mean, strongest first. `vectors` has a column for each."""

    series: Series
    eigenvalues: Floats  # of the standardized series
    vectors: Floats
    means: Floats

    @classmethod
    def of(cls, series: Series, window: int) -> Self:
        z = standardize(series.y)[0]
        gram = Lagged(z, z, centred=True).gram(window)
        means = gram[0, 1:-1] / gram[0, 0]
        values, vectors = linalg.eigh(gram[1:-1, 1:-1] / gram[0, 0] - np.outer(means.conj(), means), lower=False)
        return cls(series, np.maximum(values[::-1], 0), vectors[:, ::-1], means)

    def __len__(self) -> int:
        return len(self.eigenvalues)

    @property
    def shares(self) -> Floats:
        """Each mode's part of the variance."""
        return self.eigenvalues / (float(self.eigenvalues.sum()) or 1.0)

    @cached_property
    def frequencies(self) -> Floats:
        """Where each mode's spectrum peaks, in cycles for each `axis.step_unit`."""
        size = max(2048, 2 * len(self))
        is_complex = np.iscomplexobj(self.vectors)
        transform, bins = (np.fft.fft, np.fft.fftfreq) if is_complex else (np.fft.rfft, np.fft.rfftfreq)
        return np.asarray(
            bins(size, self.series.axis.step)[np.abs(transform(self.vectors, size, axis=0)).argmax(axis=0)]
        )

    def gain(self, kept: Bools, frequencies: Floats) -> Floats:
        """That of the filter which the `kept` modes make, at signed frequencies in cycles a sample."""
        size = 4 * len(self)
        power = (np.abs(np.fft.fft(self.vectors[:, kept], size, axis=0)) ** 2).sum(axis=1)
        return np.asarray(np.interp(frequencies, np.fft.fftfreq(size), power / len(self), period=1))

    def reconstruct(self, kept: Bools) -> Floats:
        """The mean, and the part of the series that lies in the `kept` modes."""
        if kept.all():
            return self.series.y
        z, offset, scale = standardize(self.series.y)
        vectors, window = self.vectors[:, kept], len(self)
        kernel = np.roll(circular(impulse(2 * window).astype(z.dtype), partial(self.gain, kept)), window)[1:]
        level = np.mean(self.means - vectors.conj() @ (self.means @ vectors))
        return np.asarray(offset + scale * (level + weighted_lags(padded(z, window - 1), kernel)))


@documented
@dataclass(frozen=True)
class EigenFilter(Step):
    """Keep or drop modes of a singular spectrum analysis.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> import forewave as fw
    >>> result = fw.predict(fw.sample("sunspots"), steps=[fw.EigenFilter(modes=range(1, 5))], order=9)
    """

    keyword = "eigen"
    title = "Eigendecomposition Filtration"
    filters = True
    learns = True

    modes: tuple[int, ...] | None = option(
        None, _MODES, "Modes", "Counted from the strongest, as in 1:4 or 1,2,5,6. A real sinusoid takes two.", "All"
    )
    window: int | None = option(
        None,
        Integer(2, LONGEST_WINDOW),
        "Window",
        "The length of each mode, and their number. A longer window parts closer frequencies. "
        f"Left out, a third of the points, up to {_USUAL_WINDOW}.",
        "Auto",
    )
    mode: str = option("keep", KEEP_OR_DROP, "Selection", "Keep only the selected modes, or drop them.")

    if TYPE_CHECKING:  # it takes more forms than the field keeps

        def __init__(
            self, modes: int | Iterable[int] | str | None = None, window: int | None = None, mode: str = "keep"
        ) -> None: ...

    def decompose(self, series: Series) -> Eigenmodes:
        window = self.window or max(2, min(len(series) // 3, _USUAL_WINDOW))
        if window > (most := (len(series) + 1) // 2):
            message = f"A window of {window} is too long for {counted(len(series), 'point')}: use {most} at most."
            raise ForewaveError(message, "window")
        return Eigenmodes.of(series, window)

    def kept(self, count: int) -> Bools:
        """Which of `count` modes are kept."""
        numbers = np.arange(1, count + 1)
        return np.asarray(np.isin(numbers, self.modes or numbers) ^ (self.mode == "drop"))

    def keeping(self, kept: Iterable[bool]) -> Self:
        """This filter, changed to keep the modes that are marked."""
        marks = np.fromiter(kept, bool)
        mode = self.mode if marks.any() and not marks.all() else "keep" if marks.any() else "drop"
        selected = marks ^ (mode == "drop")
        return self.changed(modes=None if selected.all() else np.flatnonzero(selected) + 1, mode=mode)

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        modes = self.decompose(series)
        if not (kept := self.kept(len(modes))).any():
            raise ForewaveError(f"The eigenmode filter keeps nothing. Keep some of modes 1 to {len(modes)}.", "modes")
        if kept.all():
            return series, Inverse()
        unsettled = Unsettled(series, series.axis, backward, partial(modes.gain, kept))
        return series.with_y(modes.reconstruct(kept)), unsettled

    def describe(self) -> str:
        modes = self.modes or ()
        run = len(modes) > 2 and modes[-1] - modes[0] == len(modes) - 1
        which = f"{modes[0]} to {modes[-1]}" if run else ", ".join(map(str, modes)) or "all"
        return f"Eigenmodes: {self.mode} {which}" + (f" of {self.window}" if self.window else "")
