"""Given experience: steps are read (`reading`), then held against a world (`fitting`)."""
