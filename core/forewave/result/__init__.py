"""What procedures return, and the forms in which users take it away."""

from forewave.result.base import BaseResult, Extras
from forewave.result.forecast import Result
from forewave.result.member import Member

__all__ = ["BaseResult", "Extras", "Member", "Result"]
