"""Sums of terms and products of factors, and how far a ∑, a ∏, a log or a slash reaches among them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Add, Expr

from bayes_sym.check.meaning import algebra, calculus, calls, forms, indices, running
from bayes_sym.check.meaning.reading import Unclear
from bayes_sym.check.notation.tree import DOTS, OVER, TIMES, Kind, Node, bracketed, factors_of
from bayes_sym.check.notation.tree import product as product_node

if TYPE_CHECKING:
    from bayes_sym.check.meaning.translator import Translator


def total(t: Translator, node: Node) -> Expr:
    terms = list(node.parts)
    if DOTS in terms:
        return running.with_dots(t, terms, sp.Sum)
    values = []
    while terms:
        term = terms.pop(0)
        factors = factors_of(term)
        start = next((k for k, factor in enumerate(factors) if factor.kind is Kind.PREFIX and factor.text == "∑"), None)
        index = None if start is None else indices.index(t, factors[start], factors[start + 1 :])
        # In ∑ aᵢ + bᵢ the second term can only be inside the sum.
        inside = [
            k for k, later in enumerate(terms, 1) if index and index not in t.ranges and indices.uses(later, index)
        ]
        if start is not None and inside:
            body = Node(Kind.SUM, "", (product_node(factors[start + 1 :]), *terms[: inside[-1]]))
            term = product_node([*factors[: start + 1], bracketed(body)])
            del terms[: inside[-1]]
        values.append(t(term))
    return Add(*values)


def product(t: Translator, written: Sequence[Node]) -> Expr:
    factors = [part for factor in written for part in calls.as_factors(t, factor)]
    if DOTS in factors:
        return running.with_dots(t, [factor for factor in factors if factor != TIMES], sp.Product)
    values, position = [], 0
    while position < len(factors):
        factor, rest = factors[position], factors[position + 1 :]
        if factor == TIMES:
            position += 1
            continue
        taken = _reach(t, factor, rest)
        if factor == OVER:
            with t.scope(subject=()):
                values.append(algebra.quotient(t, sp.S.One, product(t, rest[:taken])))
        elif factor.kind is Kind.PREFIX:
            values.append(_prefixed(t, factor, rest[:taken]))
        elif taken:
            values.append(t(Node(Kind.CALL, "", (factor, bracketed(product_node(rest[:taken]))))))
        else:
            values.append(t(factor))
        position += 1 + taken
    return algebra.multiply(t, values)


def _prefixed(t: Translator, prefix: Node, body: Sequence[Node]) -> Expr:
    if prefix.text in ("∑", "∏"):
        return running.repeated(t, prefix, body)
    with t.scope(subject=()):
        if prefix.text in ("min", "max"):
            return running.extreme(t, prefix, body)
        if prefix.text in ("∂", "lim"):
            return (calculus.derivative if prefix.text == "∂" else calculus.limit)(t, prefix, product_node(body))
        return calls.prefixed(t, prefix, body)


def _reach(t: Translator, factor: Node, rest: Sequence[Node]) -> int:
    """How many of the factors that follow belong to this one."""
    before_random = bool(rest) and any(t.context.is_random(node.text) for node in forms.names_in(rest[0]))
    is_mean = (
        factor.is_name("E") and not t.context.is_stated("E") and (before_random or "E" in t.context.usage.functions)
    )
    is_operator = is_mean or factor.is_name("𝔼", "Var", "𝕍")
    if not (factor.kind is Kind.PREFIX or factor == OVER or (is_operator and rest)):
        return 0
    if not rest or rest[0] in (TIMES, OVER):
        raise Unclear(f"nothing follows {factor.text}")
    if factor.kind is Kind.PREFIX and factor.text in ("∑", "∏"):
        ends = _running_ends(t, factor, rest)
    elif factor.text in ("∂", "lim"):
        bracket = rest[0].kind is Kind.BRACKET and len(rest) > 1
        ends = [len(rest), 1] if bracket else [len(rest)]
    else:
        ends = _argument_ends(t, factor, rest)
    sign = "the slash" if factor == OVER else factor.text
    counts = [sum(part.kind is not Kind.SIGN for part in rest[:end]) for end in ends]
    options = [f"{sign} reaching over {'one factor' if count == 1 else f'{count} factors'}" for count in counts]
    return ends[t.reading.pick(id(factor), options)]


def _cuts(rest: Sequence[Node], first: int, last: int) -> list[int]:
    """The places where a run of factors could end: not after a sign or a prefix, nor before a slash."""
    ends = (end for end in range(first, last + 1) if rest[end - 1].kind is not Kind.PREFIX)
    return [end for end in ends if rest[end - 1] not in (TIMES, OVER) and (end == last or rest[end] != OVER)]


def _running_ends(t: Translator, prefix: Node, rest: Sequence[Node]) -> list[int]:
    index = indices.index(t, prefix, rest)
    again = (k for k, f in enumerate(rest) if k and f.kind is Kind.PREFIX and f.text in ("∑", "∏"))
    last = next((k for k in again if indices.index(t, rest[k], rest[k + 1 :]) == index), len(rest))
    first = max((k for k, factor in enumerate(rest[:last], 1) if index and indices.uses(factor, index)), default=1)
    last -= rest[last - 1] in (TIMES, OVER)
    ends = _cuts(rest, min(first, last), last)
    if not ends:
        raise Unclear(f"nothing follows {prefix.text}")
    if prefix.text == "∑":
        return ends[:1] if index and indices.uses(rest[first - 1], index) else ends[-1:]
    closed = rest[0].kind is Kind.BRACKET and ends[0] == 1
    apart = (end for end in ends[:-1] if closed or rest[end] == TIMES or forms.is_density(rest[end]))
    likeliest = next(apart, ends[-1])
    return [likeliest, *(end for end in ends[::-1] if end != likeliest)]


def _argument_ends(t: Translator, factor: Node, rest: Sequence[Node]) -> list[int]:
    if rest[0].kind is Kind.PREFIX:
        return [1 + _reach(t, rest[0], rest[1:])]
    first = rest[0].parts[0] if rest[0].kind is Kind.POWER else rest[0]
    if factor != OVER and (first.kind is Kind.BRACKET and first.text[0] != "|") and first is rest[0]:
        return [1]
    last = next((k for k, part in enumerate(rest) if part in (TIMES, OVER) or part.kind is Kind.PREFIX), len(rest))
    ends = list(range(last, 0, -1))
    simple = all(part.kind in (Kind.NUMBER, Kind.NAME, Kind.FUNCTION) or forms.is_square(part) for part in rest[:last])
    together = first.kind is not Kind.BRACKET if factor != OVER else simple or last == 2
    return ends if together else ends[::-1]
