"""Students' own copies of the simulator. Each is a confined process."""
