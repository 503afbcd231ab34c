"""The density of some variables given the evidence, and the name of its law."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import sympy as sp
from sympy import Expr, S

from bayes_sym.derive.arrays.joint_laws import joint_family
from bayes_sym.derive.elimination import Elimination, Stage, closed, unevaluated
from bayes_sym.derive.integrand import Diverges, Variable
from bayes_sym.derive.marginals import Marginal
from bayes_sym.derive.nodes import symbol_of
from bayes_sym.derive.posterior import Posterior
from bayes_sym.derive.ranges import range_of
from bayes_sym.derive.recognition import best_spelling, match_family
from bayes_sym.derive.rules import family_of
from bayes_sym.derive.scope import Declined, Scope
from bayes_sym.derive.statistics import canonical
from bayes_sym.derive.substitution import transformed
from bayes_sym.derive.terms import Term, term_of
from bayes_sym.derive.tidy import merged, tidied, total
from bayes_sym.errors import DoesNotExist
from bayes_sym.expressions.arrays import Each, fresh_index
from bayes_sym.expressions.conditions import Conditions, Indicator, indicator
from bayes_sym.expressions.exact import substitute
from bayes_sym.expressions.queries import Density
from bayes_sym.expressions.supports import INTEGERS, REALS, Integers, Range
from bayes_sym.families.bernoulli import Bernoulli
from bayes_sym.families.categorical import Categorical
from bayes_sym.families.composite import Component, Mixture
from bayes_sym.families.law import Family, Law
from bayes_sym.results import Relation


@dataclass(frozen=True)
class Distribution:
    targets: tuple[Expr, ...]
    """In the order of the law's variables."""
    formula: Expr
    support: Conditions
    law: Law | None = None
    span: Range | None = None
    """Of a single number, its range."""


def _lawful(law: Law, targets: Sequence[Expr], scope: Scope) -> Distribution:
    support = law.contains(*targets)
    formula = closed(law.density(*targets), scope, scope.facts.also(law.requirements()))
    span = law.support()
    if isinstance(span, Range) and (found := range_of(support, targets[0], span, scope.facts)):
        support = found[0].contains(targets[0]) if span.lo.has(sp.Max) or span.hi.has(sp.Min) else support
        span = found[0]
    return Distribution(tuple(targets), formula, support, law, span if isinstance(span, Range) else None)


def _mixture(components: Sequence[Component]) -> Law:
    return components[0].law if len(components) == 1 and not components[0].limits else Mixture(*components)


def _already_known(posterior: Posterior, targets: Sequence[Expr], scope: Scope) -> Law | None:
    """The law, where in every branch the targets have one of their own that depends on no latent variable."""
    components = []
    for branch in posterior.blend.branches:
        nodes = posterior.nodes_for(branch, targets)
        if (
            len(targets) > 1
            and len(posterior.blend.branches) == 1
            and [v for n in nodes[::-1] for v in n.values] == list(targets)
            and len(nodes) > 1
        ):
            return joint_family(nodes[::-1], scope.facts)
        if len(nodes) != 1 or nodes[0].law is None or nodes[0].values != tuple(targets):
            return None
        if (
            nodes[0] in posterior.later
            and isinstance(nodes[0].law, Family)
            and isinstance(nodes[0].law.support(), Range)
            and "dim" not in nodes[0].law.arguments
        ):
            return None
        weight = branch.term.formula * indicator(branch.term.bounds) / posterior.blend.normaliser
        components.append(Component(weight, nodes[0].law, *branch.term.limits))
    laws = {component.law for component in components}
    indices = [limit[0] for component in components for limit in component.limits]
    return components[0].law if len(laws) == 1 and not components[0].law.has(*indices) else _mixture(components)


def distribution(query: Density, targets: Sequence[Expr], posterior: Posterior, scope: Scope) -> Distribution:
    """p(targets | evidence), with its steps."""
    plain = [substitute(scope.network.expand(target), posterior.evidence.values) for target in targets]
    if plain == list(targets) and (law := _already_known(posterior, targets, scope)):
        if not (
            scope.steps
            and (scope.steps[-1].left == query or any(step.left == query and step.right == law for step in scope.steps))
        ):
            scope.step(query, Relation.DISTRIBUTED, law, "read off the posterior" if scope.steps else "by the model")
        return _lawful(law, targets, scope)
    marginal = Marginal(posterior, S.One, plain, [t for t, p in zip(targets, plain, strict=True) if t == p], scope)
    for target, function in zip(targets, plain, strict=True):
        if target != function:
            _change_variable(marginal, target, function, scope)
    try:
        stage = marginal.integrate()
    except Diverges as error:
        raise DoesNotExist(f"This density is improper: its integral over {error.args[0]} is infinite.") from None
    free = sorted(marginal.free, key=lambda v: targets.index(v.value if v.value in targets else symbol_of(v.value)))
    scale = term_of(1 / marginal.normaliser, scope.facts)
    terms = [unevaluated(term, stage.left, scope.facts) * scale for term in stage.terms]
    found = _as_formula(terms, targets, free, scope)
    opening = "the law of total probability" if marginal.variables else "the product rule"
    if marginal.variables or not any(step.left == query for step in scope.steps):
        unusual = [
            b
            for b in found.support
            if not scope.facts.also(
                c
                for v in free
                for c in v.support.contains(v.value)
                if not c.has(*(w.value for w in marginal.variables))
            ).holds(b)
            and b not in scope.network.conditions_on(scope.network.names)
        ]
        scope.chain(query, marginal.rows(stage, opening, found.formula * indicator(unusual)))
    if len(free) == len(targets) and not stage.left and (named := _recognised(terms, free, found, scope)):
        law, order = named
        reason = (
            f"this is the density of the {family_of(law).name} family"
            if not isinstance(law, Mixture)
            else "each term is a known density"
        )
        scope.step(Density(order, query.given), Relation.DISTRIBUTED, law, reason)
        return _lawful(law, order, scope)
    return found


