"""Judges a student's updates against the engine's own methods.

student.py    an agent with a student's habits, which reports what it writes
mistakes.py   the catalogue: each common mistake is such an agent with one thing wrong
replay.py     a method that is told its steps one at a time
by_hand.py    the numbers that the mistakes give, for questions and exercises
working.py    the arithmetic of an update, as text
diagnosis.py  the first wrong update, and the mistakes that explain it; finding.py words it
check.py      `tdtui check`: log.py reads a log, and log_evidence.py judges its steps
monitor.py    `tdsim.monitor`: tables.py reads the program's table, watcher.py follows it,
              quick.py and looks.py judge it, and history.py saves the run
ties.py       the remark on greedy ties
"""
