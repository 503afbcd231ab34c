"""The pieces of a formula, with its brackets nested."""

from __future__ import annotations

from dataclasses import dataclass, replace

from bayes_sym.check.documents.tokens import Token
from bayes_sym.check.limits import DEEPEST_NESTING
from bayes_sym.check.notation import vocabulary as words
from bayes_sym.errors import InputError


class Unreadable(InputError):
    """A formula, or one side of it, that cannot be read. The rest of the document is not affected."""


class Malformed(Unreadable):
    """One that is known notation, wrongly written, as d²f/dx³ is."""


@dataclass(frozen=True)
class Atom:
    """A sign, digit, letter, command or word; or, with ``inside``, a pair of brackets or an environment."""

    text: str
    token: Token
    inside: tuple[Atom, ...] | None = None
    kind: str = ""
    """"letter", "word" or "prose". Of brackets, the one that closes them."""
    bold: bool = False
    spaced: bool = False
    """Whether any space stands before it."""


def check_depth(depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise Unreadable(f"its brackets are nested more than {DEEPEST_NESTING} deep")


def nested(flat: list[Atom], depth: int) -> tuple[Atom, ...]:
    """Pair the brackets. Any kind closes any other, as in [0, 1). One without a partner is left as a sign."""
    found: list[Atom] = []
    opened: list[int] = []
    for atom in flat:
        if atom.inside is None and not atom.kind and atom.text in words.BRACKETS:
            opened.append(len(found))
            check_depth(depth + len(opened))
        elif opened and not atom.kind and atom.text in words.BRACKETS.values():
            start = opened.pop()
            found[start:] = [replace(found[start], inside=tuple(found[start + 1 :]), kind=atom.text)]
            continue
        found.append(atom)
    return tuple(found)
