"""The local options, and the pipeline that applies and inverts them."""
