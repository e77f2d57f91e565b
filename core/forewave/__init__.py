"""Forewave: linear prediction of evenly sampled signals."""

from typing import TYPE_CHECKING

from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.output import write
from forewave.procedures.arma import arma
from forewave.procedures.auto import auto
from forewave.procedures.backtest import backtest
from forewave.procedures.fir import fir
from forewave.procedures.modes import modes
from forewave.procedures.predict import predict
from forewave.procedures.repair import repair
from forewave.procedures.system import system
from forewave.project import Project, load, open_project, read, save_project
from forewave.result import Result
from forewave.samples import sample
from forewave.synth.generator import Signal
from forewave.transforms.decimate import Decimate
from forewave.transforms.detrend import Detrend
from forewave.transforms.difference import Difference
from forewave.transforms.eigen import EigenFilter
from forewave.transforms.fourier import FourierFilter
from forewave.transforms.log import Log
from forewave.transforms.section import Section

if TYPE_CHECKING:
    from forewave.automation.acquisition import Acquisition
    from forewave.automation.call import batch
else:

    def __getattr__(name):
        """Automation is loaded on first use, as it would slow every start."""
        if name not in ("Acquisition", "batch"):
            raise AttributeError(f"module 'forewave' has no attribute {name!r}")
        from forewave.automation import acquisition, call

        return call.batch if name == "batch" else acquisition.Acquisition


__version__ = "0.2.0"

__all__ = [
    "Acquisition",
    "Decimate",
    "Detrend",
    "Difference",
    "EigenFilter",
    "ForewaveError",
    "FourierFilter",
    "Log",
    "Project",
    "Result",
    "Section",
    "Series",
    "Signal",
    "arma",
    "auto",
    "backtest",
    "batch",
    "fir",
    "load",
    "modes",
    "open_project",
    "predict",
    "read",
    "repair",
    "sample",
    "save_project",
    "system",
    "write",
]
