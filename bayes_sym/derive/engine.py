"""From a query to its closed form."""

from __future__ import annotations

from dataclasses import replace
from functools import singledispatch

import sympy as sp
from sympy import Basic, Eq, Expr, S, Symbol

from bayes_sym.derive import estimates
from bayes_sym.derive.arrays.entries import with_known_totals
from bayes_sym.derive.arrays.matching import neat
from bayes_sym.derive.arrays.matrices import plain
from bayes_sym.derive.densities import Distribution, distribution
from bayes_sym.derive.elimination import Branch, closed
from bayes_sym.derive.evidence import Evidence, assume_thresholds_inside
from bayes_sym.derive.integrand import Variable
from bayes_sym.derive.marginals import expectation
from bayes_sym.derive.naming import with_names
from bayes_sym.derive.nodes import Node, law_node, symbol_of
from bayes_sym.derive.posterior import Posterior, condition_on
from bayes_sym.derive.ranges import truth
from bayes_sym.derive.scope import Declined, Scope
from bayes_sym.derive.terms import ONE, logarithm
from bayes_sym.derive.tidy import tidied
from bayes_sym.derive.weights import Blend
from bayes_sym.errors import DoesNotExist, InputError
from bayes_sym.expressions import queries
from bayes_sym.expressions.arrays import Element, bound_in
from bayes_sym.expressions.conditions import Conditions, Indicator, below, conjuncts, indicator
from bayes_sym.expressions.exact import substitute
from bayes_sym.expressions.facts import Facts
from bayes_sym.expressions.queries import Density, Expectation, Query
from bayes_sym.expressions.supports import NATURALS, UNIT, Circle, Integers, Range
from bayes_sym.families.composite import normalised_density
from bayes_sym.families.law import Divergence, Pdf
from bayes_sym.model.domains import infer_conditions
from bayes_sym.model.network import Network
from bayes_sym.model.shapes import shape_of
from bayes_sym.results import Claim, Definition, Derivation, Relation, expand_definitions


def derive(network: Network, query: Expr, known: Conditions = ()) -> Derivation:
    """Raises DoesNotExist where the quantity provably has no value, and Declined where it cannot be written down."""
    targets = set(map(symbol_of, query.targets)) if isinstance(query, Density) else set()
    standing = conjuncts(
        (*network.conditions_on(network.free(query) - targets), *_index_ranges(query, network), *known)
    )
    scope = Scope(network, (*network.conditions, *standing), query.atoms(Symbol))
    if isinstance(query, Density) and not any(isinstance(target, Eq) for target in query.subject):
        found = _distribution(query, scope)
        claim = Claim(Density(found.targets, query.given), found.formula, found.law, found.support)
    else:
        claim = Claim(query, _resolved(query, scope))
    return _presented(claim, standing, scope)


def _index_ranges(query: Expr, network: Network) -> Conditions:
    """θ[j] exists for j from 1 to n."""
    entries = (entry for entry in sp.ordered(query.atoms(Element)) if entry.array in network.shapes)
    pairs = (pair for entry in entries for pair in zip(entry.indices, network.shapes[entry.array], strict=False))
    free = network.free(query) - network.variables
    return conjuncts(
        c for index, size in pairs if index.free_symbols <= free for c in Integers(1, size).contains(index)
    )


def _presented(claim: Claim, standing: Conditions, scope: Scope) -> Derivation:
    """Write the statistics by their names, and keep only the definitions and conditions that say something."""

    def show(part: Basic) -> Basic:
        return (
            substitute(part, scope.shown).replace(is_turned, lambda square: (-square.base) ** 2)
            if scope.shown
            else part
        )

    def is_turned(node: Basic) -> bool:
        """(μ₀ − x̄)², which books write with the data first."""
        if not (node.is_Pow and node.exp == 2 and node.base.is_Add and len(node.base.args) == 2):
            return False
        return any(-term in means for term in node.base.args) and not node.has(*scope.network.variables)

    means = {name for name, _ in scope.definitions if str(name).endswith("_bar")}

    steps = tuple(replace(step, left=show(step.left), right=show(step.right)) for step in scope.steps)
    conditions = [
        *standing,
        *(show(with_names(c, scope.definitions)) for c in scope.assumed),
    ]
    for condition in conditions[::-1]:
        others = [other for other in conditions if other != condition and other.free_symbols & condition.free_symbols]
        if scope.assumed and Facts(others).holds(condition):
            conditions.remove(condition)
    claim = replace(
        claim,
        expression=show(claim.expression),
        law=claim.law and show(claim.law),
        support=tuple(map(show, claim.support)),
    )
    parts = (
        claim.expression,
        *claim.support,
        *conditions,
        *(side for step in steps for side in (step.left, step.right)),
    )
    used = set().union(*(part.atoms(Symbol) for part in (*parts, claim.law or S.One)))
    definitions = []
    for name, value in reversed(scope.definitions):
        if symbol_of(name) in used:
            # The definition of S itself keeps its sum.
            definitions.append(
                Definition(name, value if any(form.has(name) for form in scope.shown.values()) else show(value))
            )
            used |= definitions[-1].value.atoms(Symbol)
    return Derivation(
        scope.network, replace(claim, conditions=tuple(conditions), definitions=tuple(definitions[::-1])), steps
    )


