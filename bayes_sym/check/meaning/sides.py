"""The two sides of a step, and the head of the chain that they are in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sympy import Add, Expr

from bayes_sym.check.meaning import algebra, calculus, forms, laws
from bayes_sym.check.meaning.reading import Unclear
from bayes_sym.check.notation.tree import OVER, Kind, Node, factors_of
from bayes_sym.families.law import Pdf

if TYPE_CHECKING:
    from bayes_sym.check.meaning.translator import Translator


@dataclass(frozen=True)
class Question:
    left: Node
    relation: str
    """"=", "∝" or "≈". After a ~, the left side is the density and the relation is "="."""
    right: Node
    head: Node
    """The first side of the chain, which says what it is about."""
    of_laws: bool = False
    """Whether the chain has had a ~, so that its sides are laws."""


def _ends_in_laws(side: Node) -> bool:
    terms = side.bare.parts if side.bare.kind is Kind.SUM else (side.bare,)
    return all(forms.family_of(factors_of(term)[-1]) and OVER not in factors_of(term) for term in terms)


def subject(t: Translator, head: Node) -> tuple[Expr, ...]:
    """The values at which the density that heads the chain is read."""
    items = forms.arguments(head)[0] if head.kind is Kind.CALL and not forms.query_named(head) else []
    items = [item.parts[-1] if item.kind is Kind.RELATION and item.text == "=" else item for item in items]
    return tuple(algebra.array(t, item) if item.kind is Kind.LIST else t(item) for item in items)


def _unmentioned(t: Translator, kernel: Node, law: Node) -> tuple[Expr, ...]:
    """In exp(−aθ²/2) ∝ N(0, 1/a), the variable is the one name that the law does not have."""
    others = {node.label: node for node in forms.names_in(kernel) if not node.is_name("e", "pi")}
    for node in forms.names_in(law):
        others.pop(node.label, None)
    return tuple(map(t, others.values())) if len(others) == 1 and forms.family_of(law) not in (None, "Beta") else ()


def side(t: Translator, question: Question, tree: Node) -> Expr:
    is_law = question.of_laws and tree is not question.head
    if not (is_law or _ends_in_laws(tree)):
        return t(tree)
    values = subject(t, question.head) or _unmentioned(t, question.left, tree)
    with t.scope(subject=values):
        if not is_law or forms.is_density(tree):
            return t(tree)
        if not values:
            raise Unclear("a law stands without a variable")
        law = laws.law(t, tree, None, values[0])
    if len(law.supports) != len(values):
        raise Unclear(f"{law.name} is a law of {len(law.supports)} variable(s)")
    return Pdf(law, *values)


def _is_antiderivative(question: Question) -> bool:
    """Whether the left side is an indefinite integral, whose variable is still there on the right."""
    left, nodes = question.left.bare, (*question.left.walk(), *question.right.walk())
    if left.kind is not Kind.INTEGRAL or not left.parts[1] or left.parts[2]:
        return False
    binders = [
        n for n in nodes if n.kind is Kind.INTEGRAL or forms.is_density(n) or forms.query_named(n) or forms.family_of(n)
    ]
    return len(binders) == 1 and left.parts[1] in forms.names_in(question.right)


def translated(t: Translator, question: Question) -> tuple[Expr, Expr]:
    if not (t.evaluates and _is_antiderivative(question)):
        return side(t, question, question.left), side(t, question, question.right)
    integrand, written = question.left.bare.parts[:2]
    variable, bound = calculus.bind(t, written)
    with t.scope(bound=bound):
        terms = [term for term in Add.make_args(t(question.right)) if term.has(variable)]
        return t(integrand), calculus.differentiated(Add(*terms), variable)
