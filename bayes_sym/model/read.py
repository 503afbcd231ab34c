"""Reading models, queries and claims. The text is parsed, never run."""

from __future__ import annotations

import re

from lark import Token, Tree
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from bayes_sym.errors import InputError, Place
from bayes_sym.expressions.arrays import Each, Element
from bayes_sym.expressions.conditions import conjuncts, for_all
from bayes_sym.expressions.queries import Density
from bayes_sym.expressions.supports import Shape
from bayes_sym.families.law import Law, Pdf
from bayes_sym.model.assemble import assemble
from bayes_sym.model.formulas import Formulas
from bayes_sym.model.laws import Laws, names_a_law
from bayes_sym.model.network import Draw, Network, Plate
from bayes_sym.model.questions import Questions
from bayes_sym.model.shapes import Inference
from bayes_sym.model.syntax import Node, Source, called, is_tree, parse, parts


def read_model(text: str, source: str = "model") -> Network:
    statements = _Statements(Source(text, source))
    for statement in parts(parse(statements.source, "model")):
        getattr(statements, f"read_{statement.data}")(*statement.children)
    return statements.network()


class _Statements(Formulas):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.draws: list[Draw] = []
        self.definitions: dict[Symbol, Expr] = {}
        self.assumptions: list[Boolean] = []
        self.shapes: dict[Symbol, Shape] = {}
        self.places: dict[Symbol | Boolean, Place] = {}

    def network(self) -> Network:
        indices = {plate.symbol for draw in self.draws for plate in draw.plates}
        for draw in self.draws:
            loose = {
                i for entry in draw.law.atoms(Element) for i in entry.indices if i in draw.inputs
            } - self.places.keys()
            if stray := sorted(map(str, loose | (indices & (draw.inputs | set(draw.symbols))))):
                cause = f"{stray[0]} is an index, but this statement has no 'for {stray[0]} in 1..n'."
                raise InputError(cause, self.places[draw.symbols[0]])
        return assemble(self.draws, self.definitions, self.assumptions, self.shapes, self.places)

    def _plates(self, loops: Tree) -> tuple[Plate, ...]:
        plates = tuple(Plate(*limits) for limits in self.loops(loops))
        if any(plate.first != 1 for plate in plates) or len({plate.symbol for plate in plates}) < len(plates):
            raise self.error("A plate runs from 1, with an index of its own: for i in 1..n.", loops)
        return plates

    def _introduced(self, node: Node, plates: tuple[Plate, ...]) -> Symbol:
        """The name that a statement is about, indexed by exactly its plates."""
        value, indices = self.value(node), tuple(plate.symbol for plate in plates)
        symbol = value.array if isinstance(value, Element) else value
        if not isinstance(symbol, Symbol):
            raise self.error("Expected a name here. Only pi and oo are reserved.", node)
        if value != Element(symbol, *indices):
            stem, inside = re.sub(r"_\w$", "", symbol.name), ", ".join(map(str, indices)) or "i"
            raise self.error(
                f"Write {stem}[{inside}] ... for {inside[0]} in 1..n, or a plain name like {stem}_1.", node
            )
        if symbol in self.places:
            raise self.error(f"{symbol} is defined twice.", node)
        self.places[symbol] = self.source.place(node)
        return symbol

    def read_draw(self, conditional: Tree, law_node: Node, loops: Tree) -> None:
        nodes, plates = parts(parts(conditional)[0]), self._plates(loops)
        if len(nodes) == 1 and is_tree(nodes[0], "group"):
            nodes = parts(parts(nodes[0])[0])
        symbols = tuple(self._introduced(node, plates) for node in nodes)
        law = Laws(self, [self.value(node) for node in nodes]).law(law_node)
        if len(law.supports) != len(symbols):
            raise self.error(f"{law.name} is a law of {len(law.supports)} variable(s), not {len(symbols)}.", nodes[0])
        self.draws.append(Draw(symbols, law, plates))

    def read_definition(self, conditional: Tree, loops: Tree) -> None:
        items, plates = self.listed(conditional), self._plates(loops)
        for item in items:
            if not is_tree(item, "comparison") or parts(item)[1:-1] != ["="]:
                raise self.error("Expected 'name ~ Family(...)', 'name = formula' or 'assume condition'.", item)
            name, _, formula = parts(item)
            if names_a_law(formula):
                raise self.error("A distribution follows ~, not =.", parts(item)[1])
            value = self.value(formula)
            for plate in reversed(plates):
                value = Each(value, plate)
            self.definitions[self._introduced(name, plates)] = value

    def read_assumption(self, items: Tree, loops: Tree) -> None:
        bare: list[Node] = []
        for item in parts(items):
            if isinstance(item, Token) and item is not parts(items)[-1]:
                bare.append(item)
                continue
            # In 'assume a, b > 0' the comparison is of both.
            shared = [
                Tree("comparison", [name, *parts(item)[1:]]) if is_tree(item, "comparison") else name for name in bare
            ]
            for node in (*shared, item):
                for condition in conjuncts([self.event(node)]):
                    self.assumptions.append(for_all(condition, self.loops(loops)))
                    self.places[self.assumptions[-1]] = self.source.place(node)
            bare = []

    def read_declaration(self, items: Tree, kind: Node) -> None:
        rank = {"vector": 1, "matrix": 2}.get(called(kind) or "")
        if rank is None or len(sizes := self.listed(parts(kind)[1])) != rank:
            raise self.error("Declare a shape as vector(d) or matrix(n, p).", kind)
        self.shapes.update(dict.fromkeys(map(self.name, parts(items)), tuple(map(self.value, sizes))))