def _posterior(query: Query, subjects: list[Basic], scope: Scope) -> Posterior:
    evidence = Evidence.read(query.given, scope.network)
    subjects = [scope.network.expand(subject) for subject in subjects]
    assume_thresholds_inside(
        [*evidence.events, *(node.args[0] for s in subjects for node in s.atoms(Indicator))], scope
    )
    return condition_on(evidence, subjects, scope)


def _distribution(query: Query, scope: Scope) -> Distribution:
    targets = Density(*query.args).targets if isinstance(query.subject, sp.Tuple) else [query.subject]
    return distribution(Density(targets, query.given), targets, _posterior(query, targets, scope), scope)


def _resolved(expression: Basic, scope: Scope) -> Basic:
    """The expression with every query in it answered."""
    if isinstance(expression, Query | Divergence | Pdf):
        return answer(expression, scope)
    if not expression.has(Query, Divergence, Pdf):
        return expression
    if bound_in(expression):
        raise Declined("a query stands inside a sum or integral")
    parts = expression.func(*(_resolved(part, scope) for part in expression.args))
    if not isinstance(parts, Expr):
        return parts
    divisors = [power for power in parts.atoms(sp.Pow) if isinstance(power.base, Indicator) and power.exp.is_negative]
    scope.assume(power.base.args[0] for power in divisors)
    parts = parts.xreplace({power.base: S.One for power in divisors})
    result = tidied(parts, scope.facts)
    scope.chain(expression, [(parts, "put in the results above"), (result, "simplify")])
    return result


def _inner(subject: Basic, scope: Scope) -> Basic:
    """A subject whose own queries are answered, as in E[Var[θ | x]]. Their variables are free no longer."""
    if not subject.has(Query):
        return subject
    network, inner = scope.network, scope.fork()
    inner.assumed, inner.steps = (), ()
    inner.know(network.conditions_on(network.free(subject)))
    value = substitute(_resolved(subject, inner), inner.shown)
    made = inner.definitions[len(scope.definitions) :]
    needs = [expand_definitions(need, made) for need in inner.assumed]
    if any(need.has(*network.variables) for need in needs):
        raise Declined("the inner quantity has a formula only for some values of what it is given")
    scope.assume(needs)
    return expand_definitions(value, made)


@singledispatch
def answer(query: Expr, scope: Scope) -> Expr:
    raise NotImplementedError


@answer.register
def _(query: Pdf, scope: Scope) -> Expr:
    scope.assume(infer_conditions(query.law.requirements()))
    return closed(normalised_density(query.law, *query.values), scope, scope.facts)


@answer.register
def _(query: Density, scope: Scope) -> Expr:
    found = _distribution(query, scope)
    values = {target.lhs: target.rhs for target in query.subject if isinstance(target, Eq)}
    unknown = [bound for bound in found.support if not scope.facts.holds(substitute(bound, values))]
    result = substitute(found.formula * indicator(unknown), values)
    if any(value.has(*values) for _, value in scope.definitions):
        result = substitute(expand_definitions(found.formula * indicator(unknown), scope.definitions), values)
    result = tidied(result, scope.facts) if values else result
    if values:
        scope.step(query, Relation.EQUAL, result, "put in the value")
    return result


def _of_array(query: Query, summary: str, scope: Scope) -> Expr | None:
    """The mean, covariance or mode of a whole vector or matrix is that of its family."""
    if not shape_of(scope.network.expand(query.subject), scope.network.shapes):
        return None
    law = _distribution(query, scope).law if query.subject in scope.network.variables else None
    found = law and getattr(law, summary)()
    if not found:
        raise Declined(f"{query.subject} is an array whose {summary} has no known form; ask for one entry")
    scope.assume(with_known_totals(condition, scope.facts) for condition in found[1])
    result = neat(with_known_totals(found[0], scope.facts), scope.facts)
    scope.step(query, Relation.EQUAL, result, f"the {summary} of the {law.name} family")
    return result


def _assume_defined(function: Expr, scope: Scope) -> None:
    """xᵏ needs x ≥ 0, or else a whole k."""
    for power in sp.ordered(function.atoms(sp.Pow)):
        if not (power.exp.is_Integer or power.base.is_number):
            try:
                scope.assume(infer_conditions([below(0, power.base, strict=False)], scope.network.draws))
            except InputError:
                scope.assume(
                    NATURALS.contains(power.exp)
                    if power.exp.is_Symbol and power.exp not in scope.network.variables
                    else ()
                )


def _mean(query: Query, function: Basic, scope: Scope, opening: str = "by definition") -> Expr:
    function = scope.network.expand(_inner(function, scope))
    _assume_defined(function, scope)
    return expectation(query, function, _posterior(query, [function], scope), scope, opening)


