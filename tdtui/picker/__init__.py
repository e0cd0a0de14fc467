"""The list of lessons, worlds and figures."""
