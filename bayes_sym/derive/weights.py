"""The weights of a posterior that is a mixture."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sympy import Add, Expr, S

from bayes_sym.derive.algebra import generators, simplest, size
from bayes_sym.derive.elimination import Branch
from bayes_sym.derive.nodes import Node
from bayes_sym.derive.scope import Scope
from bayes_sym.derive.terms import ONE, Term, term_of, whole
from bayes_sym.derive.tidy import tidy, total
from bayes_sym.expressions.conditions import below, for_all

LONGEST_WEIGHT = 14


@dataclass(frozen=True)
class Blend:
    """Σ weight × ∏ densities of the nodes, over the normaliser. The nodes come parents first."""

    branches: tuple[Branch, ...] = (Branch(ONE),)
    normaliser: Expr = S.One


def _common(terms: Sequence[Term]) -> Term:
    """The factor that all terms have, and that none of their indices enters."""
    first = terms[0].split([limit[0] for term in terms for limit in term.limits])[0]
    powers = {
        base: power
        for base, power in first.powers.items()
        if all(base in t.powers and (t.powers[base] == power or t.limits) for t in terms)
    }
    exponent = Add(
        *(part for part in Add.make_args(first.exponent) if all(part in Add.make_args(t.exponent) for t in terms))
    )
    return Term(S.One, powers, exponent)


def blend(branches: Sequence[Branch], scope: Scope, normalised: bool = False) -> Blend:
    """Weights in lowest terms. Long ones get names: c₁, c₂, or c[j] under a sum."""
    groups: dict[tuple[tuple[Node, ...], tuple], list[Term]] = {}
    for branch in branches:
        groups.setdefault((branch.nodes[::-1], branch.term.limits), []).append(branch.term)
    if len(groups) == 1 and not branches[0].term.limits:
        return Blend((Branch(ONE, branches[0].nodes[::-1]),))
    if normalised:
        return Blend(tuple(Branch(branch.term, branch.nodes[::-1]) for branch in branches))
    facts, terms = scope.facts, [branch.term for branch in branches]
    weights = (
        None
        if any(term.limits or term.bounds for term in terms)
        else _rational_weights(groups.values(), terms[0], scope)
    )
    if weights:
        return Blend(tuple(Branch(term_of(w, facts), nodes) for w, (nodes, _) in zip(weights, groups, strict=True)))
    common, parts = _common(terms), []
    for number, ((nodes, limits), members) in enumerate(groups.items(), 1):
        under = Term(limits=limits)
        weight = total((replace(term / common, limits=()) for term in members), facts.also(under.region))
        if size(weight) > 3:
            stems = [f"{stem}_{number}" if len(groups) > 1 else stem for stem in "cuq"]
            weight = scope.define(stems, weight, *(limit[0] for limit in limits))
            scope.know([for_all(below(0, weight, strict=False), limits[::-1])])
        parts.append(Branch(term_of(weight, facts) * under, nodes))
    normaliser = Add(*(whole(part.term) for part in parts))
    if len(parts) > 2:
        normaliser = scope.define("ZC", normaliser)
    scope.know([below(0, normaliser)])
    return Blend(tuple(parts), normaliser)


def _rational_weights(groups: Iterable[Sequence[Term]], first: Term, scope: Scope) -> list[Expr] | None:
    """The weights themselves, where their ratios are short rational functions."""
    ratios = []
    for members in groups:
        ratios.append(total((tidy(term / first, scope.facts) for term in members), scope.facts))
        if not all(atom.is_Symbol for atom in generators(ratios[-1])):
            return None
    normaliser = simplest(Add(*ratios), scope.facts)
    weights = [simplest(ratio / normaliser, scope.facts) for ratio in ratios]
    return weights if all(size(weight) <= LONGEST_WEIGHT for weight in weights) else None
