"""The grammar of integrals and derivatives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from bayes_sym.check.notation.atoms import Atom, Malformed, Unreadable
from bayes_sym.check.notation.cursor import ENDS_TERM
from bayes_sym.check.notation.scripts import Parse
from bayes_sym.check.notation.tree import ABSENT, Kind, Node, bracketed, number

if TYPE_CHECKING:
    from bayes_sym.check.notation.parser import Parser


def integral(parser: Parser) -> Node:
    """After the ∫. The differential may stand last, first, in a numerator, or nowhere."""
    below, above = parser.scripts()
    if parser.at_differential():
        variable = _differential(parser)
        ended = parser.text() in ("", "+", "-", "=")
        return Node(Kind.INTEGRAL, "", (number(1) if ended else parser.term(), variable, below, above))
    start = parser.position
    parser.integrals += 1
    body = parser.sum()
    parser.integrals -= 1
    if parser.at_differential():
        return Node(Kind.INTEGRAL, "", (body, _differential(parser), below, above))
    variable = ABSENT
    for above_bar in (k + 1 for k in range(start, parser.position - 2) if parser.atoms[k].text == r"\frac"):
        numerator, denominator = (atom.inside or () for atom in parser.atoms[above_bar : above_bar + 2])
        marks = [k for k, atom in enumerate(numerator[:-1]) if atom.text == "d"]
        if marks and not variable and not (denominator and denominator[0].text == "d"):
            variable = parser.inner(numerator[marks[-1] + 1 :])
            rest = numerator[: marks[-1]] or (replace(numerator[0], text="1", kind=""),)
            parser.atoms[above_bar] = replace(parser.atoms[above_bar], inside=rest)
    if body.kind is Kind.SUM or variable:
        if parser.integrals:
            raise Unreadable("an integral has no differential")
        parser.position = start
        body = parser.signed(parser.term)
    return Node(Kind.INTEGRAL, "", (body, variable, below, above))


def _differential(parser: Parser) -> Node:
    parser.next()
    variable = parser.primary()
    while parser.text() in ("_", "^", "'"):
        variable = parser.postfix(variable) or variable
    return variable.bare


def derivative(above: Sequence[Atom], below: Sequence[Atom], parse: Parse) -> Node | None:
    """dᵏf/dxᵏ, or the operator alone. None if the fraction is no derivative."""
    if not (above and len(below) > 1 and above[0].text in ("d", "∂") and below[0].text == above[0].text):
        return None
    if below[1].kind != "letter" and below[1].text[0] not in "({\\":
        return None
    order, rest = 1, above[1:]
    if rest[1:] and rest[0].text == "^":
        degree = parse(rest[1].inside or rest[1:2])
        if degree.kind is not Kind.NUMBER or degree.text not in tuple("123456"):
            raise Unreadable("the order of a derivative is not a small number")
        order, rest = int(degree.text), rest[2:]
    starts = [k for k, atom in enumerate(below) if atom.text == below[0].text]
    variables = [parse(below[k + 1 : end]) for k, end in zip(starts, [*starts[1:], len(below)], strict=True)]
    if order > len(variables):
        last = variables.pop()
        missing = order - len(variables)
        power = last.parts[1].text if last.kind is Kind.POWER else "1"
        if power == str(2 * missing) and last.parts[0].is_name("sigma", "tau", "s"):
            variables += [last.having(last.parts[0], number(2))] * missing
        elif power == str(missing):
            variables += [last.parts[0]] * missing
        else:
            is_plain = power.isdigit() and (last.kind is Kind.NAME or last.parts[0].kind is Kind.NAME)
            raise (Malformed if is_plain and power != "1" else Unreadable)("the orders of a derivative do not agree")
    operator = Node(Kind.PREFIX, "∂", (Node(Kind.LIST, "", tuple(variable.bare for variable in variables)), ABSENT))
    return bracketed(Node(Kind.PRODUCT, "", (operator, bracketed(parse(rest))))) if rest else operator


def is_slashed_derivative(parser: Parser) -> bool:
    term = list(takewhile(lambda text: text not in ENDS_TERM, map(parser.text, range(20))))
    return ("/", "d") in pairwise(term[:-1]) and term[0] != "/" and parser.text(-2) in (*ENDS_TERM, "|")


def slashed_derivative(parser: Parser, sign: str) -> Node:
    """∂f/∂θ, up to the end of the term."""
    start = end = parser.position - 1
    while parser.text() not in (*ENDS_TERM, "|"):
        end = parser.position if parser.text() == "/" and parser.text(1) == sign and end == start else end
        parser.next()
    found = derivative(parser.atoms[start:end], parser.atoms[end + 1 : parser.position], parser.inner)
    if not found:
        raise Unreadable(f"{sign} is not expected there")
    return found
