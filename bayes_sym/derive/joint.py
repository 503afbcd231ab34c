"""The product of nodes as terms, with the plates reduced and the latent variables inside them removed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sympy import Eq, Expr, Product, Sum, Symbol
from sympy.logic.boolalg import Boolean

from bayes_sym.derive.arrays.matrices import plain
from bayes_sym.derive.elimination import MOST_TERMS, Elimination
from bayes_sym.derive.integrals import closed, unevaluated
from bayes_sym.derive.integrand import Variable
from bayes_sym.derive.nodes import Node, symbol_of
from bayes_sym.derive.plates import reduce_plates
from bayes_sym.derive.scope import Declined, Scope
from bayes_sym.derive.terms import ONE, Term, product, shared_bounds, term_of, terms_of, whole
from bayes_sym.derive.tidy import total
from bayes_sym.expressions.arrays import Element, Greatest, Least
from bayes_sym.expressions.conditions import ForAll, Indicator, for_all
from bayes_sym.expressions.facts import Facts, margin
from bayes_sym.families.composite import Mixture
from bayes_sym.model.network import Plate


@dataclass
class Joint:
    """``latent`` are the plates to integrate out, children first; ``active`` the other variables of the kernel."""

    scope: Scope
    active: Sequence[Variable]
    latent: Sequence[Node] = ()
    conditionals: list[Node] = field(default_factory=list)
    """The law of one entry of each latent plate, given all that comes after it."""

    def terms(self, nodes: Sequence[Node], inside: Facts, events: Sequence[Boolean] = ()) -> list[Term]:
        """``inside`` holds what is true where no density is zero. It serves only to split powers."""
        self.inside = inside.also(bound for node in nodes for bound in node.bounds)
        terms, factors = [ONE], [self._event(event) for event in events]
        for node in nodes:
            formula = plain(closed(node.formula, self.scope, self.inside), self.inside)
            if isinstance(node.law, Mixture) and not node.plates and not node.has(*self._symbols(self.latent)):
                parts = [part.within(node.bounds) for part in terms_of(formula, self.inside)]
                terms = [term * self._reindexed(part, term) for term in terms for part in parts]
                if len(terms) > MOST_TERMS:
                    raise Declined(f"the mixture has more than {MOST_TERMS} components")
            else:
                factors.append((term_of(formula, self.inside).within(node.bounds), node.plates))
        for position, node in enumerate(self.latent):
            factors = self._remove(node, self.latent[position + 1 :], factors)
        active = [variable.value for variable in self.active]
        common = product(reduce_plates(term, plates, active, self.scope, self.inside) for term, plates in factors)
        return [term * common for term in terms]

    def _event(self, event: Boolean) -> tuple[Term, tuple[Plate, ...]]:
        """An event about all entries of a latent plate is a factor of each."""
        plates: tuple[Plate, ...] = ()
        while event.has(*self._symbols(self.latent)):
            if margin(event) and (isinstance(event.lts, Greatest) or isinstance(event.gts, Least)):
                extreme = event.lts if isinstance(event.lts, Greatest) else event.gts
                event = ForAll(event.xreplace({extreme: extreme.body}), extreme.limits)
            if not isinstance(event, ForAll):
                break
            plates, event = (*plates, Plate(*event.limits)), event.body
        if any(node.has(*self._symbols(self.latent)) for node in event.atoms(Sum, Product, Least, Greatest)):
            raise Declined("the event links several entries of a plate")
        return ONE.within([event]), plates

    def _reindexed(self, part: Term, beside: Term) -> Term:
        shared = {limit[0] for limit in part.limits} & {limit[0] for limit in beside.limits}
        return part.at({index: self.scope.name("klh") for index in shared}, self.inside) if shared else part

    @staticmethod
    def _symbols(nodes: Sequence[Node]) -> list[Symbol]:
        return [symbol_of(value) for node in nodes for value in node.values]

    def _remove(
        self, node: Node, later: Sequence[Node], factors: list[tuple[Term, tuple[Plate, ...]]]
    ) -> list[tuple[Term, tuple[Plate, ...]]]:
        """∫∏ᵢ f(θᵢ) dθ = ∏ᵢ ∫ f(θᵢ) dθᵢ."""
        symbols, kept, inner = self._symbols([node]), [], ONE
        active = [*symbols, *self._symbols(later), *(variable.value for variable in self.active)]
        for term, plates in factors:
            free, own = term.split(symbols)
            kept.append((free, plates))
            if own != ONE:
                inner *= self._aligned(own, plates, node, active)
        free = [
            *self.active,
            *(Variable(s, v.support) for n in later for s, v in zip(n.wholes, n.variables, strict=True)),
        ]
        scope = self.scope.aside(self.scope.facts.also(bound for term, _ in kept for bound in term.bounds))
        stage = Elimination(free, laws=True).run([inner], node.variables, scope)
        if not stage.left and len(stage.branches) == 1 and not stage.terms[0].limits:
            mass = stage.terms[0]
            self.conditionals += [replace(found, plates=node.plates) for found in reversed(stage.branches[0].nodes)]
        else:
            stage = Elimination(free).run([inner], node.variables, scope)
            shared, parts = shared_bounds([unevaluated(term, stage.left, stage.scope.facts) for term in stage.terms])
            mass = term_of(total(parts, stage.scope.facts), stage.scope.facts).within(shared)
            bounds = inner.split(symbols)[1].bounds
            self.conditionals.append(Node(node.variables, (inner / mass).formula, bounds, None, node.plates))
        self.scope.assume(for_all(need, node.plates) for need in stage.scope.assumed)
        return [*kept, (mass, node.plates)]

    def _aligned(self, term: Term, plates: tuple[Plate, ...], node: Node, active: Sequence[Expr]) -> Term:
        """The factor as one of a product over the node's own plates."""
        symbols, depth = self._symbols([node]), len(node.plates)
        expression = whole(term)
        entries = [entry for entry in expression.atoms(Element) if entry.array in symbols]
        places = {entry.indices[:depth] for entry in entries}
        if len(places) != 1 or not all(index.free_symbols <= expression.free_symbols for index in min(places)):
            raise Declined(f"one factor links several entries of {symbols[0]}")
        (place,), own = places, tuple(plate.symbol for plate in node.plates)
        by_index = {plate.symbol: plate for plate in plates}
        others = [plate for plate in plates if plate.symbol not in place]
        apart = {plate.symbol: self.scope.name("klh") for plate in others if plate.symbol in own}
        others = [plate._replace(symbol=apart.get(plate.symbol, plate.symbol)) for plate in others]
        if all(
            index in by_index and by_index[index][1:] == plate[1:]
            for index, plate in zip(place, node.plates, strict=True)
        ):
            names = {**apart, **dict(zip(place, own, strict=True))}
            others = [plate._replace(size=plate.size.xreplace(names)) for plate in others]
            facts = self.inside.also(bound.xreplace(names) for bound in self.inside.conditions)
            return reduce_plates(term.at(names, facts), others, active, self.scope, facts, inside=True)
        if depth > 1 or term.bounds:
            raise Declined(f"{symbols[0]} is indexed in a way that cannot be regrouped")
        # With labels, ∏ᵢ f(μ[zᵢ]) = ∏ₖ ∏ᵢ f(μₖ)^1{zᵢ = k}.
        moved = term.at(
            {**{entry: Element(entry.array, *own, *entry.indices[1:]) for entry in entries}, **apart}, self.inside
        )
        chosen = Indicator(Eq(place[0].xreplace(apart), own[0], evaluate=False))
        return reduce_plates(moved**chosen, others, active, self.scope, self.inside, inside=True)
