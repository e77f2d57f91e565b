"""What happens to a series before a model sees it: range, gaps, noise and local options."""
