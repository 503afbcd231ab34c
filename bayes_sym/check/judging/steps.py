"""The verdict on one step: from the attempts at it, the doubts about them, and the search for a repair."""

from __future__ import annotations

from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from bayes_sym.check.judging import rules
from bayes_sym.check.judging.attempts import Approach, Attempt, Comparer
from bayes_sym.check.judging.doubts import doubts
from bayes_sym.check.judging.findings import Doubt, Finding, given, inconclusive
from bayes_sym.check.judging.qualifications import names_a_law
from bayes_sym.check.judging.repairs import as_rule, repair, revival
from bayes_sym.check.meaning import forms
from bayes_sym.check.meaning.context import Context
from bayes_sym.check.meaning.models import is_factor
from bayes_sym.check.meaning.outline import Distance
from bayes_sym.check.meaning.reading import Reading, Source
from bayes_sym.check.meaning.sides import Question
from bayes_sym.check.notation.tree import Kind, Node, factors_of
from bayes_sym.results import Status


@dataclass(frozen=True)
class Surroundings:
    """What the rest of its chain says about a step."""

    seen: frozenset[Symbol] = frozenset()
    later: frozenset[str] = frozenset()
    patched: bool = False


def judge(comparer: Comparer, context: Context, question: Question, around: Surroundings) -> Finding:
    attempts = comparer.compare(context, question)
    return concluded(attempts, around)


def concluded(attempts: list[Attempt], around: Surroundings) -> Finding:
    first = attempts[0]
    if first.status is Status.VERIFIED:
        return Finding(Status.VERIFIED, attempt=first)
    finding = _failed(attempts, around)
    if not around.patched and _may_be_broken_rule(finding, attempts) and (mend := as_rule(first)):
        return Finding(Status.REFUTED, "it is no rule of probability", finding.attempt or first, mend)
    return finding


def _may_be_broken_rule(finding: Finding, attempts: list[Attempt]) -> bool:
    """Whether a step that the model could not decide is worth holding against the rules of probability."""
    context, question = attempts[0].context, attempts[0].question
    may_be_special = context.line.is_conditional and not forms.is_numeric(question.right)
    if finding.status is Status.REFUTED or question.relation == "≈" or may_be_special or names_a_law(question):
        return False
    if _has_odd_density(question):
        return True
    if finding.status is not Status.INCONCLUSIVE:
        return False
    rule = rules.attempt(Attempt(context, question, Approach(Source.ANY_LAW), Reading()))
    return any(a.status is Status.REFUTED or a.has_no_value for a in ([rule] if rule else attempts))


def _has_odd_density(question: Question) -> bool:
    """Whether a density on the right is of a power, as p(σ³) is."""
    calls = (node for node in question.right.walk() if node.kind is Kind.CALL)
    densities = (call for call in calls if forms.is_density(call) or call.parts[0].is_name("p"))
    items = (item for density in densities for part in forms.arguments(density) for item in part)
    return any(item.kind is Kind.POWER and item not in question.left.walk() for item in items)


def _failed(attempts: list[Attempt], around: Surroundings) -> Finding:
    first = attempts[0]
    if all(_names_something(attempt) for attempt in attempts if attempt.problem) and first.problem:
        return _naming(first)
    refuted = [attempt for attempt in attempts if attempt.status is Status.REFUTED]
    if not refuted:
        if any(_is_new_factor(attempt) for attempt in attempts):
            return Finding(Status.GIVEN, "it states the model", first)
        if first.has_no_value and (mend := as_rule(first) or revival(first)):
            return Finding(Status.REFUTED, f"the right side has no value: {first.verdict.reason}", first, mend)
        return inconclusive(first.verdict.reason, first)
    surest, its_doubts = _surest(refuted, around)
    # The counterexample must respect every definition, whichever attempt raised the fewest doubts.
    whole = replace(surest.approach, kept=frozenset())
    attempt = next((other for other in refuted if other.approach == whole), surest)
    mend = None
    if all(doubt.yields_to_repair or doubt.yields_to_swap for doubt in its_doubts):
        # An edit that holds whatever the defined names stand for is the quicker to find.
        mend = repair(surest) if its_doubts and surest is not attempt else None
        mend = mend or repair(attempt, bool(its_doubts))
    if its_doubts and not (
        mend and all(doubt.is_dispelled_by(mend.edit, attempt.question.left) for doubt in its_doubts)
    ):
        if _is_new_factor(attempt):
            return Finding(Status.GIVEN, "it states the model", attempt)
        firmest = min(its_doubts, key=lambda doubt: doubt.yields_to_repair)
        waits = all(doubt.yields_to_next for doubt in its_doubts)
        return Finding(Status.INCONCLUSIVE, firmest.reason, attempt, awaits_next=waits)
    return Finding(Status.REFUTED, attempt.verdict.reason, attempt, mend)


