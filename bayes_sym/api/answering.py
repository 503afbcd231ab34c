"""Derive, put in the user's values, and verify."""

from __future__ import annotations

from dataclasses import replace

from sympy import Eq, Expr
from sympy.logic.boolalg import Boolean

from bayes_sym.api.instances import Instance, exact_statistics
from bayes_sym.api.points import broken, culprit
from bayes_sym.api.variants import specialised
from bayes_sym.derive.budget import Declined
from bayes_sym.derive.engine import derive, index_ranges
from bayes_sym.errors import DoesNotExist, InputError
from bayes_sym.expressions.arrays import Element, Vector
from bayes_sym.expressions.contents import has
from bayes_sym.expressions.exact import Point, Value, substitute
from bayes_sym.expressions.queries import Density, Query
from bayes_sym.model.network import Network
from bayes_sym.model.values import read_value
from bayes_sym.numeric.effort import Undecided
from bayes_sym.numeric.statistics import exact_values
from bayes_sym.render.text import text
from bayes_sym.results import DIGITS, Answer, Claim, Derivation, Status, Verdict
from bayes_sym.verify.judge import judge_claim
from bayes_sym.verify.values import value_of

FEWEST_DIGITS, MOST_DIGITS = 5, 500
UNVERIFIED = Verdict(Status.INCONCLUSIVE, "verification was switched off")


def checked_digits(digits: int) -> int:
    if not (isinstance(digits, int) and FEWEST_DIGITS <= digits <= MOST_DIGITS):
        raise InputError(f"The number of digits must be from {FEWEST_DIGITS} to {MOST_DIGITS}.")
    return digits


def without_data(query: Expr) -> tuple[Expr, dict[Expr, Value]]:
    """``theta | x = [1, 0, 2]`` is ``theta | x`` at those values."""
    if not has(query, Vector):
        return query, {}
    data = {
        item
        for item in query.atoms(Eq)
        if item.lhs.is_Symbol and isinstance(item.rhs, Vector) and not item.rhs.free_symbols
    }
    data &= {item for node in query.atoms(Query) for part in node.args[-2:] for item in part.args}
    return query.xreplace({item: item.lhs for item in data}), {
        item.lhs: read_value(item.rhs, item.lhs.name) for item in data
    }


def answer(network: Network, query: Expr, point: Point, digits: int = DIGITS, verify: bool = True) -> Answer:
    try:
        derivation = derive(network, query)
    except Declined as reason:
        return _numerical(network, query, point, digits, str(reason))
    return answer_at(derivation, point, digits, verify)


def _numerical(network: Network, query: Expr, point: Point, digits: int, reason: str) -> Answer:
    """Where the engine declines, only quadrature is left, and nothing to compare it with."""
    _refuse_impossible(network, query, point)
    verdict = Verdict(Status.INCONCLUSIVE, f"no formula was derived, as {reason}; a value is from quadrature alone")
    claim = Claim(query, query, conditions=network.conditions_on(network.free(query)))
    return _with_value(Answer(Derivation(network, claim), verdict, point), query, digits)


def _shown(condition: Boolean, network: Network, point: Point) -> str:
    """The condition, with the values at which it fails."""
    condition = culprit(condition, network, point)
    entries = [entry for entry in condition.atoms(Element) if all(index.is_Integer for index in entry.indices)]
    numbers = sorted((*entries, *(condition.free_symbols - network.shapes.keys())), key=str)
    pairs = zip(numbers, exact_values(numbers, point), strict=True)
    values = ", ".join(f"{text(name)} = {text(value)}" for name, value in pairs if isinstance(value, Expr))
    return f"{text(condition)}, which fails " + (f"at {values}" if values else "for these data")


def _refuse_impossible(network: Network, query: Expr, point: Point) -> None:
    if not point:
        return
    free = network.free(query)
    targets = query.subject.free_symbols & network.variables if isinstance(query, Density) else set()
    conditions = network.conditions_on((free | (point.keys() & network.constants)) - targets)
    if (condition := broken((*conditions, *index_ranges(query, network)), network, point)) is not None:
        raise InputError(f"The model needs {_shown(condition, network, point)}.")
    for name in sorted(map(str, point.keys() & (network.variables | network.definitions.keys()) - free)):
        raise InputError(f"{name} has a value, but this query does not depend on it. To observe it, put it after '|'.")


def answer_at(
    derivation: Derivation, point: Point, digits: int = DIGITS, verify: bool = True, derived: bool = True
) -> Answer:
    """Where the engine's general formula does not hold at the point, it derives one for that point."""
    network, claim = derivation.network, derivation.claim
    _refuse_impossible(network, claim.query, point)
    failed = broken(map(claim.expand, claim.conditions), network, point)
    if failed is not None:
        refusal = DoesNotExist(f"This quantity does not exist here: it needs {_shown(failed, network, point)}.")
        narrowed, query = specialised(network, claim.query, point)
        if not derived:
            raise InputError(f"This formula is claimed only for {_shown(failed, network, point)}.")
        try:
            derivation = derive(narrowed, query)
        except (DoesNotExist, Declined):
            raise refusal from None
        network, claim = derivation.network, derivation.claim
        if broken(map(claim.expand, claim.conditions), network, point) is not None:
            raise refusal
    used = network.free(claim.query) | network.free(claim.formula) if point else frozenset()
    own = {symbol: value for symbol, value in point.items() if symbol in used}
    verdict = judge_claim(network, claim, digits, own) if verify else UNVERIFIED
    return evaluated(Answer(derivation, verdict, point), digits)


def evaluated(found: Answer, digits: int) -> Answer:
    """With the claim at the answer's point, and its value if no symbol is left."""
    network, claim, point = found.derivation.network, found.derivation.claim, found.point
    if not (point or claim.definitions) and network.free(claim.expression):
        return found
    statistics = exact_statistics(formula := claim.formula, point)
    found = replace(found, at_point=Instance(claim, network, point, statistics).claim()) if point else found
    return _with_value(found, substitute(formula, statistics), digits)


def _with_value(found: Answer, formula: Expr, digits: int) -> Answer:
    network = found.derivation.network
    free = network.free(formula)
    if not free <= found.point.keys():
        return found
    try:
        return replace(found, value=value_of(network, formula, {s: found.point[s] for s in free}, digits))
    except Undecided as error:
        doubt = Verdict(Status.INCONCLUSIVE, error.cause)
        return replace(found, verdict=doubt) if found.verdict.status is Status.VERIFIED else found
