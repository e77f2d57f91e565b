"""Models of an output that responds to inputs."""