def _surest(refuted: list[Attempt], around: Surroundings) -> tuple[Attempt, list[Doubt]]:
    """The attempt with the fewest and the lightest doubts. One that was hard to decide is only a last resort."""
    found: list[tuple[Attempt, list[Doubt]]] = []
    for attempt in sorted(refuted, key=lambda attempt: attempt.undecided):
        if attempt.undecided and any(all(doubt.yields_to_repair for doubt in its) for _, its in found):
            break
        found.append((attempt, _doubts(attempt, around)))
        if not found[-1][1]:
            break
    return min(found, key=lambda pair: (not all(doubt.yields_to_repair for doubt in pair[1]), len(pair[1])))


def _is_new_factor(attempt: Attempt) -> bool:
    """Whether the step states a prior or a likelihood of which only other sections have said anything."""
    question, line = attempt.question, attempt.context.line
    if attempt.problem is None or question.left is not question.head or not is_factor(question.head):
        return False
    trace = attempt.problem.translator.trace
    sources = [drawn.line for drawn in trace.statements] + [fact.line for fact in trace.facts]
    is_recast = not trace.statements and bool(attempt.problem.right.free_symbols - attempt.problem.left.free_symbols)
    return bool(sources) and (is_recast or all(line.distance(source) is not Distance.NEAR for source in sources))


def _doubts(attempt: Attempt, around: Surroundings) -> list[Doubt]:
    found = list(doubts(attempt, around.seen, around.later))
    return found + [Doubt("the sides differ, but a sign may be missing between two rows")] * around.patched


def _is_unknown(side: Expr, tree: Node) -> bool:
    """Whether a side is no more than a name that has no meaning yet, such as p(θ | y), L(θ) or log p(y)."""
    side = side.args[0] if isinstance(side, sp.log | sp.exp) else side
    side = side.args[0] if isinstance(side, sp.log) else side
    last = factors_of(tree.bare)[-1].bare
    return isinstance(side, AppliedUndef) and last.kind is Kind.CALL


def _names_something(attempt: Attempt) -> bool:
    problem, question = attempt.problem, attempt.question
    if problem is None or attempt.approach.source is Source.ANY_LAW:
        return False
    if _is_unknown(problem.left, question.left) or _is_unknown(problem.right, question.right):
        return True
    is_new = problem.right.is_Symbol and question.right.bare.kind is Kind.NAME and not problem.left.has(problem.right)
    return is_new and problem.right not in problem.network.names and _is_label(attempt, question.right.bare)


def _is_label(attempt: Attempt, name: Node) -> bool:
    """Whether a lone name on the right is new, and so is being given to the left side."""
    context = attempt.context
    in_model = any(name.label in drawn.inputs for drawn in context.model.values()) or context.is_stated(name.label)
    in_chain = sum(name in forms.names_in(side.tree) for side in context.line.chain.sides if side.tree)
    return not in_model and in_chain == 1


def _naming(attempt: Attempt) -> Finding:
    """It is given, unless the model speaks of the same variables and yet could not be applied."""
    context, question, problem = attempt.context, attempt.question, attempt.problem
    assert problem is not None
    is_left = _is_unknown(problem.left, question.left)
    named = factors_of((question.left if is_left else question.right).bare)[-1].bare
    if named.kind is Kind.CALL and (forms.is_density(named) or forms.query_named(named)):
        other = question.right if is_left else question.left
        if forms.is_density(named) and sum(map(forms.is_density, other.walk())) > 1:
            return inconclusive("it is no general rule, and no model is stated for it", attempt)
        labels = {label.removesuffix("_bar") for label in context.usage.labels(named)}
        modelled = labels & context.model.keys() or any(map(context.is_stated, labels))
        if modelled and not is_factor(named):
            return inconclusive("the model does not give this a value", attempt)
        return Finding(Status.GIVEN, "no model is stated that it could be checked against", attempt)
    return given("it names something")
