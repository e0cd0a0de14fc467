"""What a user can set, and how typed text becomes a checked value."""
