"""Syntax tree to law: a family with its parameters, a mixture, a kernel, a truncation."""

from __future__ import annotations

from collections.abc import Sequence

from lark import Token, Tree
from sympy import Dummy, Expr, S, Symbol

from bayes_sym.errors import did_you_mean
from bayes_sym.expressions.arrays import Vector
from bayes_sym.expressions.supports import Range
from bayes_sym.families import families
from bayes_sym.families.composite import Component, DiscreteKernel, Kernel, Mixture, Shifted, Truncated
from bayes_sym.families.law import Family, Law, Parameter
from bayes_sym.model.formulas import Formulas, keyword_of
from bayes_sym.model.functions import FUNCTIONS
from bayes_sym.model.syntax import Node, called, is_tree, parts

OPERATORS = ("E", "Var", "Cov", "P", "Pr", "Entropy", "MGF", "Mode", "Median", "Quantile", "HPD", "KL")
_KERNELS = {"Kernel": Kernel, "DiscreteKernel": DiscreteKernel}
_WRAPPERS = {"Truncated": (Truncated, "lo, hi"), "Shifted": (Shifted, "shift, scale")}


def names_a_law(node: Node) -> bool:
    """Whether the node holds a law: a call of a name that has a capital and is no function or query."""
    name = called(node)
    if name and name != "sum":
        return name[0].isupper() and name not in (*FUNCTIONS, *OPERATORS)
    return isinstance(node, Tree) and node.data != "subscript" and any(map(names_a_law, node.children))


