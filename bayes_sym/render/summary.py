"""What is said of an answer, in whichever markup: its result, its value, the names it uses, and its verdict."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from decimal import Context

from sympy import Basic, Eq, Expr, Float, Rational, Symbol, count_ops

from bayes_sym.expressions.arrays import Element, Vector
from bayes_sym.expressions.exact import Value
from bayes_sym.expressions.queries import HPD, Density
from bayes_sym.families.composite import Kernel
from bayes_sym.families.law import Family, Law
from bayes_sym.render.order import is_decimal
from bayes_sym.render.phrases import Dots, Region
from bayes_sym.results import Answer, Claim, Decimals, Definition, Relation, Status, Step, Verdict

SHOWN_DIGITS = 6
_LONGEST_EXACT = 10**12
_LONGEST_LIST = 8
_MOST_OPERATIONS = 40


def targets(query: Density) -> list[Expr]:
    """The values at which a density is read."""
    return [target.rhs if isinstance(target, Eq) else target for target in query.subject]


def conclusion(claim: Claim) -> list[Step]:
    """The result as it is stated. A law is named, and a mass function or a density with no name is written out."""
    query, law = claim.query, claim.law
    formula = Step(query, Relation.EQUAL, _as_region(query, claim.expression), conditions=claim.support)
    if law is None or not isinstance(query, Density):
        return [formula]
    if isinstance(law, Kernel):
        kernel = replace(formula, relation=Relation.PROPORTIONAL, right=law.density(*targets(query)))
        return [formula if claim.closed_form else kernel]
    named = Step(Density(unvalued(query.subject), query.given), Relation.DISTRIBUTED, law)
    read_at_value = any(isinstance(target, Eq) for target in query.subject)
    mass = isinstance(law, Family) and law.supports[0].discrete and len(law.parameters) > 1
    return [named, formula] if read_at_value or mass else [named]


def unvalued(items: Iterable[Basic]) -> list[Basic]:
    return [item.lhs if isinstance(item, Eq) else item for item in items]


def _as_region(query: Expr, value: Basic) -> Basic:
    return Region(*value.args) if isinstance(query, HPD) and isinstance(value, Vector) else value


def used_definitions(claim: Claim, parts: Iterable[Basic]) -> list[Definition]:
    """Those that the parts use, directly or through one another."""
    needed: set[Symbol] = set().union(*(part.atoms(Symbol) for part in parts))
    used = []
    for definition in reversed(claim.definitions):
        name = definition.name
        if (name.array if isinstance(name, Element) else name) in needed:
            used.append(definition)
            needed |= definition.value.atoms(Symbol)
    return used[::-1]


def rounded(decimals: Decimals, digits: int) -> Basic:
    if isinstance(decimals, tuple):
        return Vector(*(rounded(entry, digits) for entry in decimals))
    number = Context(prec=digits, Emax=10**17, Emin=-(10**17)).create_decimal(decimals)
    # SymPy would write out every digit of 1e-1000000 on the way to a Float.
    mantissa, _, exponent = f"{number:e}".partition("e")
    return (
        Float(mantissa, digits + 5) * Float(10, digits + 9) ** int(exponent or 0)
        if abs(number.adjusted()) > 300
        else Float(str(number), digits + 5)
    )


def shortened(node: Basic) -> Basic:
    """With the unwieldy fractions that real data give rounded, and long lists cut short."""
    if isinstance(node, Vector) and len(node.args) > _LONGEST_LIST:
        node = Vector(*node.args[:3], Dots(), node.args[-1])
    if isinstance(node, Rational) and (
        abs(node.p) > _LONGEST_EXACT or (node.q > _LONGEST_EXACT**0.5 and not is_decimal(node))
    ):
        return rounded(str(Float(node, 20)), SHOWN_DIGITS)
    arguments = [shortened(argument) for argument in node.args]
    return node if arguments == list(node.args) else node.func(*arguments)


def abridged(value: Value) -> Basic:
    """A value to show. Only the ends of a long list are looked at."""
    if not isinstance(value, tuple):
        return shortened(value)
    kept = value if len(value) <= _LONGEST_LIST else (*value[:_LONGEST_LIST], value[-1])
    return shortened(Vector(*map(abridged, kept)))


def given_values(answer: Answer) -> list[Step]:
    return [Step(name, Relation.EQUAL, abridged(value)) for name, value in answer.point.items()]


def evaluation(answer: Answer, digits: int = SHOWN_DIGITS) -> list[Step]:
    """The result at the user's values, exactly where that is short, and then as a decimal."""
    claim = answer.claim
    steps = []
    if answer.at_point is not None:
        for step in conclusion(claim):
            exact = (
                claim.expand(step.right)
                if not any(isinstance(name, Element) for name, _ in claim.definitions)
                else step.right
            )
            right = shortened(exact)
            changed = right != exact and step.relation is Relation.EQUAL
            plain = not right.has(Float) and claim.closed_form and count_ops(right) <= _MOST_OPERATIONS
            if answer.value is None or step.relation is Relation.DISTRIBUTED or plain:
                steps.append(replace(step, right=right, relation=Relation.APPROXIMATE if changed else step.relation))
    if answer.value is None:
        return steps
    last = (steps or (conclusion(claim) if answer.at_point is None else []))[-1:]
    left = last[0].right if steps and last[0].relation is Relation.EQUAL else claim.query
    if last and last[0].relation is Relation.EQUAL and _is_written_out(last[0].right):
        return steps
    return [*steps, Step(left, Relation.APPROXIMATE, _as_region(claim.query, rounded(answer.value, digits)))]


def _is_written_out(value: Basic) -> bool:
    if isinstance(value, Vector | Region):
        return all(map(_is_written_out, value.args))
    return value.is_Integer or (value.is_Rational and is_decimal(value))


def with_own_conditions(step: Step, claim: Claim) -> Step:
    """Without those that are stated once for the whole result."""
    stated = (*claim.conditions, *claim.support)
    return replace(step, conditions=tuple(condition for condition in step.conditions if condition not in stated))


def family_name(law: Law | None) -> str | None:
    """A kernel is a formula, and no family."""
    return None if law is None or isinstance(law, Kernel) else law.name


def verdict_sentence(verdict: Verdict) -> str:
    if verdict.status is not Status.VERIFIED:
        return f"{verdict.status.capitalize()}: {verdict.reason.rstrip('.') or 'not verified'}."
    count = len(verdict.comparisons)
    points = f" at {count} point{'s' * (count > 1)}" if count else ""
    method = f" ({verdict.method})" if verdict.method else ""
    return f"Verified to {verdict.digits} digits{points}{method}."


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict of a whole is that of its weakest part."""
    rank = {Status.REFUTED: 0, Status.INCONCLUSIVE: 1}
    return min(verdicts, key=lambda verdict: (rank.get(verdict.status, 2), verdict.digits))
