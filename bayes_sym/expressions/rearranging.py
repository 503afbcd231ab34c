"""Replacing, differentiating and clearing denominators, on the constructors of ``building``."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from math import prod

import sympy as sp
from sympy import Basic, Expr, S

from bayes_sym.expressions.building import add, build, divided, mul, multiplicands, raised
from bayes_sym.expressions.contents import atoms, contents, remembered
from bayes_sym.expressions.standard import Anatomy, anatomy


def replaced(node: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """``node.xreplace(values)``."""
    return _replaced(node, values, frozenset(values))


def _replaced(node: Basic, values: Mapping[Basic, Basic], olds: frozenset[Basic]) -> Basic:
    if olds.isdisjoint(contents(node)):
        return node
    return values[node] if node in olds else build(node.func, *[_replaced(part, values, olds) for part in node.args])


def derivative(node: Expr, variable: Expr) -> Expr:
    """``node.diff(variable)``, up to the taking out of common factors."""
    if variable not in contents(node) and variable.is_Symbol:
        return S.Zero
    parts = node.args
    if node.is_Add:
        return add(*[derivative(term, variable) for term in parts])
    if node.is_Mul:
        slopes = [(k, derivative(part, variable)) for k, part in enumerate(parts)]
        return add(*[mul(*parts[:k], slope, *parts[k + 1 :]) for k, slope in slopes if slope is not S.Zero])
    if node.is_Pow and variable not in contents(node.exp):
        base, exponent = parts
        lowered = raised(base, add(exponent, -1)) if exponent.is_Rational else divided(node, base)
        return mul(lowered, derivative(base, variable), exponent)
    if type(node) is sp.exp:
        return mul(node, derivative(parts[0], variable))
    if type(node) is sp.log:
        return divided(derivative(parts[0], variable), parts[0])
    if type(node) is sp.gamma or type(node) is sp.beta:
        signed = [(part, 1) for part in parts] + [(add(*parts), -1)] * (len(parts) - 1)
        slopes = [(part, mul(sign, derivative(part, variable))) for part, sign in signed]
        return mul(
            node, add(*[mul(build(sp.polygamma, S.Zero, z), slope) for z, slope in slopes if slope is not S.Zero])
        )
    return S.One if node == variable else node.diff(variable)


@remembered
def over_one_denominator(node: Expr) -> tuple[Expr, Expr]:
    """The numerator and the denominator, with nothing cancelled or multiplied out. Fractions of numbers stay above."""
    if node.is_Add or node.is_Mul:
        tops, bottoms = zip(*map(over_one_denominator, node.args), strict=True)
        if node.is_Mul:
            return mul(*tops), mul(*bottoms)
        highest: dict[Hashable, Anatomy] = {}
        for factor in (anatomy(factor) for bottom in bottoms for factor in multiplicands(bottom)):
            highest[factor.kin] = max(factor, highest.get(factor.kin, factor), key=lambda factor: abs(factor.power))
        common = mul(*[factor.node for factor in highest.values()])
        return add(*[mul(top, divided(common, bottom)) for top, bottom in zip(tops, bottoms, strict=True)]), common
    power = anatomy(node).power
    if node.is_Pow and node.exp.is_Integer:
        top, bottom = [raised(part, abs(node.exp.p)) for part in over_one_denominator(node.base)]
        return (top, bottom) if power > 0 else (bottom, top)
    return (S.One, raised(node, -1)) if power < 0 else (node, S.One)


def most_terms(formula: Basic) -> float:
    """A bound on the number of terms, once it is multiplied out."""
    if formula.is_Pow and formula.exp.is_Rational:
        return min(most_terms(formula.base) ** min(int(abs(formula.exp)) + 1, 20), 1e9)
    counts = [most_terms(part) for part in formula.args]
    return min(sum(counts) if formula.is_Add else prod(counts), 1e9)


def differentiated(node: Basic) -> Basic:
    """With its derivatives taken, as nothing but a name can be put for the variable of one that stands."""
    return replaced(node, {slope: slope.doit(deep=False) for slope in atoms(node, sp.Derivative)})
