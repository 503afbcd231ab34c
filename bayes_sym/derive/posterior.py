"""Bayes' theorem: the joint posterior of the latent variables, as a mixture of chains of conditional laws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Add, Basic, Expr, Mul, S

from bayes_sym.derive.algebra import size
from bayes_sym.derive.arrays.matrices import plain
from bayes_sym.derive.elimination import Branch, Elimination, Stage, sum_of, unevaluated
from bayes_sym.derive.evidence import Evidence
from bayes_sym.derive.integrand import Diverges, Variable
from bayes_sym.derive.joint import Joint
from bayes_sym.derive.nodes import Node, needed, node_of, symbol_of
from bayes_sym.derive.rules import SUMS_FIRST, family_of
from bayes_sym.derive.scope import Declined, Scope
from bayes_sym.derive.substitution import transformed
from bayes_sym.derive.terms import Term, product, term_of, whole
from bayes_sym.derive.tidy import kernel_formula
from bayes_sym.derive.weights import LONGEST_WEIGHT, Blend, blend
from bayes_sym.errors import DoesNotExist
from bayes_sym.expressions.conditions import below, for_all, indicator
from bayes_sym.expressions.exact import substitute
from bayes_sym.expressions.facts import Facts
from bayes_sym.expressions.queries import Density
from bayes_sym.expressions.supports import PositiveDefinite, Vectors
from bayes_sym.families.composite import Mixture
from bayes_sym.results import Relation

MOST_TERMS_SHOWN = 6


@dataclass(frozen=True)
class Posterior:
    """All that is needed to answer a question given the evidence."""

    evidence: Evidence
    blend: Blend
    later: tuple[Node, ...]
    """The model's nodes that the evidence says nothing about directly, parents first."""
    inside: Facts

    @property
    def random(self) -> list[Expr]:
        """The symbols that are still to be integrated over."""
        values = (value for node in (*self.blend.branches[0].nodes, *self.later) for value in node.values)
        return [symbol for symbol in dict.fromkeys(map(symbol_of, values)) if not self.evidence.covers(symbol)]

    def nodes_for(self, branch: Branch, expressions: Sequence[Basic]) -> list[Node]:
        done = [value for node in branch.nodes for value in node.wholes]
        later = [node for node in self.later if not set(node.wholes) & set(done)]
        nodes = sorted([*later, *branch.nodes], key=lambda node: node not in branch.nodes)
        return needed(nodes, expressions, self.evidence.observed, self.inside)


def _with_own_priors(node: Node, scope: Scope) -> Node:
    """A joint prior as a chain of conditional ones, which are what the posterior's are compared with."""
    if len(node.variables) == 1 or node.law is None or node.plates:
        return node
    facts = scope.facts.also(node.bounds)
    term = term_of(plain(node.formula, facts), facts).within(node.bounds)
    stage = Elimination(laws=True).run([term], node.variables, scope)
    laws = {found.values[0]: found.law for branch in stage.branches[:1] for found in branch.nodes}
    return replace(node, variables=tuple(replace(v, prior=laws.get(v.value)) for v in node.variables))


def condition_on(evidence: Evidence, subjects: Sequence[Basic], scope: Scope) -> Posterior:
    """The posterior, as far as the subjects need it."""
    network = scope.network
    draws = network.ancestry(symbol for part in (*evidence.mentioned, *subjects) for symbol in part.free_symbols)
    model = [_with_own_priors(node_of(draw, network), scope) for draw in draws]
    everything = needed(model, [*evidence.mentioned, *subjects])
    # A kernel or a mixture with no random parent is a posterior given nothing.
    roots = [
        value
        for draw in draws
        if not draw.plates
        and not draw.inputs & network.variables
        and (isinstance(draw.law, Mixture) or not network.is_normalised(draw))
        for value in draw.values
    ]
    if any(draw.plates and not network.is_normalised(draw) for draw in draws):
        roots += [value for node in everything if node.law is None for value in node.wholes]
    behind = needed(model, [*evidence.mentioned, *roots])
    if not set(behind) <= set(everything):
        raise Declined("single entries of a plate are observed, and the whole plate is asked about")
    taken = {
        symbol_of(value)
        for node in behind
        if node.plates or symbol_of(node.values[0]) in node.values
        for value in node.values
    }
    later = tuple(node.at(evidence.values) for node in model if symbol_of(node.values[0]) not in taken)
    inside = scope.facts.also(substitute(bound, evidence.values) for node in everything for bound in node.bounds)
    asked = [*subjects, *(node.density for node in everything if node not in behind)]
    bayes = _Bayes(evidence, behind, asked, scope, inside)
    try:
        return Posterior(evidence, bayes.solve(), later, inside)
    except Diverges as error:
        what = "posterior" if evidence.mentioned else "prior"
        raise DoesNotExist(f"The {what} is improper: its integral over {error.args[0]} is infinite.") from None


