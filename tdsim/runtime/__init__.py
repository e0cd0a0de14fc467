"""Puts a run together, records its steps, and saves and restores its state."""
