"""Every chain of a document with its place among the headings, and what the prose and comments beside it say."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

from bayes_sym.check.documents.passages import Directive, Formula, Heading, Passage
from bayes_sym.check.meaning import forms, prose
from bayes_sym.check.meaning.ranks import Ranks, has_matrix_notation, infer_ranks
from bayes_sym.check.meaning.settings import Settings
from bayes_sym.check.meaning.usage import Usage, capitals, trees_of
from bayes_sym.check.notation.chains import Chain, Side, chains
from bayes_sym.check.notation.tree import Kind, Node

_LONGEST_AFTERTHOUGHT = 160
"""Characters of prose between a display and a "where" that still belongs to it."""


class Distance(IntEnum):
    NEAR = 0
    """In the same section or exercise, or in the opening of one that holds it."""
    ELSEWHERE = 1
    OTHER_TASK = 2
    FORGOTTEN = 3
    """Before a comment that set a new model."""


@dataclass(eq=False)
class Stretch:
    """An exercise, or all that lies outside exercises. Within it a name is used in one way."""

    outer: Stretch | None = None
    lines: list[Line] = field(default_factory=list)

    @cached_property
    def usage(self) -> Usage:
        return Usage((line.position, line.chain) for line in self.lines)

    @cached_property
    def ranks(self) -> Ranks:
        own = infer_ranks((line.chain for line in self.lines if line.section in self.with_matrices), self.usage)
        inherited = self.outer.ranks if self.outer and own else {}
        return {key: rank for key, rank in inherited.items() if "_" in key[0] or key[0][0].isupper()} | own

    @cached_property
    def with_flat_prior(self) -> set[tuple[int, ...]]:
        words = ((line, line.chain.formula.before[-200:] + line.chain.formula.after[:80]) for line in self.lines)
        return {line.section for line, text in words if prose.FLAT_PRIOR.search(text)}

    @cached_property
    def with_matrices(self) -> set[tuple[int, ...]]:
        return {line.section for line in self.lines if any(map(has_matrix_notation, trees_of(line.chain)))}


@dataclass(eq=False)
class Line:
    """A chain in its place."""

    chain: Chain
    position: int
    section: tuple[int, ...]
    stretch: Stretch
    settings: Settings
    passage: int
    """A display and the formulas of the sentence that goes on after it have the same number."""
    sentence: str = ""
    """Its sentence so far, with the source of the formulas in it."""

    def distance(self, other: Line) -> Distance:
        if self.settings.epoch != other.settings.epoch:
            return Distance.FORGOTTEN
        shorter, longer = sorted((self.section, other.section), key=len)
        if longer[: len(shorter)] == shorter or (self.stretch is other.stretch and self.stretch.outer):
            return Distance.NEAR
        return Distance.ELSEWHERE if self.stretch is other.stretch or self.settings.comment else Distance.OTHER_TASK

    @property
    def number(self) -> int:
        return self.chain.sides[-1].token.line

    @property
    def is_supposed(self) -> bool:
        """Whether the words before it make it an assumption or a definition: let, if, suppose."""
        return bool(prose.SUPPOSING.search(self.chain.remark or self.chain.formula.before[-80:]))

    @property
    def is_conditional(self) -> bool:
        """Whether its sentence makes it rest on something that is said in words: if, since, by symmetry."""
        return bool(prose.GROUNDS.search(self.words))

    @property
    def words(self) -> str:
        """All that its own sentence says around it."""
        return f"{self.sentence} {self.chain.remark} {prose.proviso(self.chain.formula)}"

    @property
    def is_named_in_words(self) -> bool:
        """Whether it begins with a relation, whose left side is the word before the formula."""
        return self.chain.continues and not self.chain.sides[0].written and prose.names_quantity(self.chain.formula)

    @property
    def is_concluded(self) -> bool:
        """Whether the words before it make it a result: then, hence, we get."""
        return bool(prose.CONCLUDING.search(self.sentence))

    @property
    def is_independent(self) -> bool:
        """Whether the words that lead to it say that its variables are independent."""
        words = f"{self.lead} {self.words}"
        return bool(prose.INDEPENDENT.search(words)) and not prose.NOT_INDEPENDENT.search(words)

    @property
    def lead(self) -> str:
        return f"{self.chain.formula.before[-160:]} {self.sentence}"

    @property
    def is_redefining(self) -> bool:
        """Whether the words before it allow a name a new meaning: now, instead, let."""
        return bool(prose.ANEW.search(self.chain.remark or self.chain.formula.before[-80:]))


def outline(passages: Iterable[Passage], settings: Settings) -> tuple[list[Line], list[Formula]]:
    lines: list[Line] = []
    formulas: list[Formula] = []
    open_sections: list[tuple[int, int, Stretch]] = [(-1, 0, Stretch())]
    passage, sentence = 0, ""
    for count, item in enumerate(passages, 1):
        if isinstance(item, Heading):
            while open_sections[-1][0] >= item.level:
                open_sections.pop()
            outer = open_sections[-1][2]
            open_sections.append((item.level, count, Stretch(outer) if item.task else outer))
            passage, sentence = count, ""
        elif isinstance(item, Directive):
            epoch, settings = settings.epoch, settings.after(item)
            if settings.epoch != epoch:
                fresh = Stretch()
                open_sections = [(level, number, fresh) for level, number, _ in open_sections]
        else:
            passage = passage if formulas and _goes_on(formulas[-1], item) else count
            item = (formulas and prose.stated_law(formulas[-1], item)) or item
            formulas.append(item)
            sentence = prose.last_sentence(sentence + item.before)
            section, stretch = tuple(number for _, number, _ in open_sections), open_sections[-1][2]
            for chain in chains(item):
                lines.append(Line(chain, len(lines), section, stretch, settings, passage, sentence))
                stretch.lines.append(lines[-1])
            sentence += prose.source_of(item)
    _fold_capitals(lines)
    return lines, formulas


def _goes_on(last: Formula, formula: Formula) -> bool:
    between = formula.before.strip(" \n.,;")
    if len(between) > _LONGEST_AFTERTHOUGHT or re.search(r"[.!?]\s", between):
        return False
    if not last.display and between[:1].isupper() and re.match(r"\s*\.[ \t]*\n\s*\n", formula.before):
        return False
    return not formula.display or (len(between) < 80 and not between[:1].isupper() and (last.display or not between))


def _fold_capitals(lines: list[Line]) -> None:
    by_stretch: dict[Stretch, list[Line]] = defaultdict(list)
    for line in lines:
        by_stretch[line.stretch].append(line)
    folds: dict[Stretch | None, dict[str, str]] = {}
    for stretch, own in by_stretch.items():
        stems = folds[stretch] = folds.get(stretch.outer, {}) | capitals(line.chain for line in own)
        for line in own:
            line.chain.sides = list(_folded(line, line.settings.capitals(stems)))


def _folded(line: Line, stems: dict[str, str]) -> Iterator[Side]:
    primed = any(_is_matrix_prime(node) for tree in trees_of(line.chain) for node in tree.walk())
    for side in line.chain.sides:
        tree = side.tree and forms.renamed(_transposing(side.tree) if primed else side.tree, stems)
        yield replace(side, tree=tree, relation=_meant(line.chain, side))


def _meant(chain: Chain, side: Side) -> str:
    """After p(θ | y) or a formula for it, "~ Beta(a, b)" says that the density is that one, or is ∝ to it."""
    head = chain.sides[0].tree
    if side.relation != "~" or head is None or not forms.is_density(head):
        return side.relation
    return "=" if side is chain.sides[1] and side.tree and forms.family_of(side.tree) else "∝"


def _is_matrix_prime(node: Node) -> bool:
    """X′X, y′y and (y − Xβ)′ show that a prime is a transpose here."""
    if node.kind is Kind.POSTFIX:
        return node.text == "⊤" and node.parts[0].kind is Kind.BRACKET and node.token is not None
    pairs = zip(node.parts, node.parts[1:], strict=False) if node.kind is Kind.PRODUCT else ()
    return any(
        first.kind is second.kind is Kind.NAME
        and first.text.endswith("_prime")
        and (first.text[0].isupper() or second.text[0].isupper() or first.text == f"{second.text}_prime")
        for first, second in pairs
    )


def _transposing(node: Node) -> Node:
    if node.kind is Kind.NAME and node.text.endswith("_prime"):
        return Node(Kind.POSTFIX, "⊤", (replace(node, text=node.text.removesuffix("_prime")),))
    if node.kind is Kind.CALL and node.parts[0].text.endswith("_prime"):
        return Node(Kind.PRODUCT, "", tuple(map(_transposing, node.parts)))
    return node.having(*map(_transposing, node.parts)) if node.parts else node