class _Bayes:
    def __init__(
        self, evidence: Evidence, nodes: Sequence[Node], asked: Sequence[Basic], scope: Scope, inside: Facts
    ) -> None:
        self.evidence, self.scope, self.inside = evidence, scope, inside
        self.events = [substitute(event, evidence.values) for event in evidence.events]
        hidden = [replace(n, variables=tuple(v for v in n.variables if not evidence.covers(v.value))) for n in nodes]
        hidden = [node.at(evidence.values) for node in hidden if node.variables]
        self.nodes = [self._observed(node, hidden) for node in nodes]
        self.wanted = [value for node in hidden for value in node.wholes if any(part.has(value) for part in asked)]
        linked = self._linked([value for node in hidden for value in node.wholes])
        self.nodes = [node for node in self.nodes if node.has(*linked)]
        self.events = [event for event in self.events if event.has(*linked)]
        self.plated = [node for node in reversed(hidden) if node.plates and node.wholes[0] in linked]
        self.variables = [
            variable
            for node in reversed(hidden)
            if not node.plates
            for variable in node.variables
            if variable.value in linked
        ]
        # A variable that nobody asks about goes first, unless one that is asked about is its child.
        children = [node for node in hidden if set(node.wholes) & set(self.wanted)]
        self.variables.sort(
            key=lambda v: (
                v.value in self.wanted
                or any(
                    node.has(v.value)
                    for node in needed(hidden, [value for child in children for value in child.wholes])
                )
            )
        )
        self.sample = next((node.plates[0].size for node in reversed(self.nodes) if node.plates), None)
        if self.sample is None and any(
            isinstance(variable.support, Vectors | PositiveDefinite) for variable in self.variables
        ):
            self.sample = sp.Symbol("n")

    def _observed(self, node: Node, hidden: Sequence[Node]) -> Node:
        """The node at the observed values. What its support says of them alone is a condition of the result."""
        seen, latent = node.at(self.evidence.values), [value for other in hidden for value in other.wholes]
        own = [for_all(bound, seen.plates) for bound in seen.bounds if not bound.has(*latent)]
        if any(self.scope.facts.holds(bound) is False for bound in own):
            raise self._impossible(node.wholes)
        self.scope.assume(own)
        return replace(seen, bounds=tuple(bound for bound in seen.bounds if bound.has(*latent)))

    def _impossible(self, about: Sequence[Basic] = ()) -> DoesNotExist:
        items = [item for item in self.evidence.given if not about or item.has(*about)]
        shown = ", ".join(f"{item.lhs} = {item.rhs}" if isinstance(item, sp.Eq) else str(item) for item in items)
        return DoesNotExist(
            f"The model gives probability 0 to {shown or 'its own support'}, so nothing can be conditioned on it."
        )

    def _linked(self, latent: Sequence[Expr]) -> list[Expr]:
        """The latent variables that the wanted ones depend on. The others are a factor that cancels."""
        factors = (*self.nodes, *self.events, *(function for function, _ in self.evidence.functions))
        groups = [{value for value in latent if factor.has(value)} for factor in factors]
        linked = set(self.wanted)
        while more := set().union(*(group for group in groups if group & linked)) - linked:
            linked |= more
        return [value for value in latent if value in linked]

    def _term(self, node: Node) -> Term:
        facts = self.scope.facts.also(self.inside.conditions)
        return term_of(plain(node.formula, facts), facts).within(node.bounds)

    def solve(self) -> Blend:
        if not self.variables and not self.plated:
            return Blend()
        joint = Joint(self.scope, self.variables, self.plated)
        terms = joint.terms(self.nodes, self.inside, self.events)
        terms = self._given_functions(terms)
        unwanted = [variable for variable in self.variables if variable.value not in self.wanted]
        unwanted = [
            v for v in unwanted if not any(node.has(v.value) for node in needed(joint.conditionals[::-1], self.wanted))
        ]
        leaves = [variable for variable in unwanted if any(event.has(variable.value) for event in self.events)]
        for nuisance in dict.fromkeys(map(tuple, (leaves, (), unwanted))):
            rest = [variable for variable in self.variables if variable not in nuisance]
            rules = {"rules": SUMS_FIRST} if nuisance == tuple(leaves) else {}
            reduced = Elimination(rest, **rules).run(terms, nuisance, self.scope)
            rest = [variable for variable in self.variables if variable in (*rest, *reduced.left)]
            if not reduced.branches:
                raise self._impossible()
            stage = Elimination(laws=True, sample=self.sample).run(reduced.terms, rest, reduced.scope)
            if not stage.branches:
                raise self._impossible()
            if not stage.left and all(
                stage.scope.facts.also(t.region).nonnegative(t.formula)
                for t in stage.terms[: 0 if len(stage.terms) == 1 else None]
            ):
                return self._factorised(terms, reduced, stage, joint.conditionals)
        return self._as_kernel(
            terms,
            Elimination([v for v in self.variables if v not in unwanted]).run(terms, unwanted, self.scope),
            joint.conditionals,
        )

    def _given_functions(self, terms: list[Term]) -> list[Term]:
        for function, value in self.evidence.functions:
            u, seen = sp.Dummy("u"), substitute(function, self.evidence.values)
            for variable in (
                v for v in self.variables if seen.has(v.value) and v.value not in self.wanted and not v.support.discrete
            ):
                moved = [transformed(term, variable, seen, u, self.scope.facts) for term in terms]
                if None not in moved:
                    terms = [term.at({u: value}, self.scope.facts) for parts in moved for term in parts or ()]
                    self.variables.remove(variable)
                    break
            else:
                raise Declined(f"the observed quantity {function} cannot be solved for a latent variable")
        return terms

    def _possible(self, branches: Sequence[Branch], left: Sequence[Variable] = ()) -> list[Branch]:
        """A bound that every branch has is one that the evidence must meet."""
        indices = [*(limit[0] for branch in branches for limit in branch.term.limits), *(v.value for v in left)]
        shared = [
            b
            for b in branches[0].term.bounds
            if all(b in other.term.bounds for other in branches) and not b.has(*indices)
        ]
        if any(self.scope.facts.holds(bound) is False for bound in shared):
            raise self._impossible()
        self.scope.assume(shared)
        return [
            replace(b, term=replace(b.term, bounds=tuple(x for x in b.term.bounds if x not in shared)))
            for b in branches
        ]

    def _factorised(self, terms: list[Term], reduced: Stage, stage: Stage, plated: Sequence[Node]) -> Blend:
        self.scope.adopt(stage.scope)
        kept = stage.history[0].left
        mixed = blend(
            self._possible(stage.branches),
            self.scope,
            normalised=not self.evidence.mentioned and all(n.law for n in self.nodes),
        )
        rows, left = self._rows(terms, reduced, kept, plated), self._density_of(kept)
        (first, *others), values = mixed.branches, [variable.value for variable in kept]
        if others or first.term.limits:
            parts = (whole(b.term, b.term.formula * Mul(*(node.shown for node in b.nodes))) for b in mixed.branches)
            self.scope.chain(left, rows, values)
            self.scope.step(
                left, Relation.EQUAL, Add(*parts) / mixed.normaliser, "recognise each term's kernel, and normalise"
            )
        elif kept:
            kernels = product(self._term(node) for node in first.nodes)
            squares = [
                part
                for part in Add.make_args(kernels.exponent)
                if any(p.exp == 2 and p.base.is_Add for p in part.atoms(sp.Pow))
            ]
            square = next(
                (
                    value
                    for value in values
                    for part in squares
                    if part.has(value)
                    and part.is_polynomial(value) is not False
                    and part.as_independent(value)[1].is_Pow
                ),
                None,
            )
            rows.append(
                (
                    self._kernel([kernels], kept),
                    f"complete the square in `{square}`" if square else "collect the powers",
                )
            )
            self.scope.chain(left, rows, values)
            self._recognitions(first.nodes[::-1], values)
        return replace(mixed, branches=tuple(replace(b, nodes=(*b.nodes, *plated[::-1])) for b in mixed.branches))

    def _recognitions(self, nodes: Sequence[Node], values: Sequence[Expr]) -> None:
        for node in (node for node in nodes if node.law):
            parents = [value for value in values if value not in node.wholes and node.law.has(value)]
            reason = f"the kernel is that of the {family_of(node.law).name} family"
            self.scope.step(
                Density(node.values, (*parents, *self.evidence.given)), Relation.DISTRIBUTED, node.law, reason
            )

    def _as_kernel(self, terms: list[Term], reduced: Stage, plated: Sequence[Node]) -> Blend:
        """No chain of named laws: the kernel over its integral, which may still have a closed form."""
        self.scope.adopt(reduced.scope)
        gone = {v for v in reduced.history[0].left if v not in reduced.left}
        kept = [variable for variable in self.variables if variable not in gone]
        values, parts = [variable.value for variable in kept], reduced.terms
        if len(parts) == 1 and not parts[0].limits:
            # (1 − w)¹⁻ᶻ stays whole, so that nothing is divided by 1 − w.
            rest = parts[0].split(values)[1]
            parts = [replace(rest, powers={base: parts[0].powers[base] for base in rest.powers})]
        mass = Elimination().run(parts, kept, self.scope)
        if not mass.branches:
            raise self._impossible()
        self.scope.adopt(mass.scope)
        normaliser = sum_of(replace(mass, branches=tuple(self._possible(mass.branches, mass.left))))
        if size(normaliser) > LONGEST_WEIGHT or normaliser.has(sp.Integral, sp.Sum):
            normaliser = self.scope.define("ZC", normaliser, positive=True)
        self.scope.know([below(0, normaliser)])
        shared = tuple(
            bound
            for bound in parts[0].bounds
            if bound.has(*values)
            and all(bound in part.bounds for part in parts)
            and not bound.has(*(limit[0] for limit in parts[0].limits))
        )
        rests = (replace(part, bounds=tuple(b for b in part.bounds if b not in shared)) for part in parts)
        formula = Add(*(whole(part, kernel_formula(part, values, self.inside)) for part in rests)) / normaliser
        left = self._density_of(kept)
        self.scope.chain(left, self._rows(terms, reduced, kept, plated), values)
        self.scope.step(
            left,
            Relation.EQUAL,
            formula * indicator(self._unusual(shared)),
            "this is the kernel of no named family: divide by its integral",
        )
        return Blend((Branch(Term(), (Node(tuple(kept), formula, shared), *plated[::-1])),))

    def _density_of(self, variables: Sequence[Variable]) -> Density:
        return Density([variable.value for variable in variables], self.evidence.given)

    def _unusual(self, bounds: Sequence[Basic]) -> list[Basic]:
        """The bounds that say more than that the variables are in their own supports."""
        own = self.scope.facts.also(c for variable in self.variables for c in variable.support.contains(variable.value))
        return [bound for bound in bounds if not own.holds(bound)]

    def _kernel(self, terms: Sequence[Term], kept: Sequence[Variable], nuisance: Sequence[Variable] = ()) -> Expr:
        values = [variable.value for variable in kept]
        terms = [unevaluated(term, nuisance, self.scope.facts) for term in terms]
        if len(terms) == 1 and not terms[0].limits:
            terms = [terms[0].split(values)[1]]
        terms = [replace(term, bounds=tuple(self._unusual(term.bounds))) for term in terms]
        return Add(*(whole(term, kernel_formula(term, values, self.inside)) for term in terms))

    def _rows(
        self, terms: list[Term], reduced: Stage, kept: Sequence[Variable], plated: Sequence[Node]
    ) -> list[tuple[Expr, str]]:
        """From Bayes' theorem to the kernel of the variables that are kept."""
        nuisance = [variable for variable in self.variables if variable not in kept]
        latent = [
            *(variable.value for variable in self.variables),
            *(value for node in plated for value in node.wholes),
        ]
        named = Term(powers={node.shown: S.One for node in self.nodes}).within(
            [
                *self.events,
                *(
                    b
                    for n in self.nodes
                    if not n.plates
                    for b in n.bounds
                    if b.has(*(v.value for v in nuisance)) or n.law is None
                ),
            ]
        )
        opening = "Bayes' theorem: prior times likelihood" if self.evidence.mentioned else "the prior"
        rows = []
        if plated:
            everything = Density(latent, self.evidence.given)
            self.scope.chain(
                everything, [(whole(replace(named, bounds=tuple(self._unusual(named.bounds)))), opening)], latent
            )
            self._recognitions(plated, latent)
            inner = ", ".join(f"`{value}`" for node in plated for value in node.wholes)
            rows.append((self._kernel(terms, kept, nuisance), f"integrate out each entry of {inner}"))
        elif not self.evidence.functions:
            rows.append((self._kernel([named], kept, nuisance), opening))
            if self.sample is not None and not nuisance:
                kernels = ((node, self._term(node).split(latent)[1]) for node in self.nodes)
                written = Mul(
                    *(node.repeated(whole(replace(k, bounds=tuple(self._unusual(k.bounds))))) for node, k in kernels)
                )
                rows.append((written, "write out the densities, and drop constant factors"))
            if len(terms) <= MOST_TERMS_SHOWN:
                reason = (
                    "write out the densities, and drop constant factors"
                    if self.sample is None
                    else "the data enter only through their statistics"
                )
                rows.append((self._kernel(terms, kept, nuisance), reason))
        if (nuisance or self.evidence.functions) and len(reduced.branches) <= MOST_TERMS_SHOWN:
            rows.append(
                (self._kernel(reduced.terms, kept), reduced.reason or "change variable to the observed quantity")
            )
        return rows if kept else []
