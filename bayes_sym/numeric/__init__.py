"""Expressions, integrals and sums to high precision, and points at which to try them.

An expression is evaluated at an exact point, in rationals while that is possible and in balls (Arb's midpoint and
radius) after. A variable of integration is carried through the same evaluation as a ``Term``, which is then compiled.
"""
