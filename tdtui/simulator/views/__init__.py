"""The world, drawn in the way that suits it. Nothing here needs a running app."""
