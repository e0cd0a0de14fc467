"""Judges a student's updates against the engine's own methods.

student.py    an agent with a student's habits, which reports what it writes
mistakes.py   the catalogue: each common mistake is such an agent with one thing wrong
replay.py     a method that is told its steps one at a time
by_hand.py    the numbers that the mistakes give, for questions and exercises
"""
