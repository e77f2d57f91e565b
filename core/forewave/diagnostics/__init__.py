"""Judging a fit: selection criteria, residual tests, spectra and back-tests."""
