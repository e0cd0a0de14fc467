"""Pictures and tables for slides and notebooks."""
