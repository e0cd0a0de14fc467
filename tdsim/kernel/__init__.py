"""The step loop and its parts, in the subset of Python that also compiles. See `part.py`."""
