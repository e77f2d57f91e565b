"""ARMA models."""