def _change_variable(marginal: Marginal, target: Expr, function: Expr, scope: Scope) -> None:
    """Put a defined quantity in place of one of the variables that it is made of."""
    present = [variable for variable in marginal.variables if function.has(variable.value)]
    discrete = all(variable.support.discrete for variable in present)
    for variable in (v for v in present if v.support.discrete == discrete and isinstance(v.support, Range)):
        moved = [transformed(term, variable, function, target, scope.facts) for term in marginal.terms]
        if None not in moved:
            marginal.terms, marginal.named = [term for parts in moved for term in parts or ()], []
            marginal.variables.remove(variable)
            marginal.free.append(Variable(target, INTEGERS if discrete else REALS))
            return
    raise Declined(f"{target} cannot be solved for one of the variables that it is made of")


def _as_formula(terms: Sequence[Term], targets: Sequence[Expr], free: Sequence[Variable], scope: Scope) -> Distribution:
    facts, indices = scope.facts, [limit[0] for term in terms for limit in term.limits]
    bounds = dict.fromkeys(bound for term in terms for bound in term.bounds if not bound.has(*indices))
    shared = [bound for bound in bounds if all(facts.also(term.bounds).holds(bound) for term in terms)]
    support = tuple(bound for k, bound in enumerate(shared) if not facts.also(shared[k + 1 :]).holds(bound))
    known = facts.also(support)
    formula = total(
        (replace(term, bounds=tuple(b for b in term.bounds if not known.holds(b))) for term in terms), known
    )
    found = (
        range_of(support, free[0].value, free[0].support, facts)
        if len(targets) == len(free) == 1 and isinstance(free[0].support, Range)
        else None
    )
    return Distribution(tuple(targets), formula, support, None, found and found[0])


def _recognised(
    terms: Sequence[Term], free: Sequence[Variable], found: Distribution, scope: Scope
) -> tuple[Law, Sequence[Expr]] | None:
    terms, values = merged(terms, scope.facts.also(found.support)), [variable.value for variable in free]
    if len(free) > 1:
        return _joint_law(terms, free, scope)
    (v,), span = values, found.span
    if span == Integers(0, 1):
        return Bernoulli(tidied(substitute(found.formula, {v: S.One}), scope.facts)), values
    try:
        stage = Elimination(laws=True).run(terms, free, scope)
    except (Diverges, DoesNotExist):
        return None
    if not stage.left and (law := _from_branches(stage)):
        scope.adopt(stage.scope)
        return law, values
    if (
        isinstance(span, Integers)
        and span.lo == 1
        and not span.hi.is_infinite
        and family_of(free[0].prior or Mixture()).name == "Categorical"
    ):
        j = fresh_index(found.formula)
        return Categorical(Each(substitute(found.formula, {v: j}), (j, 1, span.hi)), span.hi), values
    return None


def _from_branches(stage: Stage) -> Law | None:
    groups: dict[tuple[Law, tuple], list[Term]] = {}
    for branch in stage.branches:
        assert branch.nodes[0].law is not None
        groups.setdefault((branch.nodes[0].law, branch.term.limits), []).append(replace(branch.term, limits=()))
    components = []
    for (law, limits), terms in groups.items():
        facts = stage.scope.facts.also(Term(limits=limits).region)
        components.append(Component(total(terms, facts), law, *limits))
        if len(groups) > 1 and (components[-1].weight.has(Indicator) or not facts.nonnegative(components[-1].weight)):
            return None
    return _mixture(components) if components else None


def _joint_law(terms: Sequence[Term], free: Sequence[Variable], scope: Scope) -> tuple[Law, Sequence[Expr]] | None:
    if (
        len(terms) != 1
        or terms[0].limits
        or len(free) > 2
        or not all(isinstance(v.support, Range) and not v.support.discrete for v in free)
    ):
        return None
    for order in permutations(free):
        values = [variable.value for variable in order]
        spans = [range_of(terms[0].bounds, variable.value, variable.support, scope.facts) for variable in order]
        ranges = [span[0] for span in spans if span and not (span[0].lo.has(*values) or span[0].hi.has(*values))]
        facts = scope.facts.also(terms[0].bounds)
        if len(ranges) == 2 and (found := match_family(canonical(terms[0], values, False, facts), ranges, facts)):
            scope.assume(found.needs)
            return best_spelling(found.law, None, facts), values
    return None
