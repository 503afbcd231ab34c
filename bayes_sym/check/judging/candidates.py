"""The edits of a step's right side, in the order in which they are worth trying.

Most slips are faults of copying, so an edit comes early if it brings back a part of a formula that stands close by.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from bayes_sym.check.judging.attempts import Attempt
from bayes_sym.check.judging.edits import Edit, Scope, edits
from bayes_sym.check.meaning import forms
from bayes_sym.check.meaning.definitions import keys_in
from bayes_sym.check.meaning.outline import Distance
from bayes_sym.check.meaning.sides import Question
from bayes_sym.check.meaning.usage import trees_of
from bayes_sym.check.notation.tree import Kind, Node, name, number

MOST_SYMBOLS = 10
MOST_FARTHER = 14
MOST_STRANGERS = 4
NEIGHBOURS = 3
"""Chains on either side of a step."""


class Mend(NamedTuple):
    edit: Edit
    question: Question
    is_rule: bool = False
    """Whether the edited step holds in any model."""


def _formulas_around(attempt: Attempt) -> list[Node]:
    """The left side, its chain, the definitions and earlier results that it rests on, and the chains beside it."""
    context, question, line = attempt.context, attempt.question, attempt.context.line
    keys = dict.fromkeys(key for side in (question.left, question.right) for key in keys_in(side, context.usage))
    used = [definition.value for key in keys for definition in context.definitions(key)[:1]]
    if attempt.problem:
        trace = attempt.problem.translator.trace
        used += [definition.value for definition in trace.definitions] + [fact.value for fact in trace.facts]
    lines = context.document.lines[max(line.position - NEIGHBOURS, 0) : line.position + NEIGHBOURS + 1]
    near = (other for other in lines if other is not line and line.distance(other) is Distance.NEAR)
    beside = sorted(near, key=lambda other: abs(other.position - line.position))
    return [question.left, *trees_of(line.chain), *used, *(tree for other in beside for tree in trees_of(other.chain))]


def _as_name(label: str) -> Node:
    stem, *rest = label.split("_")
    return name(stem, *(number(part) if part.isdigit() else name(part) for part in rest))


def _scope(attempt: Attempt, around: list[Node]) -> Scope:
    question, context = attempt.question, attempt.context
    on_left, on_right = (list(dict.fromkeys(forms.names_in(side))) for side in (question.left, question.right))
    of_model = [
        node
        for drawn in context.model.values()
        for tree in (*drawn.subjects, drawn.law)
        for node in forms.names_in(tree)
    ]
    of_model += [_as_name(symbol.name) for symbol in sorted(context.settings.network.names, key=str)]
    known = {node.label for node in (*on_left, *of_model)}
    strangers = [node for node in on_right if node.label not in known and not node.is_name("e", "pi")]
    bound = {node.parts[1].label for node in question.right.walk() if node.kind is Kind.INTEGRAL}
    strangers = [node for node in strangers if node.label not in bound]
    missing = [node for node in (*on_left, *of_model) if node not in on_right]
    in_chain = [node for tree in trees_of(context.line.chain) for node in forms.names_in(tree)]
    nearest = _distinct([*missing, *on_right, *in_chain])[:MOST_SYMBOLS]
    size = [name("n")] * bool(context.usage.arrays)
    every = _distinct([*nearest, *size, *on_right, *(node for tree in around for node in forms.names_in(tree))])
    elsewhere = {node.label for tree in around if tree is not question.right for node in forms.names_in(tree)}
    strangers.sort(key=lambda node: node.label in elsewhere)
    return Scope(nearest, every[len(nearest) :][:MOST_FARTHER], strangers[:MOST_STRANGERS])


def _distinct(names: list[Node]) -> list[Node]:
    return list({node.label: node for node in names if not node.is_name("e", "i", "data")}.values())


def _restored(node: Node, untouched: Collection[int], familiar: Collection[Node]) -> int:
    """The size of the largest part that the edit has made, and that is written close by."""
    if id(node) in untouched or node.kind is Kind.NAME:
        return 0
    if node.parts and node in familiar:
        return node.size
    return max((_restored(part, untouched, familiar) for part in node.parts), default=0)


def candidates(attempt: Attempt) -> Iterator[Mend]:
    right, around = attempt.question.right, _formulas_around(attempt)
    untouched = {id(node) for node in right.walk()}
    familiar = {node for tree in around for node in tree.walk()}

    lost = set(forms.names_in(attempt.question.left)) - set(forms.names_in(right))

    def lateness(edit: Edit) -> int:
        brings_back = edit.is_swap and edit.nodes[0] in lost
        return edit.rank - max(_restored(edit.side, untouched, familiar) - 2, 0) - 3 * brings_back

    for edit in sorted(edits(right, _scope(attempt, around)), key=lateness):
        yield Mend(edit, replace(attempt.question, right=edit.side))
