"""Syntax tree to query: formulas that may ask a model for densities, expectations and estimates."""

from __future__ import annotations

from lark import Token, Tree
from sympy import And, Basic, Eq, Expr, S, Symbol

from bayes_sym.errors import did_you_mean
from bayes_sym.expressions import queries
from bayes_sym.expressions.arrays import Element, fresh
from bayes_sym.expressions.conditions import conjuncts
from bayes_sym.expressions.queries import Density, Under
from bayes_sym.families.law import Divergence, Pdf
from bayes_sym.model.formulas import Formulas
from bayes_sym.model.laws import Laws
from bayes_sym.model.network import Network
from bayes_sym.model.syntax import Node, Source, called, is_tree, parts

_PLAIN = ("E", "Var", "Cov", "P", "Pr", "Entropy", "MGF", "Mode", "Median")
_WITH_ARGUMENT = ("MGF", "Quantile", "HPD")


class Questions(Formulas):
    """Builds formulas about one model."""

    def __init__(self, source: Source, network: Network) -> None:
        super().__init__(source)
        self.network = network

    def whole(self, conditional: Node) -> Expr:
        """A query standing alone, where ``theta | x`` asks for the density."""
        items, given = parts(conditional)
        if given is None and len(parts(items)) == 1:
            built = self.any(parts(items)[0])
            if isinstance(built, Expr) and built.has(queries.Query, Divergence, Pdf):
                return built
        return self.density(conditional)

    def density(self, conditional: Node) -> Density:
        items, given = parts(conditional)
        nodes = parts(items)
        if len(nodes) == 1 and is_tree(nodes[0], "group"):
            nodes = parts(parts(nodes[0])[0])
        return Density(self._targets(nodes, given), self._given(given))

    def _targets(self, nodes: list[Node], given: Node | None) -> list[Basic]:
        targets: dict[Expr, Basic] = {}
        for node in nodes:
            target = self.any(node)
            variable = self._variable(target.lhs if isinstance(target, Eq) else target, node)
            observed = [item.lhs if isinstance(item, Eq) else item for item in self._given(given)]
            if (
                variable in targets
                or variable in observed
                or (isinstance(variable, Element) and variable.array in observed)
            ):
                raise self.error(f"{variable} appears twice in this query.", node)
            targets[variable] = target
        return list(targets.values())

    def _variable(self, built: Basic, node: Node) -> Expr:
        if not isinstance(built, Expr):
            raise self.error("For the probability of an event, write P[...].", node)
        self._needs_a_variable(built, node)
        if not isinstance(built, Symbol | Element):
            raise self.error("Name this in the model (u = ...), and ask for u. For a product, write *.", node)
        return built

    def _needs_a_variable(self, built: Basic, node: Node) -> None:
        if not self.network.expand(built).free_symbols & self.network.variables:
            known = [symbol.name for symbol in (*self.network.draw_of, *self.network.definitions)]
            name = min(map(str, built.free_symbols), default=str(built))
            hint = did_you_mean(name, known) or f" The model has {', '.join(known) or 'none'}."
            raise self.error(f"{name} is no random variable of the model.{hint}", node)

    def _given(self, items: Node | None) -> list[Basic]:
        given: list[Basic] = []
        for node in parts(items) if items else ():
            for item in conjuncts([self.any(node)]):
                if isinstance(item, Symbol) and item in self.network.constants:
                    continue
                if isinstance(item, Eq) and item.lhs in self.network.constants and item.rhs.is_number:
                    raise self.error(f"{item.lhs} is a constant. Give its value with --at, or at=.", node)
                self._needs_a_variable(item, node)
                if isinstance(item, Expr):
                    self._variable(item, node)
                elif isinstance(item, Eq) and not self.network.expand(item.lhs).free_symbols & self.network.variables:
                    item = Eq(item.rhs, item.lhs, evaluate=False)
                given.append(item)
        return list(dict.fromkeys(given))

    def _subscript(self, array: Node, conditional: Tree) -> Expr:
        if isinstance(array, Token) and array in _PLAIN and Symbol(array) not in self.network.shapes:
            return self._query(array, None, conditional)
        if called(array) in _WITH_ARGUMENT and len(listed := self.listed(parts(array)[1])) == 1:
            return self._query(parts(array)[0], listed[0], conditional)
        if isinstance(array, Token) and array in _WITH_ARGUMENT:
            raise self.error(f"Give the level, as in {array}(0.9)[...].", array)
        if isinstance(array, Token) and Symbol(array) not in self.network.names:
            inside = [self.any(node).free_symbols for node in parts(parts(conditional)[0])]
            if parts(conditional)[1] is not None or (len(array) > 1 and self.network.variables.intersection(*inside)):
                known = (*_PLAIN, *_WITH_ARGUMENT[1:])
                hint = did_you_mean(array, known) or f" There are {', '.join(known)}."
                raise self.error(f"{array} is no query.{hint}", array)
        return super()._subscript(array, conditional)

    def _call(self, function: Node, conditional: Tree, loops: Tree) -> Basic:
        if not isinstance(function, Token) or loops.children:
            return super()._call(function, conditional, loops)
        if function == "p":
            return self.density(conditional)
        if function in _PLAIN:
            return self._query(function, None, conditional)
        if function not in ("pdf", "KL", "under"):
            return super()._call(function, conditional, loops)
        items = self.listed(conditional)
        if function == "pdf" and len(items) > 1:
            values = [self.value(item) for item in items[1:]]
            bound = [value if isinstance(value, Symbol) else Symbol("x") for value in values]
            law = Laws(self, bound).law(items[0])
            if len(law.supports) == len(values):
                return Pdf(law, *values)
        if function == "KL" and len(items) == 2:
            return Divergence(*(Laws(self, [Symbol("x")]).law(item) for item in items))
        if function == "under" and len(items) == 3:
            variable = self.name(items[1])
            return Under(self.value(items[0]), variable, Laws(self, [variable]).law(items[2]))
        raise self.error("Write pdf(law, value), KL(law, law) or under(query, variable, law).", function)

    def _query(self, name: Token, argument: Node | None, conditional: Tree) -> Expr:
        items, given_items = parts(conditional)
        nodes, given = parts(items), self._given(given_items)
        if name == "Entropy":
            return queries.Entropy(self._targets(nodes, given_items), given)
        if name in ("P", "Pr"):
            event = And(*map(self.event, nodes))
            self._needs_a_variable(event, items)
            return queries.Probability(event, given)
        if len(nodes) != (2 if name == "Cov" else 1):
            raise self.error(f"{name} takes {'two formulas' if name == 'Cov' else 'one formula'}.", name)
        subjects = [self.value(node) for node in nodes]
        for subject, node in zip(subjects, nodes, strict=True):
            self._needs_a_variable(subject, node)
        if name == "Cov":
            return queries.Covariance(subjects, given)
        if name in ("E", "Var"):
            return (queries.Expectation if name == "E" else queries.Variance)(subjects[0], given)
        if name == "MGF":
            if argument is None and Symbol("t") in self.network.names:
                other = fresh("suw", self.network.names)
                raise self.error(f"The model uses t. Name another variable: MGF({other})[...].", name)
            return queries.MGF(Symbol("t") if argument is None else self.value(argument), subjects[0], given)
        variable = self._variable(subjects[0], nodes[0])
        if name == "Mode":
            return queries.Mode(variable, given)
        level = S.Half if argument is None else self.value(argument)
        if level.is_number and not 0 < level < 1:
            raise self.error("The level is a probability between 0 and 1, such as 0.95.", argument or name)
        return (queries.HPD if name == "HPD" else queries.Quantile)(level, variable, given)
