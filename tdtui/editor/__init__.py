"""The editor, in which a user paints a gridworld."""