class Laws:
    """Builds the law of the given values."""

    def __init__(self, formulas: Formulas, values: Sequence[Expr]) -> None:
        self.formulas = formulas
        self.error = formulas.error
        self.values = values

    def law(self, node: Node) -> Law:
        components = self._components(node)
        if len(components) == 1 and components[0].weight == 1 and not components[0].limits:
            return components[0].law
        kinds = {tuple((s.discrete, len(s.shape)) for s in part.law.supports) for part in components}
        if len(kinds) > 1:
            raise self.error("The components of a mixture must be all discrete or all continuous, of one shape.", node)
        if any(isinstance(part.law, Kernel) for part in components):
            raise self.error(
                "A Kernel has no fixed mass, so it takes no weight. Put the whole sum in one Kernel.", node
            )
        return Mixture(*components)

    def _components(self, node: Node) -> list[Component]:
        if is_tree(node, "group") and len(parts(parts(node)[0])) == 1:
            return self._components(parts(parts(node)[0])[0])
        if is_tree(node, "sum"):
            if "-" in parts(node)[1::2]:
                raise self.error("The weights of a mixture cannot be negative.", node)
            return [component for term in parts(node)[::2] for component in self._components(term)]
        if is_tree(node, "product"):
            return self._weighted(node)
        if called(node) == "sum" and parts(parts(node)[2]):
            limits = self.formulas.loops(parts(node)[2])[::-1]
            inner = (part for item in self.formulas.listed(parts(node)[1]) for part in self._components(item))
            return [Component(*part.args, *limits) for part in inner]
        return [Component(S.One, self._single(node))]

    def _weighted(self, node: Node) -> list[Component]:
        weight, found = S.One, []
        for operator, factor in zip(["*", *parts(node)[1::2]], parts(node)[::2], strict=True):
            if names_a_law(factor) and operator == "*" and not found:
                found = self._components(factor)
            else:
                weight *= self.formulas.value(factor) ** (-1 if operator == "/" else 1)
        if not found:
            raise self.error("Expected a distribution here. For a density of your own, use Kernel(f, lo, hi).", node)
        return [Component(weight * part.weight, *part.args[1:]) for part in found]

    def _single(self, node: Node) -> Law:
        name = called(node)
        if name is None:
            raise self.error("Expected a distribution here, such as Beta(a, b) or Kernel(f, lo, hi).", node)
        if parts(parts(node)[2]):
            raise self.error("Put the 'for' after the closing bracket.", parts(node)[2])
        items = self.formulas.listed(parts(node)[1])
        if name in _KERNELS:
            return self._kernel(_KERNELS[name], node, items)
        if name in _WRAPPERS:
            wrapper, usage = _WRAPPERS[name]
            inner = self.law(items[0]) if len(items) == 3 else None
            if inner is None or isinstance(inner, Kernel) or not isinstance(inner.support(), Range):
                raise self.error(f"Write {name}(distribution, {usage}), for a family of one number.", node)
            law = wrapper(inner, *map(self.formulas.value, items[1:]))
            if wrapper is Shifted and (law.args[2] == 0 or (inner.supports[0].discrete and abs(law.args[2]) != 1)):
                raise self.error("The scale cannot be 0, and for counts it is 1 or -1.", items[2])
            return law
        if name not in families():
            meant = [family.name for family in families().values() if name in (family.notation, *family.aliases)]
            hint = did_you_mean(meant[0] if meant else name, [*families(), *_KERNELS, *_WRAPPERS])
            raise self.error(f"{name} is no known family.{hint}", node)
        return self._family(families()[name], node, items)

    def _kernel(self, kind: type[Kernel], node: Node, items: list[Node]) -> Kernel:
        formula, *bounds = map(self.formulas.value, items)
        ranges = [bound.args for bound in bounds] if all(isinstance(b, Vector) for b in bounds) else [tuple(bounds)]
        if len(ranges) != len(self.values) or any(len(ends) != 2 for ends in ranges):
            raise self.error("Write Kernel(f, lo, hi), or for two variables Kernel(f, [lo, hi], [lo, hi]).", node)
        # In a plate, the kernel of x[i] is written in a bound x.
        bound = {value: value if isinstance(value, Symbol) else value.args[0] for value in self.values}
        limits = [
            (variable, *(end.xreplace(bound) for end in ends))
            for variable, ends in zip(bound.values(), ranges, strict=True)
        ]
        for position, (_, lo, hi) in enumerate(limits):
            if lo.has(*list(bound.values())[position:]) or hi.has(*list(bound.values())[position:]):
                raise self.error("A variable's bounds may use only the variables before it.", node)
        return kind(formula.xreplace(bound), *limits)

    def _family(self, family: type[Family], node: Node, items: list[Node]) -> Family:
        values: dict[str, Expr] = {}
        spelled, keywords = "", False
        for position, item in enumerate(items):
            if keyword := keyword_of(item):
                parameter, keywords = self._named(family, keyword[0]), True
                spelled = str(keyword[0]) if keyword[0] in parameter.spellings else spelled
                value = self.formulas.value(keyword[1])
            elif keywords or position >= len(family.parameters):
                raise self.error(f"This argument has no place in {usage(family)}.", item)
            else:
                parameter, value = family.parameters[position], self.formulas.value(item)
                self._refuse_ambiguity(family, parameter, value, item)
            if parameter.name in values:
                raise self.error(f"{family.name} is given {' or '.join(parameter.choices)} twice.", item)
            values[parameter.name] = value
        for parameter in family.parameters:
            if parameter.name == "dim":
                values.setdefault("dim", Dummy("dim"))
            elif parameter.name not in values:
                if parameter.default is None:
                    raise self.error(f"{family.name} lacks its {parameter.name}: write {usage(family)}.", node)
                values[parameter.name] = S(parameter.default)
        return family(*(values[parameter.name] for parameter in family.parameters), spelled=spelled)

    def _named(self, family: type[Family], keyword: Token) -> Parameter:
        for parameter in family.parameters:
            if keyword in parameter.choices:
                return parameter
        hint = did_you_mean(keyword, (choice for parameter in family.parameters for choice in parameter.choices))
        raise self.error(f"{family.name} has no parameter {keyword}.{hint} Write {usage(family)}.", keyword)

    def _refuse_ambiguity(self, family: type[Family], parameter: Parameter, value: Expr, item: Node) -> None:
        readings = {value, *(spelling.to_canonical(value) for spelling in parameter.spellings.values())}
        agreed = len(readings) == 1 and (parameter.spellings or value == 1) and parameter.name != "start"
        if parameter.needs_keyword and not agreed:
            raise self.error(f"Books disagree on this parameter of {family.name}. Name it: {usage(family)}.", item)


def usage(family: type[Family]) -> str:
    """How a family is written, such as ``Gamma(shape, rate= or scale=)``."""
    return "{}({})".format(
        family.name,
        ", ".join(
            " or ".join(f"{choice}=" for choice in parameter.choices) if parameter.needs_keyword else parameter.name
            for parameter in family.parameters
            if parameter.name != "dim"
        ),
    )
