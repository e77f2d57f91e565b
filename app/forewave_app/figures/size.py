"""The name under which the forecasting commands know a figure's style."""

from forewave_app.figures.style import Style as Size

__all__ = ["Size"]
