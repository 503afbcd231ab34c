"""Reads a document and has its steps judged.

documents: a file → formulas, headings and comments.   notation: a formula → chains of syntax trees.
meaning: a tree, in its context and under a reading → SymPy.   judging: which steps hold, and whom to blame.
"""
