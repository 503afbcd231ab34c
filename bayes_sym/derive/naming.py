"""Names for updated parameters: where the prior has κτ and the posterior (κ + n)τ, κₙ = κ + n."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from sympy import Basic, Expr, Max, Min, Symbol

from bayes_sym.derive.algebra import generators, simplest, size
from bayes_sym.derive.integrand import Piece
from bayes_sym.derive.inversion import invert
from bayes_sym.derive.scope import Scope
from bayes_sym.derive.terms import Term, power_term, product
from bayes_sym.expressions.arrays import Dot, Element, Inverted, bound_in
from bayes_sym.families.composite import Shifted, Truncated
from bayes_sym.families.law import Family, Law
from bayes_sym.model.shapes import shape_of
from bayes_sym.results import Definition

LONGEST_UNNAMED = 16


def abbreviated(expression: Basic, name: Expr, value: Expr) -> Basic:
    """The expression with the name in place of its value, also inside a longer sum or a multiple."""
    if expression == value:
        return name
    if value.is_Pow and value.exp.is_Number:
        name, value = name ** (1 / value.exp), value.base
    if isinstance(value, Inverted):
        name, value = Inverted(name), value.args[0]
    if expression == value:
        return name
    if not expression.args or bound_in(expression) or not value.free_symbols <= expression.free_symbols:
        return expression
    if isinstance(expression, Dot) and isinstance(value, Dot) and expression.args[-len(value.args) :] == value.args:
        return Dot(*expression.args[: -len(value.args)], name)
    if expression.is_Add and value.is_Add:
        scale, first = next(term for term in value.args if not term.is_Number).as_coeff_Mul()
        multiple = expression.as_coefficients_dict().get(first, 0) / scale
        if multiple and size(shorter := expression - multiple * value + multiple * name) < size(expression):
            expression = shorter
    return (
        expression.func(*(abbreviated(part, name, value) for part in expression.args))
        if expression.args
        else expression
    )


def with_names(expression: Basic, definitions: Sequence[Definition]) -> Basic:
    return reduce(lambda part, definition: abbreviated(part, *definition), definitions, expression)


def abbreviated_term(term: Term, definitions: Sequence[Definition], scope: Scope) -> Term:
    short = partial(with_names, definitions=definitions)
    start = replace(term, powers={}, exponent=short(term.exponent), bounds=tuple(map(short, term.bounds)))
    return product((power_term(short(base), short(power), scope.facts) for base, power in term.powers.items()), start)


def _parameters(law: Law, prior: Law | None) -> Iterator[tuple[str, Expr, Expr | None]]:
    """Each parameter with the prior's, last first, since a mean is written with its precision."""
    while isinstance(law, Shifted | Truncated):
        law = law.law
    while isinstance(prior, Shifted | Truncated):
        prior = prior.law
    if isinstance(law, Family):
        before = prior.arguments if isinstance(prior, type(law)) else {}
        pairs = [(name, value, before.get(name)) for name, value in law.arguments.items() if name != "dim"]
        yield from sorted(
            pairs,
            key=lambda pair: (
                any(pair[1].has(other) for _, other, _ in pairs if other != pair[1]) or pair[0] in ("mean", "loc")
            ),
        )


def _stems(old: Symbol, value: Expr, suffix: str) -> list[str]:
    stem, _, subscript = old.name.partition("_")
    if subscript in ("", "0"):
        return [f"{stem}_{suffix}", f"{stem}_prime"]
    return [*(["l"] if isinstance(value, Min) else ["u"] if isinstance(value, Max) else []), f"{old.name}{suffix}"]


def named(piece: Piece, prior: Law | None, active: Sequence[Expr], sample: Expr, always: bool, scope: Scope) -> Piece:
    """The piece with names for its law's parameters, where they are long or will be used again."""
    if piece.law is None or piece.term.limits:
        return piece
    pairs = list(_parameters(piece.law, prior))
    if not (always or piece.law.has(Max, Min)) and sum(size(value) for _, value, _ in pairs) <= LONGEST_UNNAMED:
        return piece
    suffix, start = sample.name if sample.is_Symbol and len(sample.name) == 1 else "n", len(scope.definitions)
    renamed: dict[Expr, Expr] = {}
    for role, whole, before in pairs:
        value = with_names(whole, scope.definitions)
        before = None if before is None else before.xreplace(scope.updated)
        olds = (
            []
            if before is None
            else sorted(before.free_symbols - {*scope.network.variables, *scope.updated.values()}, key=str)
        )
        if (
            len(olds) == 1
            and not before.has(Element)
            and (root := invert(before, value, olds[0], scope.facts)) is not None
        ):
            root = simplest(root, scope.facts)
            arrays = any(shape_of(atom, scope.facts.shapes) for atom in generators(root))
            if not (root.is_Atom or root.has(*active)) and arrays == (olds[0] in scope.facts.shapes):
                scope.updated = {**scope.updated, olds[0]: scope.define(_stems(olds[0], root, suffix), root)}
                value = before.xreplace(scope.updated)
        if size(value) > LONGEST_UNNAMED // 2 and not value.has(*active):
            value = scope.define([f"{role[0]}_{suffix}", f"{role[0]}_prime"], value)
        renamed[whole] = value
    made = scope.definitions[start:]
    law = with_names(piece.law.xreplace(renamed), made)
    scope.know(condition for condition in law.requirements() if not condition.has(*active))
    return replace(piece, law=law, term=abbreviated_term(piece.term, made, scope))
