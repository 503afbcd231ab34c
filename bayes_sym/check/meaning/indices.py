"""The index of a ∑ or a ∏, and how far it runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sympy import Expr, S

from bayes_sym.check.meaning import forms, names
from bayes_sym.check.meaning.reading import Unclear
from bayes_sym.check.meaning.usage import RUNNING, index_of
from bayes_sym.check.notation.tree import Kind, Node

if TYPE_CHECKING:
    from bayes_sym.check.meaning.translator import Translator


def uses(node: Node, letter: str) -> bool:
    """Whether an index occurs outside any sum of its own."""
    if node.kind is Kind.NAME and node.text == letter:
        return True
    for part in node.parts:
        if node.kind is Kind.PRODUCT and part.kind is Kind.PREFIX and part.text in RUNNING:
            own = index_of(part)
            if own.text == letter if own else letter in forms.FREE_INDICES:
                return False
        if uses(part, letter):
            return True
    return False


def index(t: Translator, prefix: Node, body: Sequence[Node]) -> str | None:
    """The index that is written under the sign, or else the one that is left free in the body."""
    if written := index_of(prefix):
        return written.label
    subscripts = (part for factor in body for node in forms.names_in(factor) for part in node.parts)
    return next((part.text for part in subscripts if part.is_name(*"ijkt") and part.text not in t.ranges), None)


def limits_of(t: Translator, prefix: Node, body: Sequence[Node], letter: str) -> tuple[Expr, Expr] | None:
    """None where the index is a variable that runs over all its values."""
    below, above = prefix.parts
    indexed = [n for factor in body for n in forms.names_in(factor) if any(uses(part, letter) for part in n.parts)]
    lo = t.plain(below) if below and below.kind is Kind.NUMBER else S.One
    if below.kind is Kind.LIST or (below.kind is Kind.RELATION and below.text not in ("=", "≥", "≤ ≤", "∈")):
        raise Unclear(f"the range of a {prefix.text} cannot be understood")
    if below.kind is Kind.RELATION and below.text == "≤ ≤":
        return t.plain(below.parts[0]), t.plain(below.parts[2])
    if below.kind is Kind.RELATION and below.text == "∈" and indexed:
        raise Unclear(f"a {prefix.text} runs over a set")
    if below.kind is Kind.RELATION and below.text != "∈":
        if below.parts[1].kind is Kind.GIVEN:
            raise Unclear(f"the range of a {prefix.text} cannot be understood")
        lo = t.plain(below.parts[1])
        if not above and not indexed:
            return lo, S.Infinity
    if above:
        return lo, t.plain(above)
    if not indexed:
        return None if letter not in forms.FREE_INDICES else (lo, names.size_of(t, "", 0, letter))
    label, lowered = t.context.usage.split(indexed[0], {letter})
    axis = next((k for k, part in enumerate(lowered) if uses(part, letter)), 0)
    return lo, names.size_of(t, label, axis, letter)
