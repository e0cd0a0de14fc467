"""A user's own policy or initial values, with something for each state."""
