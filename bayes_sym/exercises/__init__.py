"""Exercises: modules that work a problem on a ``Sheet``, and the handbook that is made of them."""
