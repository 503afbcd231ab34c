"""What stands inside P(…) when it is made of events: unions, intersections, complements, and the + and − of a test."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from bayes_sym.check.notation.atoms import Atom, Unreadable
from bayes_sym.check.notation.tree import Kind, Node, name
from bayes_sym.check.notation.vocabulary import word_set

Parse = Callable[[Sequence[Atom]], Node]

HEADS = word_set("P Pr ℙ Prob prob pr PP p")
POSITIVE = name("+")
_OR = word_set(r"∪ \vee \lor ∨ or")
_AND = word_set(r"∧ , and \&")
_WITHOUT = word_set(r"\setminus \backslash \smallsetminus ∖")
_NOT = word_set(r"\neg \lnot ¬ ~ ! not no")
_COMPLEMENTS = word_set(r"c C \complement ∁ 𝒸 𝒞")
_BARS = ("|", "∣")


def complement(event: Node) -> Node:
    return Node(Kind.EVENT, "¬", (event,))


def read(atoms: Sequence[Atom], parse: Parse) -> Node | None:
    """None unless it uses a sign that only events have."""
    if not _has_set_signs(atoms):
        return None
    bars = [k for k, atom in enumerate(atoms) if atom.text in _BARS]
    try:
        if len(bars) != 1:
            return _event(atoms, parse)
        return Node(Kind.GIVEN, "|", (_event(atoms[: bars[0]], parse), _event(atoms[bars[0] + 1 :], parse)))
    except Unreadable:
        return None


def _has_set_signs(atoms: Sequence[Atom]) -> bool:
    texts = ["|", *(atom.text for atom in atoms), "|"]
    ends = {*_BARS, *_AND}
    for k, atom in enumerate(atoms):
        before, after = texts[k], texts[k + 2]
        is_sign = atom.text in ("+", "-") and before in ends and after in ends
        is_prefix = atom.text in _NOT and before in ends
        is_marked = atom.text in ("^", "_") and _mark(atoms[: k + 2]) in ("-", "¬")
        is_inner = atom.text in ("(", "{", "[") and before not in ("^", "_") and _has_set_signs(atom.inside or ())
        if is_sign or is_prefix or is_marked or is_inner or atom.kind == "prose" or atom.text in _OR | _WITHOUT:
            return True
    return False


def _mark(atoms: Sequence[Atom]) -> str:
    """The complement or the sign at the end of Aᶜ, A₁ᶜ, (A ∪ B)ᶜ or T⁻."""
    if len(atoms) < 3 or atoms[-2].text not in ("^", "_"):
        return ""
    text = "".join(atom.text for atom in atoms[-1].inside or atoms[-1:])
    base = atoms[-5] if len(atoms) > 4 and atoms[-4].text == "_" else atoms[-3]
    is_set = base.text == "(" and any(atom.text in _OR | _AND for atom in base.inside or ())
    if not (is_set or base.kind == "word" or (base.text.isupper() and len(base.text) == 1)):
        return ""
    return text if text in ("+", "-") else "¬" * (text in _COMPLEMENTS and atoms[-2].text == "^")


def _parted(atoms: Sequence[Atom], signs: frozenset[str]) -> list[list[Atom]]:
    parts: list[list[Atom]] = [[]]
    for atom in atoms:
        if atom.text in signs:
            parts.append([])
        else:
            parts[-1].append(atom)
    return parts


def _event(atoms: Sequence[Atom], parse: Parse) -> Node:
    if not atoms:
        raise Unreadable("something is missing")
    for signs, sign in ((frozenset(","), "∩"), (_OR, "∪"), (_WITHOUT, "∩"), (_AND, "∩")):
        first, *rest = parts = _parted(atoms, signs)
        if rest:
            events = [_event(part, parse) for part in parts]
            return Node(Kind.EVENT, sign, (events[0], *(complement(e) if signs is _WITHOUT else e for e in events[1:])))
    if len(first) == 1:
        return _single(first[0], parse)
    if first[0].text in _NOT or (len(first) == 2 and first[0].text in (r"\bar", r"\overline")):
        return complement(_event(first[1:], parse))
    if (mark := _mark(first)) and len(first) in (3, 5):
        event = _event(first[:-2], parse)
        if mark == "¬":
            return complement(event)
        positive = replace(event, text=f"{event.text}_plus")
        return positive if mark == "+" else complement(positive)
    return parse(first)


def _single(atom: Atom, parse: Parse) -> Node:
    if atom.text in ("+", "-"):
        return POSITIVE if atom.text == "+" else complement(POSITIVE)
    if atom.text in ("(", "{", "[", r"\{") and atom.inside:
        return _event(atom.inside, parse)
    if atom.kind != "prose":
        return parse([atom])
    if not re.fullmatch(r"[\w\s'-]+", atom.text):
        raise Unreadable("an event is stated in words")
    denial, _, rest = atom.text.partition(" ")
    return complement(name(rest.replace(" ", ""))) if rest and denial in _NOT else name(atom.text.replace(" ", ""))
