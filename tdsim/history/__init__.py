"""A run's past: states that can be put back, rewinding, and saved files."""
