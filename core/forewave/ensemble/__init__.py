"""Automatic forecasting: the candidates, and the choice among them."""
