"""The values that a user gives: checking them against the model, and putting them into a result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from sympy import And, Basic, Expr, Float, Integer, Integral, Max, Min, Product, S, Sum, Symbol, cos, sin
from sympy.logic.boolalg import Boolean

from bayes_sym.derive.algebra import size
from bayes_sym.derive.tidy import tidied
from bayes_sym.errors import InputError, did_you_mean
from bayes_sym.expressions.arrays import Binder, Each, Greatest, Least, Vector, written_out
from bayes_sym.expressions.conditions import ForAll, Indicator, conjuncts
from bayes_sym.expressions.exact import Point, Value, as_expression, substitute
from bayes_sym.expressions.facts import Facts
from bayes_sym.expressions.queries import Density, Query, Under
from bayes_sym.families.composite import Component, Mixture
from bayes_sym.model.names import symbol_named
from bayes_sym.model.network import Network
from bayes_sym.model.values import read_value
from bayes_sym.numeric.effort import Undecided
from bayes_sym.numeric.statistics import exact_values
from bayes_sym.results import Claim, Definition, expand_definitions
from bayes_sym.verify.values import value_of

LONGEST_WRITTEN_OUT = 50
LONGEST_TIDIED = 300
STATISTIC_DIGITS = 50


def read_point(values: Mapping[str, object], network: Network, query: Basic, earlier: Point) -> dict[Expr, Value]:
    """The values by symbol, with every size that an array's length tells."""
    known = {symbol.name for symbol in network.names | query.atoms(Symbol)} - {
        i.name for i in network.indices - network.free(query)
    }
    point = dict(earlier)
    for name, value in values.items():
        symbol = symbol_named(str(name).strip())
        if symbol.name not in known:
            hint = did_you_mean(symbol.name, known) or f" There are {', '.join(sorted(known))}."
            raise InputError(f"{symbol} is no name of this model or query.{hint}")
        point[symbol] = read_value(value, symbol.name)
    for symbol, given in list(point.items()):
        _fit(symbol, given, network.shapes.get(symbol, ()), point)
    return point


def _fit(symbol: Expr, value: Value, shape: tuple[Expr, ...], point: dict[Expr, Value]) -> None:
    level = [value]
    for length in shape:
        if not all(isinstance(entry, tuple) for entry in level):
            kind = "a list such as [1, 0, 2]" if len(shape) == 1 else "a list of rows, such as [[1, 0], [0, 1]]"
            raise InputError(f"The value of {symbol} must be {kind}.")
        rows = [entry for entry in level if isinstance(entry, tuple)]
        if length.is_Symbol:
            point.setdefault(length, Integer(len(rows[0])))
        (wanted,) = exact_values([length], {s: point[s] for s in length.free_symbols & point.keys()})
        if wrong := [len(row) for row in rows if wanted is not None and len(row) != wanted]:
            told = f"{length} is {wanted}" if length != wanted else f"the model has {wanted}"
            raise InputError(f"{symbol} has {wrong[0]} entries, but {told}.")
        level = [entry for row in rows for entry in row]
    if any(isinstance(entry, tuple) for entry in level):
        raise InputError(f"The value of {symbol} must {'hold numbers' if shape else 'be a number'}, not a list.")


def _entries(value: Value) -> int:
    return len(value) * _entries(value[0]) if isinstance(value, tuple) else 1


def short_values(point: Point) -> dict[Expr, Expr]:
    """Those that are short enough to stand in a formula."""
    return {s: as_expression(value) for s, value in point.items() if _entries(value) <= LONGEST_WRITTEN_OUT}


def broken(conditions: Iterable[Boolean], network: Network, point: Point) -> Boolean | None:
    """The first of the conditions that is false at the point."""
    scalars = {symbol: value for symbol, value in point.items() if not isinstance(value, tuple)}
    touched = [condition for condition in conditions if condition.free_symbols & point.keys()]
    for condition, exact in zip(touched, exact_values(touched, point) if touched else (), strict=True):
        if exact is None and condition.free_symbols <= point.keys():
            with suppress(Undecided):
                exact = Integer(float(str(value_of(network, Indicator(condition), point))) != 0)
        if exact == 0 or (
            exact is None
            and Facts(substitute(c, scalars) for c in touched if c != condition).holds(substitute(condition, scalars))
            is False
        ):
            return condition
    return None


