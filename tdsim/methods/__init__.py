"""The learning methods, in the symbols of Sutton and Barto (2nd edition), one family to a file.

The book writes several returns as recursions. Here they are unrolled from the front, with `weight`
holding the product of the factors so far, so that each summand can be shown as it is added.
"""
