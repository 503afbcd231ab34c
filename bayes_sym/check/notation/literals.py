"""The grammar of numbers, matrices and cases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bayes_sym.check.limits import LONGEST_NUMBER
from bayes_sym.check.notation import vocabulary as words
from bayes_sym.check.notation.atoms import Atom, Unreadable
from bayes_sym.check.notation.cursor import LAYOUT, trimmed
from bayes_sym.check.notation.tree import ABSENT, DOTS, Kind, Node, name

if TYPE_CHECKING:
    from bayes_sym.check.notation.parser import Parser


def numeral(parser: Parser, first: Atom) -> Node:
    digits = first.text
    while True:
        close = parser.position + 1 < len(parser.atoms) and not parser.atoms[parser.position + 1].spaced
        point = parser.text() == "." or (parser.text() == "," and not parser.listing and close)
        if parser.text().isdigit() and parser.text().isascii():
            if parser.atoms[parser.position].spaced and not (parser.text(1) + parser.text(2)).isdigit():
                break
        elif not (point and parser.text(1).isdigit() and "." not in digits):
            break
        digits += parser.next().text
        if len(digits) > LONGEST_NUMBER:
            raise Unreadable(f"a number has more than {LONGEST_NUMBER} digits")
    following = parser.atoms[parser.position].inside or () if parser.text() in ("(", "[", r"\{") else ()
    is_event = parser.text() == "_" or any(atom.text in words.RELATIONS for atom in following)
    if digits == "1" and (is_event or (first.bold and following)):
        return name("𝟙")
    return Node(Kind.NUMBER, digits, (), first.token, first.bold)


def rows(parser: Parser, kind: str, inside: Sequence[Atom]) -> Node:
    lines = [row for row in _split(inside, "\\\\") if row]
    if kind == "cases":
        return Node(Kind.ROWS, kind, tuple(_case(parser, row) for row in lines))
    lists = (
        Node(Kind.LIST, "", tuple(parser.inner(cell) if cell else DOTS for cell in _split(row, "&"))) for row in lines
    )
    matrix = Node(Kind.ROWS, "matrix", tuple(lists))
    return Node(Kind.FUNCTION, "det", (matrix,)) if kind == "determinant" else matrix


def _case(parser: Parser, row: list[Atom]) -> Node:
    """A value and its condition, which is absent after "otherwise"."""
    cut = next((k for k, atom in enumerate(row) if atom.text == "&" or atom.kind == "prose"), len(row))
    if any(atom.kind == "prose" and ("$" in atom.text or atom.text == "or") for atom in row):
        raise Unreadable("a case is stated in words")
    marks = [replace(atom, text=",", kind="") if atom.text == "and" else atom for atom in row[cut:]]
    condition = trimmed([atom for atom in marks if atom.kind not in ("prose", "word") and atom.text not in LAYOUT])
    return Node(
        Kind.LIST, "", (parser.inner(trimmed(row[:cut])), parser.inner(condition, True) if condition else ABSENT)
    )


def _split(atoms: Sequence[Atom], mark: str) -> list[list[Atom]]:
    pieces: list[list[Atom]] = [[]]
    for atom in atoms:
        if atom.text == mark:
            pieces.append([])
        else:
            pieces[-1].append(atom)
    return pieces
