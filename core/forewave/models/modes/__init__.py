"""Modes: damped sinusoids that several real or complex channels share."""
