"""The least-squares problem target[t] = c + sum of w[k] source[t - k], without ever building its matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from forewave.linalg.products import lag_products
from forewave.linalg.routines import Numbers


@dataclass(frozen=True, eq=False)
class Lagged:
    """With `taps` weights, the rows are t = taps - 1, taps, ..., and the columns 1 (if centred), the lags, the target.

    Both arrays are real, or both complex. They should be standardized: their squares are summed.
    """

    source: Numbers
    target: Numbers
    centred: bool

    @classmethod
    def autoregression(cls, values: Numbers, centred: bool) -> "Lagged":
        return cls(values[:-1], values[1:], centred)

    def __len__(self) -> int:
        return len(self.source)

    def rows(self, taps: int, start: int, stop: int) -> Numbers:
        """Rows t = start, ..., stop - 1."""
        stop = min(stop, len(self.source))
        rows = np.empty((stop - start, self.centred + taps + 1), self.source.dtype, order="F")
        rows[:, 0], size = 1.0, self.source.strides[0]
        if stop - start == 1:  # the step of a sweep; a slice costs a tenth of a strided view
            rows[0, self.centred : -1] = self.source[start - taps + 1 : stop][::-1]
        else:
            rows[:, self.centred : -1] = as_strided(self.source[start:], (stop - start, taps), (size, -size))
        rows[:, -1] = self.target[start:stop]
        return rows

    def gram(self, taps: int) -> Numbers:
        """The upper triangle of the columns' inner products, X^H X, in O(N taps)."""
        target, lags = self.target[taps - 1 :], slice(int(self.centred), -1)
        gram = np.zeros((self.centred + taps + 1,) * 2, self.source.dtype)
        gram[lags, lags], sums = self._lag_gram(taps)
        gram[lags, -1] = lag_products(target.conj(), self.source, taps).conj()
        gram[-1, -1] = np.einsum("i,i", target.conj(), target)
        if self.centred:
            gram[0] = [len(target), *sums, target.sum()]
        return gram

    def _lag_gram(self, taps: int) -> tuple[Numbers, Numbers]:
        """The lag columns' products and sums.

        Down a diagonal these share all but their ends. The ends are added, never subtracted, so that a
        large first or last sample cannot cancel the rest.
        """
        source, edge = self.source, taps - 1
        end = len(source) - edge
        # Row i of these holds a sample's products with its lags, and then the sample itself.
        before = sliding_window_view(np.concatenate([source[:edge][::-1], np.zeros(taps)]), taps)[:edge]
        after = sliding_window_view(source[end - edge :][::-1], taps)[:edge] if edge else before
        ends = np.zeros((taps, taps + 1), source.dtype)
        for samples, sums in (before, ends[1:]), (after[::-1], ends[:-1][::-1]):
            terms = np.empty((edge, taps + 1), source.dtype)
            np.multiply(samples, samples[:, :1].conj(), out=terms[:, :-1])
            terms[:, -1] = samples[:, 0]
            sums += np.cumsum(terms, axis=0, out=terms)
        ends += np.append(lag_products(source[edge:end].conj(), source[:end], taps), source[edge:end].sum())
        # Read with a shorter row, entry (i, d) lands at (i, i + d).
        return np.triu(ends.ravel()[: taps * taps].reshape(taps, taps)), ends[:, -1]
