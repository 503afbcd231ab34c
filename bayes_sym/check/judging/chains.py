"""Walks a document's chains and blames the line that is wrong.

A step passes if it follows from the line before it or from the last good one, so one slip costs one line.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

from sympy import Symbol

from bayes_sym.check.judging import premises, steps
from bayes_sym.check.judging.attempts import Attempt, Comparer
from bayes_sym.check.judging.candidates import Mend
from bayes_sym.check.judging.clock import OutOfTime, time_limit
from bayes_sym.check.judging.equations import Solving
from bayes_sym.check.judging.events import Events
from bayes_sym.check.judging.findings import Finding, given, inconclusive
from bayes_sym.check.judging.memory import remember
from bayes_sym.check.judging.repairs import repair
from bayes_sym.check.limits import STEP_SECONDS
from bayes_sym.check.meaning import forms
from bayes_sym.check.meaning.context import Context, Document
from bayes_sym.check.meaning.definitions import Definition
from bayes_sym.check.meaning.models import subject_side
from bayes_sym.check.meaning.outline import Distance, Line
from bayes_sym.check.meaning.reading import Source
from bayes_sym.check.meaning.sides import Question
from bayes_sym.check.meaning.usage import index_range, trees_of
from bayes_sym.check.notation.chains import Side, is_step
from bayes_sym.check.notation.tree import Node, number
from bayes_sym.errors import BayesSymError
from bayes_sym.results import Status

_WEAKEST_FIRST = ("∝", "≈", "=")
_ZERO = number(0)
LONG_FORMULA = 7
"""Nodes."""


@dataclass
class Judged:
    context: Context
    left: Side
    side: Side
    head: Node | None
    of_laws: bool
    finding: Finding

    @property
    def relation(self) -> str:
        """As written, or ∝ if the side was compared with an earlier one across a ∝."""
        attempt = self.finding.attempt
        return "∝" if attempt and attempt.question.relation == "∝" and self.finding.against else self.side.relation


@dataclass
class Mark:
    """A side that later ones are compared with, and the weakest relation since."""

    tree: Node
    side: Side
    relation: str = "="

    def after(self, relation: str) -> Mark:
        return replace(self, relation=min(self.relation, relation, key=_WEAKEST_FIRST.index))


@dataclass
class Progress:
    """How far a chain has got."""

    line: Line
    head: Node | None
    side: Side
    previous: Mark | None = None
    good: Mark | None = None
    of_laws: bool = False
    seen: frozenset[Symbol] = frozenset()
    judged: list[Judged] = field(default_factory=list)


def _opening(line: Line, side: Side, of_laws: bool = False) -> Progress:
    tree = side.tree and not premises.is_in_words(side) and (forms.density_of(side.tree) if of_laws else side.tree)
    mark = Mark(tree, side) if tree else None
    return Progress(line, tree or None, side, mark, mark, of_laws)


def _is_named(line: Line, earlier: Progress) -> bool:
    return line.is_named_in_words and earlier.judged[-1].context.line.chain.formula is not line.chain.formula


class Walker:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.comparer = Comparer()
        self.progress: Progress | None = None
        self.solving = Solving()
        self.events = Events()

    def walk(self, lines: Iterable[Line]) -> list[Judged]:
        return [judged for line in lines if not index_range(line.chain) for judged in self._chain(line)]

    def _chain(self, line: Line) -> Iterator[Judged]:
        context, sides = Context(self.document, line), line.chain.sides
        earlier = self.progress
        is_near = earlier is not None and line.distance(earlier.line) is Distance.NEAR
        if earlier and is_near and line.chain.continues and not _is_named(line, earlier):
            progress = earlier
        else:
            progress = _opening(line, sides[0])
        for position, side in enumerate(sides[1:], 1):
            if not is_step(side.relation):
                progress = _opening(line, side)
                continue
            if side.relation == "~":
                progress = _opening(
                    line, sides[subject_side(line.chain)] if position > 1 else progress.side, of_laws=True
                )
            judged = Judged(
                context, progress.side, side, progress.head, progress.of_laws, self._timed(context, progress, position)
            )
            judged.left = judged.finding.against or judged.left
            self._advance(progress, judged, position)
            yield judged
        if progress.judged:
            self._remember_chances(context, progress)
            with suppress(BayesSymError):
                remember(context, progress.head, [(j.side, j.finding) for j in progress.judged])
            if line.chain.formula.display or not (earlier and earlier.line.chain.formula.display and len(sides) == 2):
                self.progress = progress

    def _remember_chances(self, context: Context, progress: Progress) -> None:
        equal = list(takewhile(lambda judged: judged.side.relation in ("=", "≈"), progress.judged))
        if equal and progress.head:
            sides = [progress.head, *(judged.side.tree for judged in equal if judged.side.tree)]
            self.events.remember(context, sides, [judged.finding for judged in equal])

    def _timed(self, context: Context, progress: Progress, position: int) -> Finding:
        try:
            with time_limit(STEP_SECONDS):
                return self._step(context, progress, position)
        except OutOfTime:
            return inconclusive(f"it takes longer than the limit of {STEP_SECONDS:g} seconds")
        except BayesSymError as error:
            return inconclusive(error.cause.rstrip("."))
        except (RecursionError, MemoryError):
            return inconclusive("it is too large")
        except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError, NotImplementedError) as error:
            # SymPy's ways of refusing a formula that is well formed but senseless, such as a sum up to a matrix.
            if os.environ.get("BAYES_SYM_DEBUG"):
                raise
            return inconclusive(f"it has no meaning that can be evaluated ({type(error).__name__})")

    def _advance(self, progress: Progress, judged: Judged, position: int) -> None:
        side, status = judged.side, judged.finding.status
        relation = side.relation if side.relation in _WEAKEST_FIRST else "="
        progress.judged.append(judged)
        progress.side = side
        if (attempt := judged.finding.attempt) and attempt.problem and attempt.approach.source is not Source.ANY_LAW:
            progress.seen |= attempt.problem.left.free_symbols
        progress.good = progress.good and progress.good.after(relation)
        if side.tree is None or premises.is_in_words(side):
            progress.previous = None
        elif (
            status is Status.GIVEN
            and (premises.defined_here(judged.context, position) or side.tree.text == "0")
            and progress.good
        ):
            progress.previous = progress.previous and progress.previous.after(relation)
        else:
            progress.previous = Mark(side.tree, side)
            if (status in (Status.VERIFIED, Status.GIVEN) and not judged.finding.notes) or progress.good is None:
                progress.good = progress.previous
        if progress.head is None and progress.previous:
            progress.head = progress.previous.tree

    def _step(self, context: Context, progress: Progress, position: int) -> Finding:
        line = context.line
        side = line.chain.sides[position]
        if line in self.document.models.declaring and (side.relation == "~" or position == 1):
            return given("it states the model")
        if premises.is_in_words(side):
            return given("it states nothing to compute")
        if side.is_malformed:
            return Finding(Status.REFUTED, f"the right side has no value: {side.fault}")
        if side.tree is None:
            return inconclusive(f"cannot read the right side: {side.fault}")
        if side.relation == ":=" or premises.defined_here(context, position):
            return given("it is a definition")
        is_first = progress.previous is not None and progress.previous.side is line.chain.sides[position - 1]
        if (definition := premises.defined_here(context, position - 1)) and (
            is_first or progress.previous is None or not _is_query(progress.previous.tree)
        ):
            return self._definition(context, definition, side.tree)
        if progress.previous is None and progress.good is None:
            before = progress.side
            if before.tree is None and before.written and not premises.is_in_words(before):
                return inconclusive(f"cannot read the left side: {before.fault}")
            if line.chain.continues and position == 1 and not line.is_named_in_words:
                return inconclusive("there is no formula before it that it could go on from")
            return given("it names something")
        return self._compared(context, progress, position)

    def _question(self, progress: Progress, mark: Mark, side: Side) -> Question:
        assert side.tree is not None and progress.head is not None
        relation = mark.after(side.relation if side.relation in _WEAKEST_FIRST else "=").relation
        return Question(mark.tree, relation, side.tree, progress.head, progress.of_laws)

    def _compared(self, context: Context, progress: Progress, position: int) -> Finding:
        sides = context.line.chain.sides
        side, marks = sides[position], [mark for mark in (progress.previous, progress.good) if mark]
        marks = marks[:1] if marks[0].tree is marks[-1].tree else marks
        later = frozenset(
            label for other in sides[position + 1 :] if other.tree for label in context.usage.labels(other.tree)
        )
        around = steps.Surroundings(progress.seen, later, side.patched or marks[0].side.patched)
        of_events = [self.events.judge(context, self._question(progress, mark, side)) for mark in marks]
        for mark, found in zip(marks, of_events, strict=True):
            if found and found.status is Status.VERIFIED:
                return self._passed(progress, mark, found)
        if of_events[0]:
            return of_events[0]
        results = []
        for mark in marks:
            results.append(self.comparer.compare(context, self._question(progress, mark, side)))
            if results[-1][0].status is Status.VERIFIED:
                return self._passed(progress, mark, steps.concluded(results[-1], around))
        last = progress.judged[-1].finding if progress.judged else None
        finding = steps.concluded(results[0], around)
        if len(results) > 1 and last:
            from_good = steps.concluded(results[1], around) if finding.status is not Status.REFUTED else None
            if from_good and from_good.status is Status.REFUTED and last.attempt is None:
                finding = replace(from_good, against=marks[1].side)
            elif last.status is Status.REFUTED and not any(a.status is Status.REFUTED for a in results[1]):
                finding = inconclusive("it does not follow from the wrong line before it", finding.attempt)
        if finding.status is Status.VERIFIED or finding.attempt is None:
            return finding
        return self._as_equation(context, finding, not progress.judged or progress.judged[-1].side.tree == _ZERO)

    def _passed(self, progress: Progress, mark: Mark, finding: Finding) -> Finding:
        last = progress.judged[-1].finding if progress.judged else None
        if (
            last
            and mark is not progress.previous
            and last.awaits_next
            and last.attempt
            and _rests_on_same(last.attempt, finding.attempt)
        ):
            last.status, last.reason, last.mend = Status.REFUTED, last.attempt.verdict.reason, repair(last.attempt)
        if mark is not progress.previous:
            finding.against = mark.side
            finding.reason = "it does not rest on the line before it"
        elif (
            progress.good
            and progress.good.tree is not mark.tree
            and last
            and (last.status is Status.REFUTED or last.notes)
        ):
            finding.notes.append("it follows from the line before it, but carries on a slip")
        return finding

    def _as_equation(self, context: Context, finding: Finding, opens: bool) -> Finding:
        attempt = finding.attempt
        assert attempt is not None
        if finding.status is Status.GIVEN or attempt.problem is None:
            return finding
        if finding.status is Status.REFUTED and _is_too_close(attempt, finding.mend):
            return finding
        is_in_system = (
            opens and finding.mend is None and premises.is_in_system(attempt, self.solving.is_on(context.line))
        )
        if not (is_in_system or premises.is_equation(attempt, opens, _shows_identity(attempt, finding.mend))):
            return finding
        labels = frozenset(label for tree in trees_of(context.line.chain) for label in context.usage.labels(tree))
        as_written = attempt if attempt.problem.right == 0 else self.comparer.posed(context, attempt.question, labels)
        return self.solving.judge(as_written) or given("it is an assumption, or an equation to be solved")

    def _definition(self, context: Context, definition: Definition, value: Node) -> Finding:
        name = context.line.chain.sides[definition.side].tree
        assert name is not None
        if not definition.parameters and self.solving.is_unknown(context.line, definition.key):
            attempt = self.comparer.posed(context, Question(name, "=", value, name), frozenset([definition.key]))
            if finding := self.solving.judge(attempt):
                return finding
        if question := premises.as_likelihood(context, definition, value):
            finding = steps.judge(self.comparer, context, question, steps.Surroundings())
            if finding.status in (Status.VERIFIED, Status.REFUTED):
                reason = "it is" if finding.status is Status.VERIFIED else "it is not"
                return replace(finding, reason=f"{reason} the likelihood of the model")
        earlier = premises.restated(context, definition)
        if earlier is None or not context.line.chain.formula.display:
            return given("it is a definition")
        question = Question(earlier.value, "=", value, name)
        finding = steps.judge(self.comparer, context, question, steps.Surroundings())
        if finding.status is Status.VERIFIED:
            return replace(finding, reason=f"it agrees with line {earlier.line.number}")
        if finding.status is Status.REFUTED and finding.attempt and finding.attempt.has_no_value:
            return finding
        is_copy = premises.are_alike(earlier.value, value) or finding.mend is not None
        differs = finding.status is Status.REFUTED or (finding.attempt and finding.attempt.status is Status.REFUTED)
        if differs and is_copy and not context.line.is_redefining:
            return replace(finding, status=Status.REFUTED, reason=f"it contradicts line {earlier.line.number}")
        return given("it is a definition")


def _shows_identity(attempt: Attempt, mend: Mend | None) -> bool:
    """Renaming a symbol can make an identity of many a true equation, but hardly of one that rests on definitions."""
    rests_on_definitions = bool(attempt.problem and attempt.problem.translator.trace.definitions)
    return mend is not None and (rests_on_definitions or not mend.edit.renames)


def _is_too_close(attempt: Attempt, mend: Mend | None) -> bool:
    """Whether a long formula is one sign, digit or symbol away from what the definitions give. That is no chance."""
    if mend is None or attempt.problem is None or not attempt.problem.translator.trace.definitions:
        return False
    question = attempt.question
    is_update = question.left in forms.names_in(question.right)
    return question.right.size >= LONG_FORMULA and not (mend.edit.is_omission or is_update)


def _rests_on_same(doubted: Attempt, held: Attempt | None) -> bool:
    """Whether a step that held has confirmed the model and the earlier lines under which another failed."""
    if held is None or held.problem is None or doubted.problem is None:
        return False
    one, other = doubted.problem.translator.trace, held.problem.translator.trace
    distant = {d for d in one.definitions if doubted.context.line.distance(d.line) is not Distance.NEAR}
    return {*one.statements, *one.facts, *distant, *one.guesses} <= {
        *other.statements,
        *other.facts,
        *other.definitions,
        *other.guesses,
    }


def _is_query(tree: Node) -> bool:
    return bool(forms.query_named(tree) or forms.is_density(tree))