def _parse_claim(text: str, network: Network, name: str) -> tuple[Questions, Tree, Token | None, Node]:
    questions = Questions(Source(text, name), network)
    conditional, sign, right = parts(parse(questions.source, "claim"))
    return questions, conditional, sign, right


def _well_shaped(built: Basic, questions: Questions) -> Basic:
    """Check the use of arrays, and give a size to any family of arrays that has none."""
    inference = Inference(questions.network.shapes)
    inference.shapes.update(
        dict.fromkeys(questions.network.names - inference.shapes.keys() - questions.network.definitions.keys(), ())
    )
    try:
        inference.any_shape(questions.network.expand(built))
        return built.xreplace(inference.resolved({}))
    except InputError as error:
        raise questions.source.error(error.cause, 0) from None


def read_query(text: str, network: Network) -> Expr:
    questions, conditional, sign, _ = _parse_claim(text, network, "query")
    if sign is not None:
        raise questions.error(f"A query has no '{sign}'. To have a formula judged, use check.", sign)
    return _well_shaped(questions.whole(conditional), questions)


def read_expression(text: str, network: Network, name: str = "formula") -> Basic:
    """Any formula or condition."""
    questions, conditional, sign, _ = _parse_claim(text, network, name)
    items = questions.listed(conditional)
    if sign is not None or len(items) > 1:
        raise questions.error("Expected one formula.", sign or items[1])
    return questions.any(items[0])


def read_sides(text: str, network: Network) -> tuple[Expr, str, Basic]:
    """``E[theta | x] = ...``, ``theta | x ~ Beta(...)`` or ``p(theta | x) ∝ ...``, as left, relation and right."""
    questions, conditional, sign, right = _parse_claim(text, network, "claim")
    if sign == "~":
        density = questions.density(conditional)
        return density, "~", _law_of(density, right, questions)
    first, *others = questions.listed(conditional)
    if sign is None and is_tree(first, "comparison") and parts(first)[1:-1] in (["="], ["=="], ["≈"]):
        first, sign, right = parts(first)
    if sign is None or others:
        raise questions.error("A claim is 'left = right', 'left ∝ right' or 'variable | data ~ Family(...)'.", first)
    sides = (_well_shaped(questions.value(side), questions) for side in (first, right))
    return next(sides), str(sign)[0], next(sides)


def read_answer(text: str, query: Expr, network: Network) -> Basic:
    """A formula or a law, as the answer to the query."""
    questions, conditional, sign, _ = _parse_claim(text, network, "formula")
    if isinstance(query, Density) and sign is None and names_a_law(node := questions.listed(conditional)[0]):
        return _law_of(query, node, questions)
    return _well_shaped(read_expression(text, network), questions)


def _law_of(density: Density, node: Node, questions: Questions) -> Law:
    law = Laws(questions, density.targets).law(node)
    if len(law.supports) != len(density.targets):
        raise questions.error(f"{law.name} is a law of {len(law.supports)} variable(s).", node)
    return _well_shaped(Pdf(law, *density.targets), questions).law
