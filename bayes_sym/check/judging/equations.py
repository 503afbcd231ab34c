"""Equations that are assumed or still to be solved. They are no identities, but each should follow from the last."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from bayes_sym.check.judging.attempts import Attempt, verdict_on
from bayes_sym.check.meaning import forms
from bayes_sym.check.meaning.problems import Problem
from bayes_sym.check.notation.tree import Kind, Node
from bayes_sym.errors import BayesSymError
from bayes_sym.expressions.queries import Query
from bayes_sym.results import Status, Verdict

LARGEST = 200
"""Nodes in an equation that is solved."""


def is_plain_number(side: Node) -> bool:
    side = side.bare.parts[0] if side.bare.kind is Kind.NEGATIVE else side.bare
    return forms.is_numeric(side) and sum(1 for _ in side.walk()) <= 4


def varies(attempt: Attempt) -> bool:
    """Whether the side that is no number depends on its symbols, so that the step says something about them."""
    problem, counterexample = attempt.problem, attempt.verdict.counterexample
    if problem is None or counterexample is None or problem.variables is not None:
        return False
    is_left = bool(problem.free(problem.left) - set(problem.at))
    value = counterexample.left if is_left else counterexample.right
    with suppress(BayesSymError, TypeError, ValueError):
        constant = Problem(problem.question, problem.translator, problem.left if is_left else problem.right, sp.Rational(value), None, problem.at)
        return bool(constant.symbols - set(problem.at)) and verdict_on(constant, digits=8).status is not Status.VERIFIED
    return True


def _solutions(equation: Problem) -> Iterator[tuple[Symbol, Expr]]:
    """For each symbol in which the equation is linear, once its denominators are cleared."""
    difference = equation.left - equation.right
    if difference.has(Query, sp.Integral, AppliedUndef) or sum(1 for _ in sp.preorder_traversal(difference)) > LARGEST:
        return
    alone = [side for side in (equation.left, equation.right) if side.is_Symbol]
    numerator = difference.as_numer_denom()[0]
    for symbol in (*alone, *sorted(difference.free_symbols, key=str)):
        slope = numerator.diff(symbol) if not equation.translator.trace.shapes.get(symbol) else sp.S.Zero
        if slope != 0 and not slope.has(symbol) and not any(symbol in shape for shape in equation.translator.trace.shapes.values()):
            yield symbol, -numerator.xreplace({symbol: 0}) / slope


def follows(earlier: Problem, later: Problem) -> Verdict | None:
    """Whether a solution of the later equation solves the earlier. θ̂ is a value of θ. None if it cannot be told."""
    hats = {s: Symbol(s.name.partition("_")[0]) for s in later.symbols - earlier.symbols if "_" in s.name}
    hats = {hat: plain for hat, plain in hats.items() if plain in earlier.symbols - later.symbols}
    later = replace(later, left=later.left.xreplace(hats), right=later.right.xreplace(hats))
    if not later.symbols or not later.symbols <= earlier.symbols or earlier.variables or later.variables:
        return None
    for symbol, solution in _solutions(later):
        sides = (sp.Subs(side, symbol, solution) if side.has(symbol) else side for side in (earlier.left, earlier.right))
        with suppress(BayesSymError):
            verdict = verdict_on(Problem(earlier.question, earlier.translator, *sides, None))
            if verdict.status is not Status.INCONCLUSIVE:
                return verdict
        break
    return None
