"""The views of a result. The window, the exported figures and the reports all draw with these."""
