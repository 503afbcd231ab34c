"""Where to try a claim or a step: at what the model allows, narrowed only by the stated conditions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, cycle

import sympy as sp
from sympy import Basic
from sympy.core.relational import Relational

from bayes_sym.expressions.arrays import Element
from bayes_sym.expressions.conditions import Conditions, ForAll, Indicator, IsInteger, IsSimplex, below, conjuncts
from bayes_sym.expressions.exact import Point
from bayes_sym.expressions.queries import Query
from bayes_sym.numeric.arrays import to_value
from bayes_sym.numeric.evaluator import Scope, key
from bayes_sym.numeric.points import Sampler, Style, loop_limits
from bayes_sym.verify.meaning import Meaning

OPENING = (Style.ORDINARY, Style.LOW, Style.MIXED, Style.HIGH, Style.MIXED, Style.EDGE)
AFTERWARDS = (Style.MIXED, Style.MIXED, Style.ORDINARY, Style.MIXED, Style.LOW)
MOST_SWITCHES = 12


def styles() -> Iterator[Style]:
    return chain(OPENING, cycle(AFTERWARDS))


def is_inequality(condition: Basic) -> bool:
    while isinstance(condition, ForAll):
        condition = condition.body
    return isinstance(condition, sp.Lt | sp.Le | sp.Gt | sp.Ge)


def _outside_queries(expression: Basic) -> Iterator[Basic]:
    if not isinstance(expression, Query):
        yield expression
        for part in expression.args:
            yield from _outside_queries(part)


class Trials:
    """Points for some expressions. ``conditions`` are the model's and the stated ones together."""

    def __init__(self, meaning: Meaning, expressions: Sequence[Basic], stated: Conditions) -> None:
        self.meaning, self.expressions, network = meaning, expressions, meaning.network
        self.shown = frozenset().union(*map(network.free, (*expressions, *stated)))
        symbols, self.memberships = set(self.shown), ()
        # Other symbols come in where a condition ties them to these, as a latent N does in x ≤ N.
        while True:
            self.memberships = conjuncts(c for d in network.draws if symbols & set(d.symbols) for c in d.membership())
            of_model = [c for c in network.conditions if c.free_symbols & symbols]
            sizes = (size for symbol in symbols for size in network.shapes.get(symbol, ()))
            more = set().union(*(part.free_symbols for part in (*self.memberships, *of_model, *sizes))) - symbols
            if not more:
                break
            symbols |= more
        self.symbols = frozenset(symbols)
        rank = {symbol: k for k, symbol in enumerate(network.draw_of)}
        self.sampler = Sampler(sorted(symbols, key=lambda s: (rank.get(s, -1), s.name)), network.shapes, meaning)
        self.premises = conjuncts((*of_model, *stated))
        self.premises = conjuncts((*self.premises, *self._implied()))
        self.conditions = (*self.premises, *self.memberships)

    def _implied(self) -> Iterator[Basic]:
        """What the notation takes for granted: limits are whole numbers, and an index lies inside its array."""
        known = {*self.premises, *self.memberships}
        shapes = self.meaning.network.shapes
        for lo, hi in sorted(loop_limits(self.expressions), key=str):
            plain = [s for end in (lo, hi) for s in sp.Add.make_args(end) if s in self.symbols]
            if (lo.free_symbols | hi.free_symbols) <= self.symbols and any(IsInteger(s) not in known for s in plain):
                yield from (*map(IsInteger, plain), below(lo, hi, strict=False))
        for entry in sorted({e for part in self.expressions for e in part.atoms(Element)}, key=str):
            for index, size in zip(entry.indices, shapes.get(entry.array, ()), strict=False):
                if (index.free_symbols | size.free_symbols) <= self.symbols and not self.meaning.variables_in(index):
                    yield from (IsInteger(index), below(1, index, strict=False), below(index, size, strict=False))
        for condition in known:
            if isinstance(condition, IsSimplex) and (shape := shapes.get(condition.subject)):
                yield below(2, shape[0], strict=False)

    def draw(self, style: Style, fixed: Scope | None = None, conditions: Conditions | None = None) -> Scope | None:
        return self.sampler.draw(self.conditions if conditions is None else conditions, style, fixed or {})

    def point(self, scope: Scope) -> Point:
        return {symbol: to_value(scope[key(symbol)]) for symbol in sorted(self.shown, key=key)}

    def switches(self, expressions: Iterable[Basic]) -> list[Basic]:
        """The conditions on which a formula turns from one case to another."""
        found: list[Basic] = []
        for node in (node for expression in expressions for node in _outside_queries(expression)):
            if isinstance(node, Relational) or (isinstance(node, ForAll) and is_inequality(node)):
                found.append(node)
            elif isinstance(node, sp.Max | sp.Min):
                found += [below(first, second) for first, second in combinations(node.args, 2)]
            elif isinstance(node, sp.Abs | sp.sign):
                found.append(below(0, node.args[0]))
        usable = (c for c in dict.fromkeys(found) if c.free_symbols and c.free_symbols <= self.symbols)
        return [c for c in usable if not c.has(Query, sp.Integral, Indicator)][:MOST_SWITCHES]


def opposite(condition: Basic) -> Basic:
    """Strictly on the other side, so that no point lands on the boundary of a continuous range."""
    return sp.Not(condition, evaluate=False) if isinstance(condition, ForAll) else condition.negated
