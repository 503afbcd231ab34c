"""Exponential families: the factors of a density, and what follows from them, each as a claim to be verified."""
