"""The single edits that turn a slip back into what was meant, likeliest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from bayes_sym.check.meaning import forms
from bayes_sym.check.meaning.chances import is_chance
from bayes_sym.check.notation.sets import complement
from bayes_sym.check.notation.tree import TIMES, Kind, Node, bracketed, name, number, product


class Edit(NamedTuple):
    rank: int
    side: Node
    """The whole side after the edit."""
    phrase: str
    """With a {} for each of the nodes."""
    nodes: tuple[Node, ...] = ()
    renames: bool = False
    """Whether it puts one symbol in the place of another symbol or of a number."""
    is_telling: bool = True
    """Whether it shows what was meant. To put the right number for a quite different one does not."""

    @property
    def is_omission(self) -> bool:
        return self.phrase.startswith("leave out")

    @property
    def is_swap(self) -> bool:
        """Whether it puts one symbol in the place of another."""
        return self.renames and bool(self.nodes) and all(node.kind is Kind.NAME for node in self.nodes)


class Scope(NamedTuple):
    """The names that an edit may bring in, and those that only the edited side has."""

    symbols: Sequence[Node]
    farther: Sequence[Node]
    """Those that are only tried in the place of another name."""
    strangers: Sequence[Node]


def edits(side: Node, scope: Scope) -> list[Edit]:
    swaps = [
        Edit(rank, _swapped(side, stranger, symbol), "write {} for {}", (symbol, stranger), True)
        for rank, symbols in ((0, scope.symbols), (2, scope.farther))
        for stranger in scope.strangers
        for symbol in symbols
        if symbol != stranger
    ]
    return sorted([*swaps, *_within(side, scope), *_of_whole(side, scope.symbols, 0)], key=lambda edit: edit.rank)


def _swapped(node: Node, old: Node, new: Node) -> Node:
    return (
        new if node == old else node.having(*(_swapped(part, old, new) for part in node.parts)) if node.parts else node
    )


def _negated(node: Node) -> Node:
    return node.parts[0] if node.kind is Kind.NEGATIVE else Node(Kind.NEGATIVE, "", (node,))


def _plus(node: Node, term: Node) -> Node:
    return Node(Kind.SUM, "", (*(node.parts if node.kind is Kind.SUM else (node,)), term))


def _within(node: Node, scope: Scope) -> Iterator[Edit]:
    yield from _of_node(node, scope.symbols)
    if node.kind is Kind.NAME:
        for symbol in scope.farther:
            yield Edit(4 if symbol.text == "n" else 7, symbol, "write {} for {}", (symbol, node), True)
    for k, part in enumerate(node.parts):
        if node.kind is Kind.NAME or (node.kind is Kind.CALL and k == 0 and not _may_be_factor(node)):
            continue
        found = _within(part, scope)
        is_slot = (node.kind, k) == (Kind.POWER, 1) or node.kind in (Kind.FRACTION, Kind.LIST, Kind.FUNCTION)
        if is_slot or (node.kind is Kind.BRACKET and part.kind not in (Kind.LIST, Kind.GIVEN)):
            found = (edit for source in (found, _of_whole(part, scope.symbols, 1)) for edit in source)
        for edit in found:
            yield edit._replace(side=node.having(*node.parts[:k], edit.side, *node.parts[k + 1 :]))


def _may_be_factor(call: Node) -> bool:
    return not (forms.is_listing(call) or forms.query_named(call) or call.parts[0].text in ("Gamma", "p"))


def _of_whole(node: Node, symbols: Sequence[Node], delay: int) -> Iterator[Edit]:
    """Edits of a side, an exponent, a numerator or an argument as a whole."""
    if node.kind in (Kind.RELATION, Kind.SIGN, Kind.GIVEN, Kind.LIST, Kind.EVENT):
        return
    if node.kind is not Kind.NEGATIVE:
        yield Edit(1 + delay, _negated(bracketed(node)), "change the sign of {}", (node,))
    for term in (number(1), _negated(number(1))):
        yield Edit(3, _plus(node, term), "write {} for {}", (_plus(node, term), node))
    if node.kind in (Kind.SUM, Kind.PRODUCT):
        yield Edit(4, Node(Kind.POWER, "", (bracketed(node), number(2))), "square {}", (node,))
    if node.kind is not Kind.FRACTION and not forms.is_numeric(node):
        inverse = Node(Kind.POWER, "", (node if node.kind is Kind.BRACKET else bracketed(node), _negated(number(1))))
        yield Edit(4, inverse, "take the reciprocal of {}", (node,))
    yield from _scaled(node, symbols)
    for symbol in symbols:
        for term in (symbol, _negated(symbol)):
            yield Edit(
                6 + (node.kind is not Kind.SUM) + (term is not symbol),
                _plus(node, term),
                "write {} for {}",
                (_plus(node, term), node),
            )


def _scaled(node: Node, symbols: Sequence[Node]) -> Iterator[Edit]:
    for factor in (number(2), *symbols):
        rank = 3 if factor.text in ("2", "n") else 7
        yield Edit(rank, product([factor, TIMES, bracketed(node)]), "multiply {} by {}", (node, factor))
        yield Edit(rank + 1, Node(Kind.FRACTION, "", (node, factor)), "divide {} by {}", (node, factor))


def _of_node(node: Node, symbols: Sequence[Node]) -> Iterator[Edit]:
    match node.kind:
        case Kind.NEGATIVE:
            yield Edit(1, node.parts[0], "change the sign of {}", (node,))
        case Kind.SUM:
            for k, term in enumerate(node.parts):
                before, after = node.parts[:k], node.parts[k + 1 :]
                if term.kind is not Kind.NEGATIVE:
                    yield Edit(1, node.having(*before, _negated(term), *after), "change the sign of {}", (term,))
                yield Edit(2, node.having(*before, *after), "leave out {}", (term,))
                for edit in _scaled(term, symbols):
                    yield edit._replace(rank=edit.rank + 1, side=node.having(*before, edit.side, *after))
        case Kind.PRODUCT:
            for k, factor in enumerate(node.parts):
                if factor.kind not in (Kind.SIGN, Kind.PREFIX):
                    yield Edit(
                        4, node.having(*node.parts[:k], number(1), *node.parts[k + 1 :]), "leave out {}", (factor,)
                    )
            for k, pair in enumerate(pairwise(node.parts)):
                if all(any(name.text[0].isupper() for name in forms.names_in(factor)) for factor in pair):
                    yield Edit(
                        2, node.having(*node.parts[:k], *pair[::-1], *node.parts[k + 2 :]), "swap {} and {}", pair
                    )
        case Kind.NUMBER if node.text.isdigit():
            for other in (number(int(node.text) + 1), number(int(node.text) - 1))[: 1 + (node.text != "0")]:
                yield Edit(2, other, "write {} for {}", (other, node))
            for symbol in symbols:
                yield Edit(2 if symbol.text == "n" else 5, symbol, "write {} for {}", (symbol, node), True)
        case Kind.SIGN if node.text == "∞":
            yield Edit(5, _negated(node), "change the sign of {}", (node,))
        case Kind.NAME:
            yield from _of_name(node, symbols)
        case Kind.FRACTION:
            yield Edit(3, node.having(*node.parts[::-1]), "turn {} upside down", (node,))
        case Kind.POWER if node.parts[0].text != "e":
            yield Edit(3, node.parts[0], "write {} for {}", (node.parts[0], node))
        case Kind.BRACKET if node.text == "()" and node.parts[0].kind is Kind.SUM:
            yield Edit(5, Node(Kind.POWER, "", (node, number(2))), "square {}", (node,))
        case Kind.FUNCTION if node.text == "root":
            yield Edit(4, bracketed(node.parts[0]), "leave out the root of {}", node.parts[:1])
        case Kind.PREFIX if node.text in ("∑", "∏"):
            sign = "∑∏".replace(node.text, "")
            yield Edit(2, replace(node, text=sign), f"write {sign} for {node.text}")


def _of_name(node: Node, symbols: Sequence[Node]) -> Iterator[Edit]:
    if node.parts and node.parts[-1].text in ("1", "n"):
        indexed = node.having(*node.parts[:-1], name("i"))
        yield Edit(1, indexed, "write {} for {}", (indexed, node))
    for term in (_negated(number(1)), number(1)):
        yield Edit(
            3 if node.text == "n" else 6, bracketed(_plus(node, term)), "write {} for {}", (_plus(node, term), node)
        )
    if node.is_name("x", "y"):
        yield Edit(1, node.having(name("i")), "write {} for {}", (node.having(name("i")), node))
    for symbol in symbols:
        if symbol != node:
            yield Edit(
                3 if forms.stem(symbol) == forms.stem(node) else 5, symbol, "write {} for {}", (symbol, node), True
            )
    if node.text not in ("e", "pi"):
        yield Edit(5, Node(Kind.POWER, "", (node, number(2))), "square {}", (node,))


def event_edits(side: Node, other: Node) -> Iterator[Edit]:
    """Those of a formula in the probabilities of events, which ``other`` is said to equal."""
    calls = [node for tree in (side, other) for node in tree.walk() if is_chance(node)]
    events = list(dict.fromkeys(node for call in calls for node in forms.names_in(call)))
    for call in filter(is_chance, side.walk()):
        for content in _other_events(call.parts[1].parts[0], events):
            edited = call.having(call.parts[0], call.parts[1].having(content))
            yield Edit(0, _replaced(side, call, edited), "write {} for {}", (edited, call))
    inside = {id(node) for call in calls for node in call.walk()} - set(map(id, calls))
    plain = (edit for edit in edits(side, Scope((), (), ())) if not any(id(node) in inside for node in edit.nodes))
    yield from (edit for edit in plain if not edit.is_omission)


def _replaced(node: Node, old: Node, new: Node) -> Node:
    return (
        new if node is old else node.having(*(_replaced(part, old, new) for part in node.parts)) if node.parts else node
    )


def _other_events(node: Node, events: Sequence[Node]) -> Iterator[Node]:
    if node.kind is Kind.NAME:
        yield from (complement(node), *(event for event in events if event != node))
        return
    if node.kind is Kind.GIVEN:
        yield node.having(*node.parts[::-1])
    elif node.text == "¬":
        yield node.parts[0]
    elif node.kind in (Kind.EVENT, Kind.LIST):
        yield Node(Kind.EVENT, "∩" if node.text == "∪" else "∪", node.parts)
    for k, part in enumerate(node.parts):
        yield from (node.having(*node.parts[:k], other, *node.parts[k + 1 :]) for other in _other_events(part, events))
