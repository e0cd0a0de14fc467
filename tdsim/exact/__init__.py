"""Exact values, computed from the model: the truth that learning is measured against.

SciPy is imported only where it is used, so that a program that needs no truth starts sooner.
"""
