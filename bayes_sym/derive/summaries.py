"""Questions that see a plate only through one statistic, such as θ given Σxᵢ, or the law of max xᵢ.

The statistic, with its sampling distribution, takes the place of the plate, and the engine goes on as ever.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Sum, Symbol

from bayes_sym.derive.budget import Declined
from bayes_sym.derive.ranges import truth
from bayes_sym.derive.sampling import ExactDensity, ExactMass, law_of_extreme, law_of_sum
from bayes_sym.derive.scope import Scope
from bayes_sym.expressions.arrays import Element, Greatest, Least, fresh
from bayes_sym.expressions.contents import atoms, free_symbols, has
from bayes_sym.expressions.queries import Density
from bayes_sym.expressions.rearranging import replaced
from bayes_sym.model.network import Draw, Network
from bayes_sym.results import Relation, Step

_REASONS = {
    Sum: "the generating function of a sum is the product of those of its terms",
    Greatest: "the greatest is at most a value if all are",
    Least: "the least is above a value if all are",
}


class Summary(NamedTuple):
    name: Symbol
    statistic: Expr
    network: Network
    """With the statistic as a variable, and without the plate."""
    query: Expr
    step: Step
    """The statistic's law."""


def summarised(network: Network, query: Expr) -> Summary | None:
    """None if the question is of another kind. Raises Declined where the statistic's law is not found."""
    plated = {draw.symbols[0]: draw for draw in network.draws if len(draw.plates) == len(draw.symbols) == 1}
    expanded = network.expand(query)
    found = [node for node in atoms(expanded, *_REASONS) if has(node, *plated)]
    symbols = {symbol for node in found for symbol in free_symbols(node) & network.variables}
    if len(symbols) != 1 or len({_on_index(node, Symbol("")) for node in found}) != 1:
        return None
    draw, statistic = plated[symbols.pop()], min(found, key=str)
    (plate,), (value,) = draw.plates, draw.values
    body, limits = _on_index(statistic, plate.symbol)[1:]
    entries = {entry for entry in atoms(body, Element) if entry.array == value.array}
    if limits != (plate[1:],) or entries != {value} or (not isinstance(statistic, Sum) and body != value):
        return None
    own = [name for name, defined in network.definitions.items() if defined in found]
    name = own[0] if own else fresh("stuw", network.names | atoms(query, Symbol))
    names = dict.fromkeys(found, name)
    definitions = {old: replaced(defined, names) for old, defined in network.definitions.items() if old != name}
    rest = tuple(other for other in network.draws if other is not draw)
    reduced = replace(network, draws=rest, definitions=definitions)
    query = replaced(query, names)
    seen = reduced.expand(query)
    if has(seen, value.array) or any(value.array in other.inputs for other in reduced.ancestry(free_symbols(seen))):
        return None
    parents = [symbol for symbol in network.draw_of if symbol in draw.inputs]
    memberships = (condition for other in network.ancestry(parents) for condition in other.membership())
    scope = Scope(network, (*network.conditions, *memberships), [name])
    if isinstance(statistic, Sum):
        law = law_of_sum(body, draw, scope)
    else:
        law = law_of_extreme(type(statistic), draw, name, scope.facts)
    needs = tuple(need for need in law.requirements() if not truth(need, scope.facts))
    if any(has(need, *network.variables) for need in needs):
        raise Declined(f"the law of {statistic} is known only for some values of its parents")
    left, reason = Density([name], parents), _REASONS[type(statistic)]
    if isinstance(law, ExactDensity | ExactMass):
        step = Step(left, Relation.EQUAL, law.total_density(name), reason)
    else:
        step = Step(left, Relation.DISTRIBUTED, law, reason)
    ancestors = network.ancestry(free_symbols(seen) | set(parents))
    draws = (*(other for other in ancestors if other is not draw), Draw((name,), law))
    return Summary(
        name, statistic, replace(reduced, draws=draws, conditions=(*network.conditions, *needs)), query, step
    )


def _on_index(statistic: Expr, index: Symbol) -> tuple[type, Expr, tuple[tuple[Expr, ...], ...]]:
    """Its kind, its body on the given index, and its ranges."""
    limits = statistic.limits if isinstance(statistic, sp.Sum) else (statistic.limits,)
    return type(statistic), replaced(statistic.args[0], {limits[0][0]: index}), tuple(ends[1:] for ends in limits)
