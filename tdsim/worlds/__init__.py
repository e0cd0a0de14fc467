"""Where worlds come from: built in, from files, or from Gymnasium."""
