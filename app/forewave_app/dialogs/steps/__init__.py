"""The dialog of the local options."""
