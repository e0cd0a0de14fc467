"""The stage, which is the instructor's screen."""
