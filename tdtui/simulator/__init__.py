"""The simulator: a session, the thread that plays it, its picture and its screen."""
