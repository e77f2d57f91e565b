"""Sums of sinusoids, fitted by variable projection."""
