"""The one edit that makes a refuted step true, if there is one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import sympy as sp

from bayes_sym.check.judging import rounding, rules
from bayes_sym.check.judging.attempts import Attempt, verdict_on
from bayes_sym.check.judging.edits import Edit, edits
from bayes_sym.check.judging.numbers import Gauge
from bayes_sym.check.meaning import forms
from bayes_sym.check.meaning.problems import Problem
from bayes_sym.check.meaning.reading import Source
from bayes_sym.check.meaning.sides import Question
from bayes_sym.check.notation.tree import Kind, Node, name, number
from bayes_sym.errors import BayesSymError
from bayes_sym.expressions.queries import Query
from bayes_sym.results import Status
from bayes_sym.verify.abstract import Structure

BUDGET = 600
"""Edits to try. One whose value takes an integral counts for several."""
BUDGET_WITHOUT_POINT = 150
COST_OF_INTEGRAL = 3
MOST_SYMBOLS = 10


class Mend(NamedTuple):
    edit: Edit
    question: Question


def _symbols(attempt: Attempt) -> tuple[list[Node], list[Node]]:
    """The names in scope, and those that only the right side has."""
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
    missing = [node for node in (*on_left, *of_model) if node not in on_right]
    earlier = [node for side in context.line.chain.sides if side.tree for node in forms.names_in(side.tree)]
    scope = (node for node in (*missing, *on_right, *earlier) if not node.is_name("e", "i", "data"))
    return list({node.label: node for node in scope}.values())[:MOST_SYMBOLS], strangers[:4]


def _as_name(label: str) -> Node:
    stem, *rest = label.split("_")
    return name(stem, *(number(part) if part.isdigit() else name(part) for part in rest))


def _holds(attempt: Attempt, problem: Problem) -> bool:
    if attempt.approach.source is Source.ANY_LAW:
        verdict, structure = rules.verdict_on(problem)
        return verdict.status is Status.VERIFIED and structure in (Structure.ANY, Structure.SAMPLING)
    return verdict_on(problem).status is Status.VERIFIED


def candidates(attempt: Attempt) -> Iterator[Mend]:
    for edit in edits(attempt.question.right, *_symbols(attempt)):
        yield Mend(edit, replace(attempt.question, right=edit.side))


def _as_proportional(attempt: Attempt) -> Mend | None:
    question = replace(attempt.question, relation="∝")
    if (
        attempt.question.relation != "="
        or question.of_laws
        or question.head.kind is not Kind.CALL
        or forms.query_named(question.head)
    ):
        return None
    with suppress(BayesSymError):
        problem = attempt.posed(question)
        if problem.moves(problem.right) and _holds(attempt, problem):
            return Mend(Edit(0, question.right, "write ∝ for ="), question)
    return None


def _correct_number(attempt: Attempt) -> Mend | None:
    found, counterexample = rounding.bare_number(attempt.question.right), attempt.verdict.counterexample
    if found is None or counterexample is None or attempt.problem is None:
        return None
    if (
        set(counterexample.point) - set(attempt.problem.at)
        or (sides := Gauge(counterexample).sides(attempt.problem)) is None
    ):
        return None
    digits = max(rounding.places(found[0]), 2 - sides[0].adjusted() if sides[0] != round(sides[0]) else 0)
    value = number(f"{abs(sides[0]):.{min(max(digits + max(-found[1], 0), 0), 40)}f}")
    side = Node(Kind.NEGATIVE, "", (value,)) if sides[0] < 0 else value
    return Mend(
        Edit(0, side, f"write {'-' * (sides[0] < 0)}{value.text}", (), True), replace(attempt.question, right=side)
    )


def _cost(problem: Problem) -> int:
    right = problem.step.right
    dimensions = [len(node.limits) + node.function.has(sp.Integral) for node in right.atoms(sp.Integral)]
    dimensions += [len(problem.network.draws) - 1 for _ in right.atoms(Query)]
    return sum(COST_OF_INTEGRAL ** (2 * count - 1) for count in dimensions if count > 0)


def revival(attempt: Attempt) -> Mend | None:
    """For a right side that has no value at all: the edit after which it has the value of the left."""
    budget = BUDGET_WITHOUT_POINT
    for mend in candidates(attempt):
        if (budget := budget - 1) < 0:
            break
        with suppress(BayesSymError, TypeError, LookupError):
            problem = attempt.posed(mend.question)
            budget -= _cost(problem) // COST_OF_INTEGRAL + problem.left.has(Query) * len(problem.network.draws)
            is_real = mend.edit.renames or not mend.edit.phrase.startswith("leave out")
            if is_real and not problem.step.right.is_number and _holds(attempt, problem):
                return mend
    return None


def repair(attempt: Attempt) -> Mend | None:
    counterexample = attempt.verdict.counterexample
    if counterexample is None or attempt.problem is None:
        return None
    if mend := _correct_number(attempt):
        return mend
    weaker = _as_proportional(attempt)
    gauge, budget, seen = Gauge(counterexample), BUDGET // 3 if weaker else BUDGET, {attempt.problem.right, sp.S.Zero}
    is_rule = attempt.approach.source is Source.ANY_LAW
    for mend in candidates(attempt):
        if (budget := budget - 1) < 0:
            break
        with suppress(BayesSymError, TypeError):
            problem = attempt.posed(mend.question)
            if problem.right in seen:
                continue
            seen.add(problem.right)
            budget -= _cost(problem)
            if (is_rule or gauge.agrees(problem)) and _holds(attempt, problem):
                return mend
    return weaker
