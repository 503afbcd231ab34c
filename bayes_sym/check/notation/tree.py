"""The syntax tree of one side of a step. It keeps what was written; ambiguities are left for the reader."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from bayes_sym.check.documents.tokens import Token


class Kind(Enum):
    """With what a node's text and parts hold."""

    NUMBER = auto()  # the digits
    NAME = auto()  # the stem with its accents, as x_bar; the subscripts
    SIGN = auto()  # "·" or "/" among factors, "…", "∞", or "" for a part that is absent
    SUM = auto()  # the terms
    NEGATIVE = auto()
    PRODUCT = auto()  # factors, signs and prefixes, as written
    FRACTION = auto()
    POWER = auto()
    POSTFIX = auto()  # "!", "⊤" or "%"
    BRACKET = auto()  # the opening and closing signs; the content
    CALL = auto()  # a name, and the bracket after it. It may yet be a product
    FUNCTION = auto()  # the function's name in the model language; the arguments
    PREFIX = auto()  # ∑, ∏, log, lim, ∂ and the like, whose reach is open; what stands below and above
    INTEGRAL = auto()  # integrand, variable, lower and upper limit
    BETWEEN = auto()  # [F]ₐᵇ: F, a, b
    LIST = auto()
    GIVEN = auto()  # "|", ";" or "‖"; what stands before and after
    RELATION = auto()  # the signs, with spaces between; the sides
    EVENT = auto()  # "∪", "∩" or "¬", inside P(…); the events
    ROWS = auto()  # "matrix" or "cases"; a list for each row


@dataclass(frozen=True)
class Node:
    kind: Kind
    text: str = ""
    parts: tuple[Node, ...] = ()
    token: Token | None = field(default=None, compare=False, repr=False)
    bold: bool = field(default=False, compare=False, repr=False)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.kind, self.text, self.parts))

    @cached_property
    def size(self) -> int:
        return 1 + sum(part.size for part in self.parts)

    def __bool__(self) -> bool:
        return self.kind is not Kind.SIGN or bool(self.text)

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.parts[::-1]

    def having(self, *parts: Node) -> Node:
        return replace(self, parts=parts)

    def is_name(self, *texts: str) -> bool:
        """Whether it is a name without subscripts, and one of these if any are given."""
        return self.kind is Kind.NAME and not self.parts and (not texts or self.text in texts)

    @property
    def bare(self) -> Node:
        """Without the brackets around it."""
        return self.parts[0].bare if self.kind is Kind.BRACKET and self.text[0] in "([{\\" else self

    @property
    def items(self) -> tuple[Node, ...]:
        """The members of a list, or else the node alone."""
        return self.parts if self.kind is Kind.LIST else (self,) if self else ()

    @property
    def label(self) -> str:
        """A name with its subscripts, as ``mu_0``; any other node as a word that can be part of a name."""
        if self.kind is Kind.NAME:
            return "_".join([self.text, *(part.label for part in self.parts)])
        if self.kind is Kind.NEGATIVE:
            return "minus" + self.parts[0].label
        return "".join(part.label for part in self.parts) or "".join(filter(str.isalnum, self.text))


ABSENT = Node(Kind.SIGN)
DOTS = Node(Kind.SIGN, "…")
TIMES = Node(Kind.SIGN, "·")
OVER = Node(Kind.SIGN, "/")
INFINITY = Node(Kind.SIGN, "∞")


def number(value: int | str) -> Node:
    return Node(Kind.NUMBER, str(value))


def name(text: str, *subscripts: Node) -> Node:
    return Node(Kind.NAME, text, subscripts)


def bracketed(node: Node) -> Node:
    return Node(Kind.BRACKET, "()", (node,))


def product(factors: Sequence[Node]) -> Node:
    alone = len(factors) == 1 and factors[0].kind is not Kind.PREFIX
    return factors[0] if alone else Node(Kind.PRODUCT, "", tuple(factors))


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.parts if node.kind is Kind.PRODUCT else (node,)


def conditional(node: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """What stands before a bar or semicolon, and all that stands after."""
    if node.kind is not Kind.GIVEN:
        return node.items, ()
    before, after = conditional(node.parts[1])
    return node.parts[0].items, (*before, *after)
