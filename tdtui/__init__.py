"""The terminal simulator and command line for `tdsim`."""
