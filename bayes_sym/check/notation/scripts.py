"""Subscripts and superscripts: indices, labels, powers and marks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from bayes_sym.check.notation.atoms import Atom, Unreadable
from bayes_sym.check.notation.tree import ABSENT, Kind, Node, bracketed, name, number

Parse = Callable[..., Node]

_MARKS = {"·": "star", r"\star": "star", "'": "prime", r"\dagger": "dagger", "+": "plus"}


def subscripts(atoms: Sequence[Atom], parse: Parse) -> tuple[Node, ...]:
    """x_{ij} and α_{0j} have two subscripts each; θ_{MAP} and y_{12} have one."""
    texts = [atom.text for atom in atoms]
    if not all(atom.kind in ("letter", "word", "prose") or atom.text.isdigit() for atom in atoms):
        if all(text in ("·", ".", "+") for text in texts[1:]) and len(texts) > 1:
            return (name(texts[0]), name("dot"))
        return (name(_MARKS[texts[0]]),) if len(texts) == 1 and texts[0] in _MARKS else parse(atoms, True).items
    is_word = (len(texts) > 2 and texts != list("ijk")) or (len(texts) == 2 and not set(texts) & set("ijklt"))
    if is_word and all(len(text) == 1 and text.isalpha() for text in texts):
        return (name("".join(texts)),)
    found: list[Node] = []
    for atom in atoms:
        if atom.text.isdigit() and found and found[-1].kind is Kind.NUMBER:
            found[-1] = number(found[-1].text + atom.text)
        else:
            text = "".join(filter(str.isalnum, atom.text))
            found.append(Node(Kind.NUMBER if text.isdigit() else Kind.NAME, text or "mark", (), atom.token))
    return tuple(found)


def _positive_part(bracket: Node) -> Node:
    """(x − c)⁺ is max(x − c, 0)."""
    both = bracketed(Node(Kind.LIST, "", (bracket.parts[0], number(0))))
    return bracketed(Node(Kind.PRODUCT, "", (Node(Kind.PREFIX, "max", (ABSENT, ABSENT)), both)))


def raised(node: Node, atoms: Sequence[Atom], parse: Parse) -> Node:
    """A power, a transpose, or a mark that makes a new name, as in θ*, y^new and θ⁽ᵗ⁾."""
    texts = [atom.text for atom in atoms]
    if not texts:
        return node
    if texts in (["T"], ["⊤"]) or (texts == ["'"] and node.kind is not Kind.NAME):
        return Node(Kind.POSTFIX, "⊤", (node,))
    if texts in (["-", "T"], ["-", "⊤"]):
        return Node(Kind.POSTFIX, "⊤", (Node(Kind.POWER, "", (node, Node(Kind.NEGATIVE, "", (number(1),)))),))
    if texts == ["+"] and node.kind is Kind.BRACKET and node.parts[0].kind is Kind.SUM:
        return _positive_part(node)
    if node.kind is Kind.NAME:
        if texts[0] in _MARKS and (len(texts) == 1 or texts[0] != "+"):
            marked = replace(node, text=f"{node.text}_{_MARKS[texts[0]]}")
            return raised(marked, atoms[1:], parse) if atoms[1:] else marked
        if "".join(texts) in ("new", "rep", "obs", "old", "post", "prior") or (
            len(atoms) == 1 and atoms[0].kind == "word"
        ):
            return replace(node, text=f"{node.text}_{''.join(texts)}")
    exponent = parse(atoms)
    if (
        exponent.kind is Kind.NAME
        and exponent.text.endswith("_bar")
        and atoms[0].text == r"\overline"
        and exponent.text[:-4] in ("n", "k", "m", "r")
        and not exponent.parts
    ):
        return Node(Kind.FUNCTION, "rising", (node, name(exponent.text[:-4])))
    if exponent.kind is Kind.FUNCTION and exponent.text == "average" and not exponent.parts[0].parts:
        return Node(Kind.FUNCTION, "rising", (node, exponent.parts[0]))
    if node.kind is Kind.NAME and exponent.kind is Kind.BRACKET and exponent.text == "()":
        if node.is_name("psi"):
            return name("polygamma", exponent.bare)
        if exponent.bare.is_name("t", "s", "k", "m", "i", "j") or exponent.bare.kind is Kind.NUMBER:
            return replace(node, text=f"{node.text}_at{exponent.label}")
        if exponent.bare.kind is Kind.SUM and exponent.bare.parts[0].is_name("t", "s"):
            return replace(node, text=f"{node.text}_at{exponent.label}")
    if exponent.kind in (Kind.LIST, Kind.GIVEN, Kind.RELATION):
        raise Unreadable("a superscript is no number")
    return Node(Kind.POWER, "", (node, exponent))
