"""Reading and writing worlds as files, text and arrays."""
