"""The weights of a posterior that is a mixture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sympy import Add, Expr, S, Tuple

from bayes_sym.derive.algebra import size
from bayes_sym.derive.elimination import Branch
from bayes_sym.derive.nodes import Node
from bayes_sym.derive.scope import Scope
from bayes_sym.derive.terms import ONE, Term, term_of, whole
from bayes_sym.derive.tidy import common_factor, likeness, total, transcendental
from bayes_sym.expressions.conditions import below, for_all

LONGEST_UNNAMED = 4


@dataclass(frozen=True)
class Blend:
    """Σ weight × ∏ densities of the nodes, over the normaliser."""

    branches: tuple[Branch, ...] = (Branch(ONE),)
    normaliser: Expr = S.One


def blend(branches: Sequence[Branch], scope: Scope, normalised: bool = False) -> Blend:
    """Weights in lowest terms. Long ones get names: c₁, c₂, or c[j] under a sum."""
    groups: dict[tuple[tuple[Node, ...], tuple[Tuple, ...]], list[Term]] = {}
    for branch in branches:
        groups.setdefault((branch.nodes, branch.term.limits), []).append(replace(branch.term, limits=()))
    if len(groups) == 1 and not branches[0].term.limits:
        return Blend((Branch(ONE, branches[0].nodes),))
    if normalised:
        return Blend(tuple(branches))
    terms = [branch.term for branch in branches]
    common = common_factor(terms)
    if not terms[0].limits and len(set(map(likeness, terms))) == 1:
        common *= transcendental(terms[0] / common)
    weights = [
        total((term / common for term in members), scope.facts.also(Term(limits=limits).ranges))
        for (_, limits), members in groups.items()
    ]
    if all(weight.is_Rational for weight in weights) and not any(term.limits for term in terms):
        fractions = zip(weights, groups, strict=True)
        return Blend(tuple(Branch(Term(weight / Add(*weights)), nodes) for weight, (nodes, _) in fractions))
    named = []
    for number, (weight, (nodes, limits)) in enumerate(zip(weights, groups, strict=True), 1):
        if any(size(other) > LONGEST_UNNAMED for other in weights):
            stems = [f"{stem}_{number}" if len(groups) > 1 else stem for stem in "cuq"]
            weight = scope.define(stems, weight, *(limit[0] for limit in limits))
            scope.know([for_all(below(0, weight, strict=False), limits[::-1])])
        named.append(Branch(term_of(weight, scope.facts) * Term(limits=limits), nodes))
    normaliser = Add(*(whole(branch.term) for branch in named))
    normaliser = scope.define("ZC", normaliser) if len(named) > 2 else normaliser
    scope.know([below(0, normaliser)])
    return Blend(tuple(named), normaliser)
