"""All that a document says around one line: the model, definitions, values, assumptions and earlier results."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from sympy import Basic, Symbol

from bayes_sym.check.documents.passages import Passage
from bayes_sym.check.meaning import forms, prose
from bayes_sym.check.meaning.definitions import Definition, Definitions, keys_in
from bayes_sym.check.meaning.models import Drawn, Model, Models, ancestors, is_factor
from bayes_sym.check.meaning.outline import Distance, Line, outline
from bayes_sym.check.meaning.ranks import Ranks
from bayes_sym.check.meaning.settings import Settings
from bayes_sym.check.meaning.usage import Usage, trees_of
from bayes_sym.check.notation.chains import is_condition
from bayes_sym.check.notation.tree import Kind, Node

NEAREST_ASSUMPTIONS = 3
REMEMBERED = 40


@dataclass(frozen=True, eq=False)
class Fact:
    """What an earlier line says that a density or an expectation is."""

    query: Basic
    value: Node
    line: Line
    head: Node
    variables: tuple[Symbol, ...] | None = None
    """If it is stated only up to a constant: in which variables."""
    premise: bool = False
    """Whether it was taken on trust, and so is part of the model."""
    refuted: bool = False

    @property
    def is_factor(self) -> bool:
        return is_factor(self.head)


class Document:
    def __init__(self, passages: Iterable[Passage], settings: Settings) -> None:
        self.lines, formulas = outline(passages, settings)
        self.definitions = Definitions(self.lines)
        self.models = Models(self.lines, self.definitions)
        self.facts: dict[Basic, list[Fact]] = {}
        """By query, the latest last. It grows as the lines are judged."""
        self.computed: dict[tuple[str | None, Node], Line] = {}
        """The last line that has rightly worked out each density or expectation from data."""
        self.retired: set[Drawn] = set()
        """Laws that a later formula has replaced."""
        self.assumptions: dict[str, list[Line]] = defaultdict(list)
        for line in self.lines:
            if all(side.tree for side in line.chain.sides) and (is_condition(line.chain) or _is_constraint(line)):
                for label in {label for tree in trees_of(line.chain) for label in line.stretch.usage.labels(tree)}:
                    self.assumptions[label].append(line)
        self.roles = dict(prose.roles(formulas))
        self.gamma = prose.gamma_convention(formulas)

    def forget_results(self, variables: set[Basic]) -> None:
        """After a new prior or likelihood for these variables."""
        self.facts = {
            q: facts for q, facts in self.facts.items() if facts[-1].is_factor or not q.free_symbols & variables
        }

    def remember(self, fact: Fact) -> None:
        self.facts[fact.query] = [*self.facts.pop(fact.query, [])[-3:], fact]
        if len(self.facts) > REMEMBERED:
            del self.facts[next((query for query, facts in self.facts.items() if not facts[0].premise), fact.query)]


def _is_constraint(line: Line) -> bool:
    """p + q = 1 or ∑ wₖ = 1."""
    if line.chain.relations != ["="] or _asks_model(line):
        return False
    left, right = trees_of(line.chain)
    is_plain = not any(node.kind in (Kind.INTEGRAL, Kind.CALL, Kind.POWER) for node in left.walk())
    return right.kind is Kind.NUMBER and is_plain and left.kind in (Kind.SUM, Kind.PRODUCT, Kind.FRACTION)


def _asks_model(line: Line) -> bool:
    return any(
        forms.is_density(node) or forms.query_named(node) for tree in trees_of(line.chain) for node in tree.walk()
    )


class Context:
    def __init__(self, document: Document, line: Line) -> None:
        self.document = document
        self.line = line
        self.settings = line.settings
        self._definitions: dict[str, list[Definition]] = {}

    @cached_property
    def usage(self) -> Usage:
        return self.line.stretch.usage

    @cached_property
    def model(self) -> Model:
        stated = self.document.models.at[self.line]
        return {label: drawn for label, drawn in stated.items() if drawn not in self.document.retired}

    @cached_property
    def ranks(self) -> Ranks:
        stretch = self.line.stretch
        if self.line.section in stretch.with_matrices or (stretch.outer and stretch.with_matrices):
            return stretch.ranks
        # Further off, only a line that has bold names or asks the model about a vector is about vectors.
        names = [node for tree in trees_of(self.line.chain) for node in forms.names_in(tree)]
        is_bold = any(node.bold and node.text not in "xyXY" for node in names)
        drawn = (self.model.get(node.label) for node in names if _asks_model(self.line))
        return stretch.ranks if is_bold or any(d and d.line.section in stretch.with_matrices for d in drawn) else {}

    @cached_property
    def listed_here(self) -> set[str]:
        """The names that this line, with its definitions, treats as several observations."""
        keys = {key for tree in trees_of(self.line.chain) for key in keys_in(tree, self.usage)}
        used = [definition for key in sorted(keys) for definition in self.definitions(key)[:1]]
        used += [inner for outer in used for key in sorted(outer.keys_used) for inner in self.definitions(key)[:1]]
        chains = [d.line.chain for d in used if f"{d.key}[]" not in d.keys_used and not d.key.endswith("]")]
        own = Usage((0, chain) for chain in (self.line.chain, *chains))
        means = {label.removesuffix("_bar") for label in own.values if label.endswith("_bar")}
        return own.arrays | means

    def is_square(self, label: str) -> bool:
        """Whether the variable is σ², and σ only its root."""
        if drawn := self.model.get(label):
            subject = drawn.subjects[drawn.labels.index(label)]
            return forms.is_square((forms.reciprocal_of(subject) or subject).bare)
        usages = (self.usage, *(drawn.line.stretch.usage for drawn in self.model.values()))
        in_use = any(label in usage.squares for usage in usages) and not self.is_stated(label)
        return in_use or self.is_stated(forms.squared(label))

    def is_stated(self, label: str) -> bool:
        """Whether the model of an option or a comment has this name."""
        return Symbol(label) in self.settings.network.names

    def is_random(self, label: str) -> bool:
        return label in self.model or Symbol(label) in self.settings.network.variables

    def definitions(self, key: str) -> list[Definition]:
        """Those that may be meant. Of φ = g(θ) and θ = h(φ) only the earlier counts, and the later is a claim."""
        if key not in self._definitions:
            found = self.document.definitions.candidates(key, self.line)
            self._definitions[key] = [definition for definition in found if not self.closes_circle(definition)]
        return self._definitions[key]

    def closes_circle(self, definition: Definition) -> bool:
        seen: set[str] = set()
        pending = [definition]
        while pending and len(seen) < 200:
            for key in pending.pop().keys_used:
                if key == definition.key:
                    return True
                found = self.document.definitions.candidates(key, self.line)[:1] if key not in seen else []
                seen.add(key)
                pending += [other for other in found if self._outranks(other, definition)]
        return False

    def _outranks(self, one: Definition, other: Definition) -> bool:
        def rank(definition: Definition) -> tuple[int, int]:
            distance = self.line.distance(definition.line)
            return distance, definition.line.position * (1 if distance is Distance.NEAR else -1)

        return rank(one) <= rank(other)

    def number(self, key: str) -> Definition | None:
        return self.document.definitions.number(key, self.line)

    def assumptions(self, labels: Iterable[str]) -> list[Line]:
        """The inequalities and constraints on these names that are stated close by, nearest first."""
        found: dict[Line, None] = {}
        for label in sorted(labels):
            lines = self.document.assumptions.get(label, [])
            cut = bisect_left(lines, self.line.position, key=lambda line: line.position)
            after = [line for line in lines[cut : cut + NEAREST_ASSUMPTIONS] if line.passage == self.line.passage]
            found |= dict.fromkeys([*lines[max(cut - NEAREST_ASSUMPTIONS, 0) : cut], *after])
        near = (line for line in found if line is not self.line and self.line.distance(line) is Distance.NEAR)
        return sorted(
            near, key=lambda line: (line.passage != self.line.passage, abs(line.position - self.line.position))
        )

    def convention(self, family: str) -> str | None:
        """What an option or comment says, or the prose beside a law of this family in the model."""
        if family in self.settings.conventions:
            return self.settings.conventions[family]
        laws = [(drawn.law, drawn.line) for drawn in self.model.values()]
        laws += [(node, self.line) for tree in trees_of(self.line.chain) for node in tree.walk()]
        for law, line in laws:
            if law.kind is Kind.CALL and forms.family_of(law, True) == family:
                before, after = forms.arguments(law)
                for last in (after or before)[-1:]:
                    if role := self.document.roles.get((id(line.chain.formula), last)):
                        return role
        return self.document.gamma if family == "Gamma" else None

    def facts(self, query: Basic) -> list[Fact]:
        """What earlier lines say of this query, latest first."""
        found = reversed(self.document.facts.get(query, []))
        return [
            fact for fact in found if self.line.distance(fact.line) <= Distance.ELSEWHERE and self._still_holds(fact)
        ]

    def _still_holds(self, fact: Fact) -> bool:
        """A result lapses when one of its variables is given another law."""
        then, now = self.document.models.at[fact.line], self.document.models.at[self.line]
        if then is now:
            return True
        labels = set(fact.line.stretch.usage.labels(fact.head))
        labels |= ancestors(now, labels)
        return all(label in then and then[label].law == now[label].law for label in labels & now.keys())

    def all_facts(self) -> Iterator[Fact]:
        return (fact for query in reversed(self.document.facts) for fact in self.facts(query)[:1])
