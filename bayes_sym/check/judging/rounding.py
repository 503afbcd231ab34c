"""A decimal holds to the digits shown."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

from sympy import Rational

from bayes_sym.check.judging.numbers import CLOSE, Gauge, is_close
from bayes_sym.check.meaning import forms
from bayes_sym.check.meaning.outline import Distance
from bayes_sym.check.meaning.sides import Question
from bayes_sym.check.meaning.usage import trees_of
from bayes_sym.check.notation.tree import TIMES, Kind, Node, factors_of
from bayes_sym.results import Comparison, Status, Verdict

if TYPE_CHECKING:
    from bayes_sym.check.judging.attempts import Attempt

MOST_DECIMALS = 12
RECALLED = 30
"""Chains before a step, in which its decimals may have been stated as data."""
NOTE = "decimals as rounded to the digits shown"


def places(number: Node) -> int:
    return len(number.text.replace(",", ".").partition(".")[2])


def bare_number(side: Node) -> tuple[Node, int] | None:
    """The digits and the power of ten in 0.47, −3, 2.9 × 10⁻¹⁸ or 47%."""
    side = side.bare.parts[0] if side.bare.kind is Kind.NEGATIVE else side.bare
    if side.kind is Kind.POSTFIX and side.text == "%" and side.parts[0].kind is Kind.NUMBER:
        return side.parts[0], -2
    first, *rest = (factor for factor in factors_of(side) if factor != TIMES)
    if first.kind is not Kind.NUMBER or len(rest) > 1:
        return None
    if not rest:
        return first, 0
    power = (
        rest[0].parts[1].label.replace("minus", "-")
        if rest[0].kind is Kind.POWER and rest[0].parts[0].text == "10"
        else ""
    )
    return (first, int(power)) if power.lstrip("-").isdigit() and len(power) < 5 else None


def tolerance(question: Question) -> Fraction:
    """Half a unit in the last place of a right side that is a decimal. After ≈, a whole number is rounded too."""
    found = bare_number(question.right)
    is_percentage = any(node.text == "%" for node in question.right.walk())
    if found is None or not (places(found[0]) or is_percentage or question.relation == "≈") or question.relation == "∝":
        return Fraction(0)
    zeros = (
        0
        if places(found[0]) or question.relation != "≈"
        else len(found[0].text) - len(found[0].text.rstrip("0") or "0")
    )
    return Fraction(10) ** (found[1] + zeros - places(found[0])) / 2


def decimals(side: Node) -> Iterator[Node]:
    return (node for node in side.walk() if node.kind is Kind.NUMBER and places(node))


def is_coarse(number: Node) -> bool:
    """Whether it has one significant digit. Inside a formula such a one is far more often exact than rounded."""
    return len(number.text.lstrip("0.,")) < 2


def _is_exact(comparison: Comparison) -> bool:
    return "[" not in comparison.left and is_close(Decimal(comparison.left), Decimal(comparison.right))


def is_to_whole_number(attempt: Attempt) -> bool:
    """Whether it is like 384.16 = 385, as a size is written."""
    right, found = attempt.question.right, attempt.verdict.counterexample
    if found is None or not (right.kind is Kind.NUMBER and right.text.isdigit() and len(right.text) > 1):
        return False
    is_number = found.left.lstrip("-").replace(".", "", 1).isdigit() and forms.is_numeric(attempt.question.left)
    return is_number and abs(Decimal(found.left) - int(right.text)) < 1 - CLOSE


def rounded_results(attempt: Attempt) -> set[str]:
    new = {node.text for node in decimals(attempt.question.right)} - {n.text for n in decimals(attempt.question.left)}
    if tolerance(attempt.question):
        is_exact = bool(attempt.verdict.comparisons) and all(map(_is_exact, attempt.verdict.comparisons))
        return set() if is_exact else new
    # Inside a formula, 0.1 or 0.01 is a datum. Taken as rounded, it would excuse later errors of up to a half.
    return {text for text in new if len(text.lstrip("0.,")) > 1} if NOTE in attempt.notes else set()


def _may_be_rounded(question: Question, earlier: set[str]) -> list[Node]:
    """New decimals on the right, but for the 0.5 and 0.25 of a formula; and on either side, earlier results."""
    on_left = {node.text for node in decimals(question.left)}
    is_value = forms.is_numeric(question.right) or question.relation == "≈" or bool(forms.laws_in(question.right))
    found = [
        node
        for node in decimals(question.right)
        if node.text not in on_left and (is_value or (places(node) > 1 and node.text[-2:] not in ("25", "75")))
    ]
    again = [node for side in (question.left, question.right) for node in decimals(side) if node.text in earlier]
    return list({id(node): node for node in (*found, *again)}.values())[:MOST_DECIMALS]


def reconsider(attempt: Attempt, earlier: set[str]) -> None:
    """Overturn a refutation if rounding its decimals can account for the difference."""
    counterexample, question = attempt.verdict.counterexample, attempt.question
    numbers = _may_be_rounded(question, earlier)
    if attempt.problem is None or counterexample is None or not numbers:
        return
    gauges = [Gauge(counterexample, entry) for entry in range(1, counterexample.left.count(",") + 2)]
    # An entry of a list or a parameter of a law is a result, whatever its digits.
    are_results = question.relation == "≈" or question.right.bare.kind is Kind.LIST or forms.laws_in(question.right)
    is_alone = bare_number(question.right) is not None
    coarse = [n for n in numbers if is_coarse(n) and not (are_results or (is_alone and n.text not in earlier))]
    fine = [number for number in numbers if number not in coarse]
    if fine and all(_is_within_rounding(attempt, gauge, fine) for gauge in gauges):
        attempt.verdict = Verdict(Status.VERIFIED, method=attempt.verdict.method)
        attempt.notes.append(NOTE)
        return
    data = _written_before(attempt) - earlier
    coarse = [number for number in coarse if number.text not in data]
    if coarse and all(_is_within_rounding(attempt, gauge, fine + coarse) for gauge in gauges):
        attempt.coarse = " or ".join(dict.fromkeys(number.text for number in coarse))


def _written_before(attempt: Attempt) -> set[str]:
    line = attempt.context.line
    before = attempt.context.document.lines[max(line.position - RECALLED, 0) : line.position]
    trees = (tree for other in before if line.distance(other) is Distance.NEAR for tree in trees_of(other.chain))
    return {node.text for tree in trees for node in decimals(tree)}


def _is_within_rounding(attempt: Attempt, gauge: Gauge, numbers: list[Node]) -> bool:
    if attempt.problem is None or (found := gauge.sides(attempt.problem)) is None:
        return False
    slack = Decimal(0)
    for number in numbers:
        half = Rational(1, 2 * 10 ** places(number))
        moved = (gauge.sides(attempt.posed(nudges={id(number): sign * half})) for sign in (1, -1))
        slack += max((abs(pair[0] - pair[1] - found[0] + found[1]) for pair in moved if pair), default=0)
    return abs(found[0] - found[1]) <= slack
