"""The learning methods, one to a file, in the symbols of Sutton and Barto (2nd edition).

Read `q_learning.py` first. `method.py` says what a method declares, and `tdsim.kernel.agent` what
it can read and change. The book writes several returns as recursions. Here they are unrolled from
the front, with `weight` holding the product of the factors so far.
"""
