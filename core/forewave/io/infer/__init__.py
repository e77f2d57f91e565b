"""Guessing what a file holds: its headers, numbers, dates, columns and spacing."""
