"""Judges a claim about a model, or a single step, by computing both sides at test points.

It integrates the model's joint density and never sees the engine. That independence is what a verdict rests on.
"""