def _statistics(expression: Basic, point: Point) -> Iterable[Expr]:
    """The outermost sums, products and extremes over arrays that the point settles."""
    over_an_index = isinstance(expression, Sum | Product | Least | Greatest) and not expression.has(Integral)
    symbols = expression.free_symbols if over_an_index else set()
    if symbols <= point.keys() and any(isinstance(point[symbol], tuple) for symbol in symbols):
        yield expression
    else:
        for part in expression.args:
            yield from _statistics(part, point)


def exact_statistics(expression: Basic, point: Point) -> dict[Expr, Expr]:
    found = list(dict.fromkeys(_statistics(expression, point)))
    values = exact_values(found, point) if found else []
    return {
        statistic: as_expression(value) for statistic, value in zip(found, values, strict=True) if value is not None
    }


def _components(law: Mixture) -> Iterable[Component]:
    for component in law.components:
        (index, lo, hi), *others = component.limits[::-1] or [(None, S.Zero, S.Infinity)]
        if not ((hi - lo).is_Integer and hi - lo < LONGEST_WRITTEN_OUT):
            yield component
            continue
        inner = Component(component.weight, component.law, *others[::-1])
        yield from _components(Mixture(*(substitute(inner, {index: lo + k}) for k in range(hi - lo + 1))))


def claim_at(claim: Claim, network: Network, point: Point, statistics: Mapping[Expr, Expr]) -> Claim:
    """The claim with the values put in. A name stays only if its value is still open."""
    settled: list[Definition] = []
    for name, value in claim.definitions:
        plain = expand_definitions(value, settled)
        if plain.free_symbols - set(name.args[1:]) <= point.keys() and not plain.has(Integral):
            settled.append(Definition(name, value))
    values = short_values(point)
    known = dict(statistics)

    def put(part: Basic, values: Mapping[Expr, Expr] = values) -> Basic:
        part = substitute(expand_definitions(part, settled), known)
        for statistic in dict.fromkeys(_statistics(part, point)):
            if statistic not in known and not statistic.free_symbols <= values.keys():
                known[statistic] = Float(str(value_of(network, statistic, point, STATISTIC_DIGITS)), STATISTIC_DIGITS)
        part = written_out(substitute(substitute(part, known), values), LONGEST_WRITTEN_OUT)
        return part.replace(lambda node: isinstance(node, Binder) and node.limits[2].is_Integer, _unrolled)

    def neat(part: Expr) -> Expr:
        plain = size(part) < LONGEST_TIDIED and not part.has(
            Integral, Under, Query, Vector, sin, cos, Float, S.NaN, S.ComplexInfinity, S.Infinity
        )
        return tidied(part, facts) if plain and not part.is_Atom else part

    conditions = conjuncts(put(c) for c in claim.conditions if not c.free_symbols <= point.keys())
    support = conjuncts(put(c) for c in claim.support if not c.free_symbols <= point.keys())
    facts = Facts((*conditions, *support))
    outside = broken(map(claim.expand, claim.support), network, point) is not None
    targets = claim.query.subject.free_symbols if isinstance(claim.query, Density) else set()
    law = claim.law and put(claim.law, {s: value for s, value in values.items() if s not in targets})
    if isinstance(law, Mixture):
        parts = (Component(neat(part.weight), *part.args[1:]) for part in _components(law))
        law = Mixture(*(part for part in parts if part.weight != 0))
    definitions = tuple(
        Definition(name, put(value)) for name, value in claim.definitions if (name, value) not in settled
    )
    expression = S.Zero if outside else neat(put(claim.expression))
    return replace(
        claim, expression=expression, law=law, support=support, conditions=conditions, definitions=definitions
    )


def _unrolled(node: Binder) -> Basic:
    _, lo, hi = node.limits
    if not (lo.is_Integer and hi - lo < LONGEST_WRITTEN_OUT):
        return node
    entries = [substitute(node.body, {node.limits[0]: Integer(k)}) for k in range(lo, hi + 1)]
    return {Each: Vector, Least: Min, Greatest: Max, ForAll: And}[type(node)](*entries)
