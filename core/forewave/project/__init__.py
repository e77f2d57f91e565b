"""A whole analysis as one frozen value, its .forewave file, and comparisons of settings on its data."""

from forewave.project.project import Pin, Project
from forewave.project.storage import is_project, load, open_project, read, save_project, within_table

__all__ = [
    "Pin",
    "Project",
    "is_project",
    "load",
    "open_project",
    "read",
    "save_project",
    "within_table",
]
