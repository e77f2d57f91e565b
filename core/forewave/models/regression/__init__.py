"""The effect of known inputs on a series."""