@answer.register
def _(query: Expectation, scope: Scope) -> Expr:
    return _of_array(query, "mean", scope) or _mean(query, query.subject, scope)


@answer.register
def _(query: queries.Probability, scope: Scope) -> Expr:
    return _mean(query, Indicator(query.subject), scope)


@answer.register
def _(query: queries.MGF, scope: Scope) -> Expr:
    return _mean(query, sp.exp(query.args[0] * query.subject), scope)


def _covariance(query: Query, first: Expr, second: Expr, scope: Scope) -> Expr:
    """Cov(f, g) = E fg − E f E g."""
    functions = {part: scope.network.expand(_inner(part, scope)) for part in dict.fromkeys((first, second))}
    posterior = _posterior(query, list(functions.values()), scope)
    functions[first * second] = functions[first] * functions[second]
    means = {part: Expectation(part, query.given) for part in functions}
    values = {means[part]: expectation(means[part], function, posterior, scope) for part, function in functions.items()}
    identity = means[first * second] - means[first] * means[second]
    result = tidied(identity.xreplace(values), scope.facts)
    scope.chain(
        query,
        [(identity, "expand the product"), (identity.xreplace(values), "put in the moments"), (result, "simplify")],
    )
    return result


@answer.register
def _(query: queries.Variance, scope: Scope) -> Expr:
    return _of_array(query, "covariance", scope) or _covariance(query, query.subject, query.subject, scope)


@answer.register
def _(query: queries.Covariance, scope: Scope) -> Expr:
    first, second = query.subject
    vector = isinstance(first, Element) and isinstance(second, Element) and first.array == second.array and first.array
    if (
        vector
        and len(scope.network.shapes[vector]) == 1
        and vector in scope.network.variables
        and not scope.network.draw_of[vector].plates
    ):
        whole = answer(queries.Variance(vector, query.given), scope)
        result = tidied(plain(Element(whole, *first.indices, *second.indices), scope.facts), scope.facts)
        scope.step(query, Relation.EQUAL, result, "an entry of the covariance matrix")
        return result
    return _covariance(query, first, second, scope)


def _alone(node: Node, scope: Scope) -> Posterior:
    """A posterior that is just this one distribution."""
    return Posterior(Evidence(()), Blend((Branch(ONE, (node,)),)), (), scope.facts.also(node.bounds))


@answer.register
def _(query: queries.Entropy, scope: Scope) -> Expr:
    found = _distribution(query, scope)
    kinds = found.law.supports if found.law else [found.span] if found.span else ()
    if not kinds:
        raise Declined("the joint distribution has no named family")
    variables = tuple(Variable(target, kind, found.law) for target, kind in zip(found.targets, kinds, strict=True))
    posterior = _alone(Node(variables, found.formula, found.support, found.law), scope)
    surprise = -logarithm(plain(found.formula, posterior.inside), posterior.inside)
    return expectation(query, surprise, posterior, scope, "the mean of minus the log density", found.targets)


@answer.register
def _(query: Divergence, scope: Scope) -> Expr:
    first, second = query.args
    scope.assume(infer_conditions((*first.requirements(), *second.requirements())))
    values = [scope.name("xyz") for _ in first.supports]
    node = law_node(
        first, [Variable(value, support, first) for value, support in zip(values, first.supports, strict=True)]
    )
    for value, support in zip(values, first.supports, strict=True):
        scope.facts = scope.facts.with_array(value, support.shape, value) if support.shape else scope.facts
    posterior = _alone(node, scope)
    for inner, outer in zip(first.supports, second.supports, strict=True):
        if type(inner) is not type(outer):
            raise DoesNotExist("The divergence does not exist: the two laws are on different kinds of space.")
        if isinstance(inner, Range) and not isinstance(inner, Circle):
            within = [below(a, b, strict=False) for a, b in ((outer.lo, inner.lo), (inner.hi, outer.hi)) if a != b]
            if any(truth(c, scope.facts) is False or c.has(S.Infinity, S.NegativeInfinity) for c in within):
                raise DoesNotExist("The divergence is infinite: the first law has mass where the second has none.")
            scope.assume(within)
    logs = (
        logarithm(plain(closed(law.density(*values), scope, scope.facts), scope.facts), posterior.inside)
        for law in query.args
    )
    return expectation(query, next(logs) - next(logs), posterior, scope, "the mean of the log ratio", values)


@answer.register
def _(query: queries.Mode, scope: Scope) -> Expr:
    return _of_array(query, "mode", scope) or estimates.mode(query, _distribution(query, scope), scope)


@answer.register
def _(query: queries.Quantile, scope: Scope) -> Expr:
    return estimates.quantile(query, _distribution(query, scope), scope)


@answer.register
def _(query: queries.HPD, scope: Scope) -> Expr:
    scope.assume(UNIT.contains(query.args[0]))
    return estimates.numerically(query, _distribution(query, scope), scope)
