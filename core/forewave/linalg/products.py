"""Sliding sums of products. Long inputs are folded into matrices, where BLAS is several times faster."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forewave.linalg.routines import Numbers, routine

_FOLD = 32
_SHORT = 4096  # below this, folding costs more than it saves


def _folds(values: Numbers, taps: int) -> list[Numbers]:
    """Views of `values`, _FOLD samples a column. Stacked, column j holds all that outputs j _FOLD... need."""
    count = -(-(_FOLD + taps - 1) // _FOLD)
    columns = len(values) // _FOLD - count + 1
    if columns * _FOLD < _SHORT:
        return []
    return [values[i * _FOLD : (i + columns) * _FOLD].reshape(columns, _FOLD).T for i in range(count)]


def lag_products(target: Numbers, source: Numbers, taps: int) -> Numbers:
    """X'target, where row t of X is source[t + taps - 1], ..., source[t]. Nothing is conjugated."""
    sums, done = np.zeros(taps, np.result_type(target, source)), 0
    if folds := _folds(source, taps):
        done = folds[0].size
        folded = target[:done].reshape(-1, _FOLD).T
        cross = np.hstack([routine("gemm", sums)(1.0, folded, fold, trans_b=1) for fold in folds])
        row = np.arange(_FOLD)
        sums += sliding_window_view(cross, taps, axis=1)[row, row].sum(axis=0)
    if done < len(target):
        sums += np.correlate(source[done:], target[done:].conj())
    return sums[::-1]


def weighted_lags(source: Numbers, weights: Numbers) -> Numbers:
    """X weights, for the same X: the valid part of a convolution."""
    taps = len(weights)
    sums, done = np.zeros(len(source) - taps + 1, np.result_type(source, weights, float)), 0
    if folds := _folds(source, taps):
        done = folds[0].size
        padded = np.concatenate([np.zeros(_FOLD - 1), weights[::-1], np.zeros(len(folds) * _FOLD - taps)])
        toeplitz = sliding_window_view(padded, len(folds) * _FOLD)[::-1]
        folded = sums[:done].reshape(-1, _FOLD).T
        for part, fold in zip(np.hsplit(toeplitz, len(folds)), folds, strict=True):
            routine("gemm", sums)(1.0, part, fold, beta=1.0, c=folded, overwrite_c=True)
    if done < len(sums):
        sums[done:] = np.convolve(source[done:], weights, "valid")
    return sums
