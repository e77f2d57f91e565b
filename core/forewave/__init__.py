"""Forewave."""
