"""What follows from the form of an exponential family, each as a claim that the verifier can judge."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import sympy as sp
from sympy import Add, Dummy, Expr, Matrix, Mul, Product, S, Sum, Symbol

from bayes_sym.derive.algebra import is_zero, simplest
from bayes_sym.derive.engine import derive
from bayes_sym.derive.exponential import factorise
from bayes_sym.derive.matching import domain_of, matched
from bayes_sym.derive.ranges import reduced, truth
from bayes_sym.derive.scope import Declined
from bayes_sym.derive.terms import exponential, logarithm, power_term, product
from bayes_sym.derive.tidy import tidied
from bayes_sym.errors import DoesNotExist
from bayes_sym.expressions.arrays import Element, Vector, fresh
from bayes_sym.expressions.conditions import Conditions, Indicator, below, conjuncts
from bayes_sym.expressions.facts import Facts
from bayes_sym.expressions.queries import Density, Expectation, Mode
from bayes_sym.expressions.supports import SIZES, Interval, Range
from bayes_sym.families.composite import Kernel, over
from bayes_sym.families.law import Family
from bayes_sym.model.assemble import assemble
from bayes_sym.model.network import Draw, Network, Plate
from bayes_sym.results import Claim, Definition, Derivation, ExponentialFamily, Relation, Step

Titled = tuple[str, Derivation]


def analyse(single: Network, unknown: Sequence[Symbol]) -> ExponentialFamily:
    """``single`` is one draw of a number. Raises ``NoExponentialFamily``."""
    return _Analysis(single, tuple(unknown)).whole()


def _dot(first: Iterable[Expr], second: Iterable[Expr]) -> Expr:
    return Add(*(a * b for a, b in zip(first, second, strict=True)))


def _as_array(matrix: Matrix) -> Expr:
    return Vector(*(Vector(*row) for row in matrix.tolist())) if len(matrix) > 1 else matrix[0]


class _Analysis:
    def __init__(self, single: Network, unknown: tuple[Symbol, ...]) -> None:
        (draw,) = single.draws
        (self.x,), self.unknown, self.law = draw.symbols, unknown, draw.law
        self.taken = set(single.names)
        self.support = self.law.contains(self.x)
        self.single, self.density = self._normalised(single)
        self.facts = Facts((*self.single.conditions, *self.support))
        self.form = factorise(self.density, self.support, self.x, unknown, Facts(self.single.conditions))
        self.log_partition = -Add(*(logarithm(g, self.facts) for g in self.form.g))

        self.plate = Plate(self._name("ijk"), S.One, self._name("nmN"))
        self.n = self.plate.size
        conditions = (*self.single.conditions, *SIZES.contains(self.n))
        self.sample = Network((replace(draw, plates=(self.plate,)),), {}, conditions, {self.x: (self.n,)})
        self.sums = [t.as_coeff_Mul()[0] * self._over_sample(Sum, t.as_coeff_Mul()[1]) for t in self.form.t]
        self.domains = [domain_of(parameter, unknown, self.facts) for parameter in unknown]

        self.deltas, self.bs = self._names(["delta", "nu"], len(self.form.g)), self._names("badr", len(self.form.t))
        self.update = {delta: delta + self.n for delta in self.deltas}
        self.update |= {b: b + total for b, total in zip(self.bs, self.sums, strict=True)}

    def _normalised(self, single: Network) -> tuple[Network, Expr]:
        """The density with its constant, and the model with the conditions under which there is one."""
        if isinstance(self.law, Family):
            return single, self.law.density(self.x)
        claim = derive(single, Density([self.x], [])).claim
        conditions = conjuncts((*single.conditions, *map(claim.expand, claim.conditions)))
        facts, u = Facts((*conditions, *self.support)), self._name("uvw")
        # Inside its own integral, the constant must not seem to depend on x.
        density = claim.expand(claim.expression).replace(
            lambda node: isinstance(node, sp.Integral | Sum), lambda node: node.xreplace({self.x: u})
        )
        met = {switch: S.One for switch in density.atoms(Indicator) if facts.holds(switch.args[0])}
        return replace(single, conditions=conditions), tidied(density.xreplace(met), facts)

    def _name(self, stems: Iterable[str]) -> Symbol:
        self.taken.add(name := fresh(stems, self.taken))
        return name

    def _names(self, stems: Iterable[str], count: int) -> list[Symbol]:
        """b alone, or b₁, b₂, … on a stem that the model does not use."""
        stem = fresh(stems, {Symbol(symbol.name.partition("_")[0]) for symbol in self.taken})
        return [self._name([stem.name if count == 1 else f"{stem}_{k + 1}"]) for k in range(count)]

    def _over_sample(self, kind: type, body: Expr) -> Expr:
        if not body.has(self.x):
            return power_term(body, self.n, self.facts).formula
        return kind(body.xreplace({self.x: Element(self.x, self.plate.symbol)}), self.plate)

    def _claimed(
        self,
        network: Network,
        left: Expr,
        rows: Sequence[tuple[Expr, str]],
        definitions: Iterable[Definition] = (),
        assumed: Conditions = (),
    ) -> Derivation:
        """left = each row in turn."""
        starts = [left, *(right for right, _ in rows)]
        steps = [Step(a, Relation.EQUAL, b, why) for a, (b, why) in zip(starts, rows, strict=False) if a != b]
        is_density = isinstance(left, Density)
        free = (network.free(left) | network.constants) - ({self.x} if is_density else set())
        claim = Claim(
            left,
            starts[-1],
            support=network.draw_of[self.x].membership() if is_density else (),
            conditions=conjuncts((*network.conditions_on(free), *assumed)),
            definitions=tuple(definitions),
        )
        return Derivation(network, claim, tuple(steps))

    def _forms(self) -> Iterator[Titled]:
        form = self.form
        h, gs = self._names("hf", 1)[0], self._names("gu", len(form.g))
        cs, ts, totals = (self._names(stems, len(form.t)) for stems in (["c", "eta"], "tsz", "TSZ"))
        named = list(map(Definition, (h, *gs, *cs, *ts), (form.h, *form.g, *form.c, *form.t)))
        rows = [(self.density, "the density"), (h * Mul(*gs) * sp.exp(_dot(cs, ts)), "sort the factors")]
        yield "Exponential form", self._claimed(self.single, Density([self.x], []), rows, named)

        kind = self.law.support()
        assert isinstance(kind, Range)
        mass = over(form.h * sp.exp(_dot(form.c, form.t), evaluate=False), self.x, kind)
        rows = [(self.log_partition, "A = −Σ log gⱼ, as the density has mass 1")]
        yield "Log-partition function", self._claimed(self.single, sp.log(mass), rows)

        likelihood = self._over_sample(Product, form.h) * Mul(*(g**self.n for g in gs)) * sp.exp(_dot(cs, totals))
        named += map(Definition, totals, self.sums)
        rows = [(likelihood, "multiply: the sums of the statistics are sufficient")]
        yield "Likelihood", self._claimed(self.sample, Density([self.x], []), rows, named)

    def _kernel(self, hyperparameters: dict[Symbol, Expr]) -> Expr:
        """∏ gⱼ^δⱼ exp(c·b)."""
        powers = (
            power_term(g, hyperparameters.get(d, d), self.facts) for g, d in zip(self.form.g, self.deltas, strict=True)
        )
        rest = (
            exponential(c * hyperparameters.get(b, b), self.facts) for c, b in zip(self.form.c, self.bs, strict=True)
        )
        return product((*powers, *rest)).formula

    def _on_parameters(self, kernel: Expr, domains: Sequence[Range]) -> Draw:
        limits = ((p, domain.lo, domain.hi) for p, domain in zip(self.unknown, domains, strict=True))
        return Draw(self.unknown, Kernel(kernel, *limits))

    def _known(self, conditions: Conditions) -> Conditions:
        return tuple(condition for condition in conditions if not condition.has(*self.unknown))

    def _conjugacy(self) -> Iterator[Titled]:
        prior = self._kernel({})
        after = {name: self._name([f"{name}_prime"]) for name in self.update}
        rows = [
            (self._over_sample(Product, self.form.h) * self._kernel(after), "the same form, with new hyperparameters")
        ]
        named = [Definition(after[name], value) for name, value in self.update.items()]
        yield "Conjugate update", self._claimed(self.sample, prior * Density([self.x], []), rows, named)

        # Only a prior that the engine can name comes with the conditions under which it is proper.
        with suppress(Declined, DoesNotExist):
            network = assemble(
                [self._on_parameters(prior, self.domains)], assumptions=self._known(self.single.conditions)
            )
            found = derive(network, Density(self.unknown, []))
            if found.claim.law is not None and found.claim.closed_form:
                yield "Conjugate prior", found

    def _simplified(self, expression: Expr) -> Expr:
        plain = sp.trigsimp(expression) if expression.has(sp.sin, sp.cos) else expression
        return simplest(plain, self.facts)

    @cached_property
    def means(self) -> list[Expr]:
        """E t. As the score has mean 0, Σ ∇cₖ E tₖ = ∇A; where that does not settle them, the engine does."""
        slopes = Matrix(self.form.c).jacobian(self.unknown).T
        if slopes.is_square and not is_zero(determinant := self._simplified(slopes.det(method="berkowitz"))):
            gradient = Matrix([self.log_partition.diff(parameter) for parameter in self.unknown])
            return [self._simplified(entry / determinant) for entry in slopes.adjugate() * gradient]
        claims = (derive(self.single, Expectation(t, [])).claim for t in self.form.t)
        return [claim.expand(claim.expression) for claim in claims]

    @cached_property
    def information(self) -> Matrix:
        """∇²A − Σ ∇²cₖ E tₖ."""

        def entry(row: int, column: int) -> Expr:
            by = self.unknown[row], self.unknown[column]
            bends = [c.diff(*by) for c in self.form.c]
            return self._simplified(self.log_partition.diff(*by) - (_dot(bends, self.means) if any(bends) else 0))

        return Matrix(len(self.unknown), len(self.unknown), entry)

    @cached_property
    def jeffreys(self) -> Expr:
        determinant = self._simplified(self.information.det(method="berkowitz"))
        return power_term(determinant, S.Half, self.facts).formula

    def _curvatures(self) -> Iterator[Titled]:
        """The verifier is asked for the mean curvature of the density itself, which owes nothing to its factors."""
        log_density, size = logarithm(self.density, self.facts), len(self.unknown)

        def asked(row: int, column: int) -> Expr:
            return Expectation(self._simplified(-log_density.diff(self.unknown[row], self.unknown[column])), [])

        curvature = Matrix(size, size, asked)
        rows = [(_as_array(self.information), "the mean of minus the second derivative of the log density")]
        yield "Fisher information", self._claimed(self.single, _as_array(curvature), rows)
        if self.jeffreys != 0:
            rows = [(self.jeffreys, "the root of the information" + "'s determinant" * (size > 1))]
            yield "Jeffreys prior", self._claimed(self.single, sp.sqrt(curvature.det(method="berkowitz")), rows)

    @cached_property
    def mle(self) -> dict[Symbol, Expr] | None:
        """Where the score Σ ∇cₖ t̄ₖ − ∇A vanishes. With as many statistics as parameters, that is E t = t̄."""
        averages = [Dummy() for _ in self.form.t]
        signed = (sign * mean for t, mean in zip(self.form.t, averages, strict=True) if (sign := self.facts.sign(t)))
        facts = self.facts.also(below(0, mean) for mean in signed)
        if len(averages) == len(self.unknown):
            equations = list(zip(self.means, averages, strict=True))
        else:
            height = _dot(self.form.c, averages) - self.log_partition
            equations = [(height.diff(parameter), S.Zero) for parameter in self.unknown]
        found = matched(equations, self.unknown, facts)
        data = {mean: total / self.n for mean, total in zip(averages, self.sums, strict=True)}
        return found and {name: simplest(value.xreplace(data), self._sample_facts) for name, value in found.items()}

    @cached_property
    def _sample_facts(self) -> Facts:
        return Facts((*self._known(self.sample.conditions), *self.sample.draws[0].membership()))

    def _under_flat_prior(self, domains: Sequence[Range]) -> Network:
        draws = (self._on_parameters(S.One, domains), *self.sample.draws)
        return replace(self.sample, draws=draws, conditions=self._known(self.sample.conditions))

    def _proper_domains(self) -> Sequence[Range]:
        """An improper posterior has no mode, so where it may be one, the flat prior ends at ±L."""
        flat = self._under_flat_prior(self.domains)
        with suppress(Declined, DoesNotExist):
            claim = derive(flat, Density(self.unknown, [self.x])).claim
            if claim.law is not None and all(map(self._sample_facts.holds, claim.conditions)):
                return self.domains
        far = self._name("LMR")
        ends = {S.Infinity: far, S.NegativeInfinity: -far}
        return [Interval(ends.get(domain.lo, domain.lo), ends.get(domain.hi, domain.hi)) for domain in self.domains]

    def _estimate(self) -> Iterator[Titled]:
        if not self.mle:
            return
        # A joint mode is sought without the posterior's constant.
        domains, facts = self.domains if self.unknown[1:] else self._proper_domains(), self._sample_facts
        signed = (sign * total for t, total in zip(self.form.t, self.sums, strict=True) if (sign := self.facts.sign(t)))
        inside = [below(len(self.unknown), self.n, strict=False), *(below(0, total) for total in signed)]
        for domain, value in zip(domains, self.mle.values(), strict=True):
            inside += (below(0, node.args[0]) for node in sp.ordered(value.atoms(sp.log)))
            inside += Interval(domain.lo, domain.hi).contains(value)
        assumed: Conditions = ()
        for condition in inside:
            known = facts.also(assumed)
            if not truth(condition, known):
                assumed = conjuncts((*assumed, reduced(condition, known)))
        names, values = (Vector(*parts) if parts[1:] else parts[0] for parts in (self.unknown, [*self.mle.values()]))
        rows = [(values, "the score vanishes here, and under a flat prior the mode maximises the likelihood")]
        flat = self._under_flat_prior(domains)
        yield "Maximum likelihood", self._claimed(flat, Mode(names, [self.x]), rows, assumed=assumed)

    def whole(self) -> ExponentialFamily:
        return ExponentialFamily(
            variable=self.x,
            parameters=self.unknown,
            h=self.form.h,
            g=self.form.g,
            c=self.form.c,
            t=self.form.t,
            log_partition=self.log_partition,
            conjugate_prior=self._kernel({}),
            update=self.update,
            mle=self.mle,
            fisher_information=tuple(map(tuple, self.information.tolist())),
            jeffreys_prior=self.jeffreys,
            checks=(*self._forms(), *self._conjugacy(), *self._estimate(), *self._curvatures()),
        )
