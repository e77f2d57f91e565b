"""Options are declared once; controls, flags, saved keys and docstrings follow."""
