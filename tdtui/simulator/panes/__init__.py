"""The panes beside the world. Nothing here needs a running app."""
