"""The views of a plant: its simulation, its responses, and its transfer function."""
