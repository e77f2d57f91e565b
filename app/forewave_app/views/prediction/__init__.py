"""The main graph: the data, the fit and the forecast."""

from forewave_app.views.prediction.view import PredictionView

__all__ = ["PredictionView"]
