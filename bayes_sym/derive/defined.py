"""Refusing a quantity that has no value where a count is at a pole, as x/k has none at k = 0."""

from __future__ import annotations

from collections.abc import Sequence

import sympy as sp
from sympy import Basic

from bayes_sym.derive.polynomials import linear
from bayes_sym.derive.scope import Scope
from bayes_sym.errors import DoesNotExist
from bayes_sym.expressions.conditions import Indicator
from bayes_sym.expressions.contents import atoms, atoms_in_order, free_symbols, has
from bayes_sym.expressions.supports import Integers
from bayes_sym.families.law import Family


def require_defined(formulas: Sequence[Basic], given: Sequence[Basic], scope: Scope) -> None:
    """A count on which some plain event or observation bears may be kept from the pole by it, and is let pass."""
    network = scope.network
    delicate = [node for formula in formulas for node in atoms_in_order(formula, sp.Pow, sp.log)]
    delicate = [node for node in delicate if not node.is_Pow or (node.exp.is_Rational and node.exp.p < 0)]
    events = [*given, *(node for formula in formulas for node in atoms(formula, Indicator))] if delicate else []
    plain = (symbol for event in events if not has(event, *delicate) for symbol in free_symbols(event))
    spoken_of = network.ancestry(plain)
    for node in delicate:
        count, *others = free_symbols(node.args[0]) or [None]
        draw = None if others or count in network.shapes else network.draw_of.get(count)
        if draw is None or draw in spoken_of or not isinstance(draw.law, Family):
            continue
        support, line = draw.support(count), linear(node.args[0], count, scope.facts)
        if isinstance(support, Integers) and line:
            pole = -line[0] / line[1]
            facts = scope.facts.also(network.known_of_parents(draw))
            if all(map(facts.holds, support.contains(pole))):
                raise DoesNotExist(
                    f"This quantity has no value at {count} = {pole}, which can happen. "
                    f"Leave that value out, as with '| {count} > {pole}'."
                )
