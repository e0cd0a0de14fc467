"""The built-in worlds. `catalogue` lists them."""
