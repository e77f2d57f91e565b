"""The models, one method a file."""
