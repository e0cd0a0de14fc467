"""Turns a `Batch` into machine code. Nothing here knows any reinforcement learning."""
