"""Seasons: the cycles that a series may repeat in, finding them, their profiles, and the local clock."""
