"""Turns parts into machine code with LLVM. Nothing here knows any reinforcement learning.

shape.py       what the code may take for granted about a part
source.py      the syntax tree of a function, as it is running now
translator.py  syntax trees to LLVM's instructions, with every call written out in place
flow.py        branches and loops
storage.py     fields, arrays and local variables
arithmetic.py  Python's operators and built-in functions on single numbers
machine.py     instructions to machine code, and calling it
cache.py       machine code on disk
library.py     the programs that this process has, or is making in the background
"""
