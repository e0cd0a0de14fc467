"""One update, large: its backup diagram, its target, and how far the estimate moved."""
