"""The procedures: prepare, fit, extend. The tabs, the commands and the projects all come from this table."""

from forewave.procedures.arma import Arma
from forewave.procedures.auto import Auto
from forewave.procedures.fir import Fir
from forewave.procedures.modes import Modes
from forewave.procedures.predict import Predict
from forewave.procedures.procedure import Procedure
from forewave.procedures.repair import Repair
from forewave.procedures.system import System

PROCEDURES: dict[str, type[Procedure]] = {
    procedure.keyword: procedure for procedure in (Predict, Arma, Auto, Fir, System, Modes, Repair)
}
