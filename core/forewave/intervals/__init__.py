"""Prediction intervals: where the true future samples will lie."""
