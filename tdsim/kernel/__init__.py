"""Experience goes to an agent, which a method teaches. It all runs interpreted or compiled."""
