"""The basic values: an axis and its sampling, a series, a data set and a table."""
