"""From a frame to a grid of characters. Nothing here needs a running app."""
