"""From statements in any order to a network: order them, and infer the shapes and the domains."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from graphlib import CycleError, TopologicalSorter

import sympy as sp
from sympy import Dummy, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from bayes_sym.errors import InputError, Place
from bayes_sym.expressions.arrays import Element, fresh
from bayes_sym.expressions.conditions import IsSimplex, below, conjuncts, for_all
from bayes_sym.expressions.supports import SIZES, Shape, Simplex
from bayes_sym.families.composite import Kernel, Mixture
from bayes_sym.families.law import Family, Law
from bayes_sym.model.domains import Domains, Unsatisfiable, well_defined
from bayes_sym.model.network import Draw, Network, Plate
from bayes_sym.model.shapes import Inference, shape_of

MOST_VARIABLES = 500
LARGEST_DEFINITION = 20_000


def assemble(
    draws: Sequence[Draw],
    definitions: Mapping[Symbol, Expr] | None = None,
    assumptions: Iterable[Boolean] = (),
    shapes: Mapping[Symbol, Shape] | None = None,
    places: Mapping[Symbol | Boolean, Place] | None = None,
) -> Network:
    """``places`` says where each name or assumption was stated, for the errors."""
    if len(draws) + len(definitions or {}) > MOST_VARIABLES:
        raise InputError(f"The model is too large: the limit is {MOST_VARIABLES} statements. Use a plate.")
    builder = _Assembly(places or {})
    builder.order(draws, definitions or {})
    builder.infer_shapes(shapes or {})
    return builder.with_domains(assumptions)


class _Assembly:
    def __init__(self, places: Mapping[Symbol | Boolean, Place]) -> None:
        self.places = places
        self.draws: list[Draw] = []
        self.definitions: dict[Symbol, Expr] = {}
        self.shapes: dict[Symbol, Shape] = {}

    @contextmanager
    def at(self, statement: Symbol | Boolean) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(error.cause, error.place or self.places.get(statement)) from None

    def order(self, draws: Sequence[Draw], definitions: Mapping[Symbol, Expr]) -> None:
        draw_of = {symbol: draw for draw in draws for symbol in draw.symbols}
        inputs = {s: draw.inputs for s, draw in draw_of.items()} | {s: v.free_symbols for s, v in definitions.items()}
        sorter = TopologicalSorter({s: sorted(used & inputs.keys(), key=str) for s, used in inputs.items()})
        try:
            order = list(sorter.static_order())
        except CycleError as error:
            cycle = error.args[1]
            cause = f"A variable cannot depend on itself: {' → '.join(map(str, cycle))}."
            raise InputError(cause, self.places.get(cycle[0])) from None
        written = list(inputs)
        done: set[Symbol] = set()

        def add(symbol: Symbol) -> None:
            if symbol in definitions:
                self.definitions[symbol] = value = definitions[symbol].xreplace(self.definitions)
                if any(count > LARGEST_DEFINITION for count, _ in enumerate(sp.preorder_traversal(value))):
                    raise InputError(f"The definition of {symbol} is too large.", self.places.get(symbol))
                done.add(symbol)
            else:
                self.draws.append(_rewritten(draw_of[symbol], self.definitions))
                done.update(draw_of[symbol].symbols)

        # Parents first, and otherwise as written.
        while len(done) < len(order):
            add(next(s for s in written if s not in done and inputs[s] & inputs.keys() <= done))

    def infer_shapes(self, declared: Mapping[Symbol, Shape]) -> None:
        inference = Inference(declared)
        for draw in self.draws:
            with self.at(draw.symbols[0]):
                inference.over(draw.plates, [_outside(draw.law)])
                for symbol, support in zip(draw.symbols, draw.law.supports, strict=True):
                    inference.expect(symbol, (*(plate.size for plate in draw.plates), *support.shape))
                    inference.serve_as_index(symbol, support)
        for symbol, value in self.definitions.items():
            with self.at(symbol):
                inference.any_shape(value)
        taken = set(inference.shapes) | set(self.definitions) | {p.symbol for d in self.draws for p in d.plates}
        named: dict[Expr, Expr] = {}
        simplices = {
            inference.size(domain.size)
            for draw in self.draws
            for family in draw.law.atoms(Family)
            for domain in (*family.supports, *(domain for _, domain in family.domains()))
            if isinstance(domain, Simplex)
        }
        for size in map(inference.size, (size for shape in inference.shapes.values() for size in shape)):
            if isinstance(size, Dummy) and size not in named:
                named[size] = fresh("KJL" if size in simplices else "dpnmq", taken)
                taken.add(named[size])
        sizes = inference.resolved(named)
        self.shapes = {
            s: tuple(size.xreplace(sizes) for size in shape) for s, shape in inference.shapes.items() if shape
        }
        self.draws = [_rewritten(draw, sizes) for draw in self.draws]

    def with_domains(self, assumptions: Iterable[Boolean]) -> Network:
        domains = Domains(self.draws, self.shapes)
        variables = {symbol for draw in self.draws for symbol in draw.symbols}
        for assumption in assumptions:
            with self.at(assumption):
                if random := sorted(map(str, assumption.xreplace(self.definitions).free_symbols & variables)):
                    raise InputError(
                        f"'assume' is for constants, and {random[0]} is random. "
                        "Put the event after '|' in the query, or use Truncated(...)."
                    )
                for condition in conjuncts([assumption.xreplace(self.definitions)]):
                    domains.assume(condition)
        for size in dict.fromkeys(size for shape in self.shapes.values() for size in shape):
            owner = next(symbol for symbol, shape in self.shapes.items() if size in shape)
            with self.at(owner):
                if size.free_symbols & variables:
                    raise InputError(f"The size of {owner} cannot be random.")
                plates = next((draw.plates for draw in self.draws if owner in draw.symbols), ())
                self._demand(
                    domains, SIZES.contains(size), plates, f"The size of {owner} must be a whole number from 1."
                )
        for draw in self.draws:
            with self.at(draw.symbols[0]):
                self._constrain(domains, draw)
        return Network(tuple(self.draws), self.definitions, domains.conditions(), self.shapes)

    def _demand(self, domains: Domains, requirements: Iterable[Boolean], plates: Iterable[Plate], cause: str) -> None:
        try:
            for requirement in requirements:
                domains.require(for_all(requirement, plates))
        except Unsatisfiable:
            raise InputError(cause) from None

    def _constrain(self, domains: Domains, draw: Draw) -> None:
        law = draw.law
        if isinstance(law, Family):
            for (value, domain), name in zip(law.domains(), law.arguments, strict=True):
                cause = f"The parameter {name} of {law.name} must be {domain.in_words()}, and {value} is not."
                cause = cause[:-1] + " always." if value.free_symbols else cause
                self._demand(domains, domain.contains(value), draw.plates, cause)
            for constraint in law.constraints():
                # Where random parameters break it, as in Uniform(a, b) with a > b, the support is just empty.
                with suppress(*([InputError] if any(constraint.has(*d.symbols) for d in self.draws) else [])):
                    self._demand(
                        domains,
                        [constraint],
                        draw.plates,
                        f"{law.name} needs {constraint}."
                        if constraint is not S.false
                        else f"The parameters of {law.name} are in the wrong order.",
                    )
        else:
            cause = f"A weight, bound or parameter in this {law.name} is outside its range."
            self._demand(domains, law.requirements(), draw.plates, cause)
        if isinstance(law, Mixture):
            self._weights(domains, draw, law)
        if isinstance(law, Kernel):
            formula = law.density(*draw.values)
            cause = "This Kernel is undefined or negative on part of its range."
            self._demand(domains, (*well_defined(formula), below(0, formula, strict=False)), draw.plates, cause)

    def _weights(self, domains: Domains, draw: Draw, law: Mixture) -> None:
        first = law.components[0]
        if len(law.components) == 1 and first.limits and isinstance(first.weight, Element):
            requirement = IsSimplex(first.weight.array)
            if len(shape_of(first.weight.array, self.shapes)) == 1 and first.limits[0][1] == 1:
                return self._demand(domains, [requirement], draw.plates, "The weights of a mixture must sum to 1.")
        total = sp.cancel(law.average(lambda _: S.One).replace(lambda s: isinstance(s, sp.Sum), _constant_sum))
        random = any(total.has(*other.symbols) for other in self.draws)
        if total != 1 and (total.is_number or (random and not total.has(Element))):
            shown = sp.N(total, 6).round(6) if total.is_number else total
            raise InputError(f"The weights of a mixture must sum to 1, and these sum to {str(shown).rstrip('0')}.")
        return domains.require(for_all(sp.Eq(total, 1), draw.plates))


def _constant_sum(total: sp.Sum) -> Expr:
    (index, lo, hi), *others = total.limits
    return total if others or total.function.has(index) else (hi - lo + 1) * total.function


def _outside(law: Law) -> sp.Basic:
    """The law as the shapes see it: a kernel's own variables are numbers inside it, whatever they are outside."""
    return law.xreplace({variable: Dummy() for variable in law.variables}) if isinstance(law, Kernel) else law


def _rewritten(draw: Draw, values: Mapping[Expr, Expr]) -> Draw:
    plates = tuple(plate._replace(size=plate.size.xreplace(values)) for plate in draw.plates)
    return Draw(draw.symbols, draw.law.xreplace(values), plates)
