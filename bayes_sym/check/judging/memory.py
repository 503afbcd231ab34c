"""What a chain has said of the density or expectation at its head is kept for the lines after it."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Symbol

from bayes_sym.check.judging.findings import Finding
from bayes_sym.check.meaning import forms, queries
from bayes_sym.check.meaning.context import Context, Fact
from bayes_sym.check.meaning.models import is_parameter
from bayes_sym.check.meaning.reading import Reading
from bayes_sym.check.meaning.translator import Source, Translator
from bayes_sym.check.notation.chains import Side
from bayes_sym.check.notation.tree import DOTS, Node
from bayes_sym.expressions.queries import Density, Query
from bayes_sym.results import Status


def _is_formula(tree: Node, head: Node) -> bool:
    """Whether a side says what the head is, and does not only rearrange it."""
    if forms.is_density(head):
        return not any(forms.is_density(node) and forms.arguments(node)[0] == forms.arguments(head)[0] and not forms.arguments(head)[1] for node in tree.walk()) and head not in tree.walk()
    return not any(forms.is_density(node) or node == head for node in tree.walk())


def _proportional_in(query: Query) -> tuple[Symbol, ...]:
    subjects, given = ([queries.variable_of(item) for item in part] for part in (query.subject, query.given))
    for group in (subjects, given):
        if unknowns := tuple(v for v in group if isinstance(v, Symbol) and is_parameter(v.name)):
            return unknowns
    return tuple(subjects)


def remember(context: Context, head: Node | None, steps: Sequence[tuple[Side, Finding]]) -> None:
    if head is None or not (forms.is_density(head) or forms.query_named(head) or head.parts and head.parts[0].is_name("f")):
        return
    if context.line in context.document.models.declaring:
        return
    query = Translator(context, Reading(), Source.ANY_LAW)(head)
    if not isinstance(query, Query):
        return
    exact, refuted, facts = True, False, {}
    premise = steps[0][1].status is not Status.VERIFIED
    for side, finding in steps:
        exact = exact and side.relation != "∝"
        refuted = finding.status is Status.REFUTED or (refuted and bool(finding.notes))
        if side.tree and side.tree != DOTS and side.relation != "≈" and _is_formula(side.tree, head):
            if not exact and not isinstance(query, Density):
                break
            if finding.status is Status.GIVEN and facts:
                continue
            is_plain = not any(map(forms.is_density, side.tree.walk()))
            fact = Fact(query, side.tree, context.line, head, None if exact else _proportional_in(query), premise, refuted)
            if (is_plain or not facts) and not (forms.is_numeric(side.tree) and facts and not forms.laws_in(side.tree)):
                facts[refuted] = fact
    for fact in facts.values():
        context.document.remember(fact)
    _retire(context, query, steps[0][1])


def _retire(context: Context, query: Query, first: Finding) -> None:
    """A formula for a prior or a likelihood that is not the model's, and is no slip, replaces the model's."""
    attempt = first.attempt
    if isinstance(query, Density) and first.status is Status.INCONCLUSIVE and attempt and attempt.status is Status.REFUTED:
        for item in query.subject:
            drawn = context.model.get(str(queries.variable_of(item)))
            if drawn and {str(queries.variable_of(given)) for given in query.given} <= drawn.inputs:
                if not drawn.inputs & context.model.keys() or query.given:
                    context.document.retired.add(drawn)
