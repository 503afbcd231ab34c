"""The vocabulary that every other part shares.

A name is always the plain ``Symbol(name)``, with no SymPy assumptions, whether it stands for a number, a vector or a
matrix. What is known about it travels beside the expression, as conditions and shapes.
"""
