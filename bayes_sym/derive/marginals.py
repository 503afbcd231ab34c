"""Questions to a posterior: integrate a function against it, over all variables or all but some."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy import Add, Expr, Mul, S

from bayes_sym.derive.arrays.matrices import plain
from bayes_sym.derive.elimination import Elimination, Stage, sum_of, unevaluated
from bayes_sym.derive.integrand import Diverges, Variable
from bayes_sym.derive.joint import Joint
from bayes_sym.derive.nodes import symbol_of
from bayes_sym.derive.posterior import MOST_TERMS_SHOWN, Posterior
from bayes_sym.derive.scope import Declined, Scope
from bayes_sym.derive.terms import Term, monomials, term_of, terms_of, whole
from bayes_sym.derive.tidy import tidied
from bayes_sym.errors import DoesNotExist
from bayes_sym.expressions.arrays import Element
from bayes_sym.expressions.conditions import for_all
from bayes_sym.expressions.exact import substitute
from bayes_sym.expressions.supports import Range
from bayes_sym.results import expand_definitions


class Marginal:
    """Σ over the branches of weight × function × the densities needed, as terms, and the variables to integrate."""

    def __init__(
        self, posterior: Posterior, function: Expr, mentioned: Sequence[Expr], kept: Sequence[Expr], scope: Scope
    ) -> None:
        self.scope, self.normaliser = scope, posterior.blend.normaliser
        self.terms: list[Term] = []
        self.named: list[Term] = []
        inside = scope.facts.also(posterior.inside.conditions)
        function = plain(function, inside)
        parts = terms_of(function, inside) if not function.has(sp.Sum) else [term_of(function, inside)]
        for branch in posterior.blend.branches:
            self.nodes = posterior.nodes_for(branch, mentioned)
            variables = [
                v
                for node in reversed(self.nodes)
                if not node.plates
                for v in node.variables
                if not posterior.evidence.covers(v.value)
            ]
            self.free = [
                variable for variable in variables if variable.value in kept or symbol_of(variable.value) in kept
            ]
            self.variables = [variable for variable in variables if variable not in self.free]
            plated = [node for node in reversed(self.nodes) if node.plates and not set(node.wholes) & set(kept)]
            if function.has(*(value for node in plated for value in node.wholes)):
                raise Declined("the quantity links several entries of a plate")
            joint = Joint(scope, variables, plated).terms(self.nodes, inside.also(branch.term.region))
            self.terms += [branch.term * term * part for term in joint for part in parts]
            named = Term(
                powers={factor: S.One for factor in (function, *(node.shown for node in self.nodes)) if factor != 1}
            )
            bounds = [
                bound
                for node in self.nodes
                if not node.plates
                for bound in node.bounds
                if node.law is None or set(node.values) - set(kept)
            ]
            self.named += [] if plated else [(branch.term * named).within(bounds)]
        self.sample = next((node.plates[0].size for node in reversed(self.nodes) if node.plates), None)

    def integrate(self) -> Stage:
        stage = Elimination(self.free, sample=self.sample).run(self.terms, self.variables, self.scope)
        self.scope.adopt(stage.scope)
        return stage

    def _under_signs(self, terms: Sequence[Term], variables: Sequence[Variable], inside: Sequence[sp.Basic]) -> Expr:
        facts = self.scope.facts
        known = facts.also(inside)
        parts = (unevaluated(term, variables, facts) for term in terms)
        shown = (replace(part, bounds=tuple(b for b in part.bounds if not known.holds(b))) for part in parts)
        return Add(*map(whole, shown)) / self.normaliser

    def rows(self, stage: Stage, opening: str, result: Expr) -> list[tuple[Expr, str]]:
        """The steps from the query to the result."""
        inside = [
            c
            for variable in self.free
            for c in variable.support.contains(variable.value)
            if not c.has(*(v.value for v in self.variables))
        ]
        rows = []
        if (
            self.named
            and len(self.named) <= MOST_TERMS_SHOWN
            and all(isinstance(v.support, Range) for v in self.variables)
        ):
            rows.append((self._under_signs(self.named, self.variables, inside), opening))
        for earlier in stage.history[:-1]:
            if len(earlier.branches) <= MOST_TERMS_SHOWN and all(isinstance(v.support, Range) for v in earlier.left):
                order = [
                    next(v for v in step.before.left if v not in step.left)
                    for step in stage.history[len(earlier.history) :]
                    if step.before
                ]
                left = [v for v in dict.fromkeys((*order, *earlier.left)) if v in earlier.left]
                rows.append(
                    (
                        self._under_signs(earlier.terms, left, inside),
                        earlier.reason or "write out the densities, and collect the powers",
                    )
                )
        return [*rows, (result, stage.reason or "write out the densities")]


def _linear_in_sums(function: Expr, random: Sequence[Expr], scope: Scope) -> list[Term]:
    """The function as terms whose limits are its sums over random entries: (Σxᵢ)² = ΣᵢΣₖ xᵢxₖ."""
    sums = [node for node in sp.ordered(function.atoms(sp.Sum)) if node.has(*random)]
    masks = {node: sp.Dummy() for node in sums}
    terms = []
    for monomial, coefficient in monomials(function.xreplace(masks), list(masks.values()), scope.facts).items():
        powers = monomial.as_powers_dict()
        chosen = (
            [node for node, mask in masks.items() for _ in range(powers[mask] if powers[mask].is_Integer else 0)]
            if monomial != 1
            else []
        )
        if (
            Mul(*(masks[node] for node in chosen)) != monomial
            or len(limits := [x for node in chosen for x in node.limits]) > 2
        ):
            raise Declined("the quantity links several entries of a plate")
        if len(limits) == 2 and limits[0][1:] == limits[1][1:]:
            k = scope.name("klh")
            bodies = [chosen[0].function, chosen[1].function.xreplace({limits[1][0]: k})] if len(chosen) == 2 else None
            if bodies is None:
                raise Declined("the quantity is a double sum over a plate")
            terms.append(
                Term(powers={coefficient * Mul(*bodies): S.One}, limits=(limits[0], sp.Tuple(k, *limits[0][1:])))
            )
        else:
            terms.append(
                Term(powers={coefficient * Mul(*(node.function for node in chosen)): S.One}, limits=tuple(limits))
            )
    return terms


def expectation(
    query: Expr,
    function: Expr,
    posterior: Posterior,
    scope: Scope,
    opening: str = "by definition",
    over: Sequence[Expr] = (),
) -> Expr:
    """E[function | evidence], with its steps. ``over`` are variables to integrate even if the function lacks them."""
    function = substitute(function, posterior.evidence.values)
    random = posterior.random
    if any(node.has(*random) for node in function.atoms(sp.Sum)):
        return _of_sums(query, function, posterior, scope)
    entries = [entry for entry in sp.ordered(function.atoms(Element)) if entry.array in random]
    scope.assume(
        sp.Ne(a.indices[0], b.indices[0])
        for a in entries
        for b in entries
        if a.array == b.array and len(a.indices) == 1 and sp.default_sort_key(a) < sp.default_sort_key(b)
    )
    marginal = Marginal(posterior, function, [function, *over], (), scope)
    try:
        stage = marginal.integrate()
    except Diverges as error:
        raise DoesNotExist(f"This expectation does not exist: its integral over {error.args[0]} is infinite.") from None
    result = sum_of(stage) / marginal.normaliser
    scope.chain(query, marginal.rows(stage, opening, result))
    return result


def _of_sums(query: Expr, function: Expr, posterior: Posterior, scope: Scope) -> Expr:
    def of_entries(body: Expr, limits: Sequence[sp.Tuple]) -> Expr:
        inner = scope.fork()
        inner.assumed = ()
        inner.know(Term(limits=tuple(limits)).region)
        value = expectation(query, body, posterior, inner)
        indices = [limit[0] for limit in limits]
        scope.assume(
            for_all(need, limits)
            for need in inner.assumed
            if not (isinstance(need, sp.Ne) and set(need.args) <= set(indices))
        )
        if any(
            isinstance(need, sp.Ne) and need.has(*indices) and not set(need.args) <= set(indices)
            for need in inner.assumed
        ):
            raise Declined("the quantity links a sum over a plate with one of its entries")
        return expand_definitions(value, inner.definitions[len(scope.definitions) :])

    parts = []
    for term in _linear_in_sums(function, posterior.random, scope):
        body, limits = term.formula, term.limits
        apart = of_entries(body, limits)
        parts.append(whole(term, apart))
        if len(limits) == 2 and limits[0][1:] == limits[1][1:]:
            # Where the two indices meet, the entries are one and the same.
            meet = {limits[1][0]: limits[0][0]}
            parts.append(
                whole(Term(limits=limits[:1]), of_entries(body.xreplace(meet), limits[:1]) - apart.xreplace(meet))
            )
    result = tidied(Add(*parts), scope.facts)
    scope.chain(query, [(result, "expectation is linear: take the sum entry by entry")])
    return result
