"""Forewave: linear prediction of evenly sampled signals."""

from forewave.errors import ForewaveError
from forewave.output import write
from forewave.procedures.ar import predict
from forewave.reading import read
from forewave.result import Result
from forewave.samples import sample
from forewave.series import Series

__version__ = "0.1.0"

__all__ = [
    "ForewaveError",
    "Result",
    "Series",
    "predict",
    "read",
    "sample",
    "write",
]
