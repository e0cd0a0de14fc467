"""`tdtui exercise`: a different short problem for each student, with a worked key."""
