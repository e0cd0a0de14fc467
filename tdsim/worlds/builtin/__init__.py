"""The built-in worlds. To add one, put a file in `data/`."""
