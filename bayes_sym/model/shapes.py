"""Which names are vectors and matrices, and of what size, from the way they are used."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from sympy import Basic, Dummy, Expr, Integral, Mul, Product, S, Sum, Symbol, Tuple

from bayes_sym.errors import InputError
from bayes_sym.expressions.arrays import (
    Binder,
    Det,
    Dot,
    Each,
    Element,
    Identity,
    Inverted,
    Trace,
    Transposed,
    Vector,
)
from bayes_sym.expressions.conditions import IsPositiveDefinite, IsSimplex
from bayes_sym.expressions.queries import Density, Entropy, Expectation, Mode, Query, Under, Variance
from bayes_sym.expressions.supports import Range, Shape
from bayes_sym.families.composite import Component
from bayes_sym.families.law import Family, Pdf


def shape_of(expression: Basic, shapes: Mapping[Symbol, Shape]) -> Shape:
    """The shape of a well-formed expression. A transposed vector has shape (1, n)."""
    if isinstance(expression, Symbol):
        return shapes.get(expression, ())
    first = expression.args[0] if expression.args else None
    match expression:
        case Element():
            return shape_of(first, shapes)[len(expression.indices) :]
        case Vector():
            return (S(len(expression.args)), *shape_of(first, shapes))
        case Each():
            return (expression.limits[2], *shape_of(first, shapes))
        case Identity():
            return (first, first)
        case Inverted() | Sum() | Under():
            return shape_of(first, shapes)
        case Expectation() | Mode():
            return shape_of(expression.subject, shapes)
        case Variance():
            return shape_of(expression.subject, shapes) * 2
        case Transposed():
            return _trimmed(*_padded(shape_of(first, shapes))[::-1])
        case Dot():
            return _trimmed(_padded(shape_of(first, shapes))[0], _padded(shape_of(expression.args[-1], shapes))[1])
    if expression.is_Add or expression.is_Mul:
        return next(filter(None, (shape_of(part, shapes) for part in expression.args)), ())
    return ()


def _padded(shape: Shape) -> Shape:
    return (*shape, S.One, S.One)[:2]


def _trimmed(rows: Expr, columns: Expr) -> Shape:
    return (rows, columns) if columns != 1 else (rows,) if rows != 1 else ()


def _described(shape: Shape) -> str:
    return ("a number", "a vector", "a matrix", "an array")[min(len(shape), 3)]


class Inference:
    """Shapes found so far. A size that is not yet known is a Dummy."""

    def __init__(self, declared: Mapping[Symbol, Shape]) -> None:
        self.shapes = dict(declared)
        self.ranges: dict[Expr, Expr] = {}
        """The highest value of each index in scope, and of each variable that can serve as one."""
        self._sizes: dict[Expr, Expr] = {}
        self._least: dict[Expr, Expr] = {}

    def size(self, size: Expr) -> Expr:
        while size in self._sizes:
            size = self._sizes[size]
        return size

    def resolved(self, named: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
        """Every unknown size that has been found. One that was only ever indexed by numbers is the highest of them."""
        least: dict[Expr, Expr] = {}
        for size, index in self._least.items():
            size = self.size(size)
            if size.is_Integer and index > size:
                raise InputError(f"The index {index} is past the end of a vector of size {size}.")
            if isinstance(size, Dummy) and size.name == "entries":
                least[size] = max(index, least.get(size, index))
        return {size: self.size(size).xreplace({**named, **least}) for size in (*self._sizes, *named, *least)}

    def unify(self, subject: Basic, found: Shape, wanted: Shape) -> None:
        if len(found) != len(wanted):
            hint = " Give it an index, or use it in a plate." if len(found) > len(wanted) else ""
            raise InputError(f"{subject} is {_described(found)}, but is used as {_described(wanted)}.{hint}")
        for one, other in zip(map(self.size, found), map(self.size, wanted), strict=True):
            one, other = self.size(one), self.size(other)
            if one != other and (isinstance(one, Dummy) or isinstance(other, Dummy)):
                self._sizes.update({other: one} if isinstance(other, Dummy) else {one: other})
            elif one != other:
                raise InputError(f"{subject} has size {one} in one place and {other} in another.")

    def over(self, limits: Iterable[Tuple], bodies: Iterable[Basic], shape: Shape = ()) -> None:
        outside = dict(self.ranges)
        for index, lo, hi in limits:
            self.expect(lo, ())
            self.expect(hi, ())
            self.ranges[index] = hi
        for body in bodies:
            self.expect(body, shape)
        self.ranges = outside

    def any_shape(self, expression: Basic) -> Shape:
        shape = shape_of(expression, self.shapes)
        self.expect(expression, shape)
        return shape

    def expect(self, node: Basic, shape: Shape) -> None:
        """Make the node have this shape, or say why it cannot."""
        first = node.args[0] if node.args else None
        square = (Dummy("size"),) * 2
        match node:
            case Symbol():
                self.unify(node, self.shapes.setdefault(node, shape), shape)
            case Element():
                self.expect(first, (*map(self._extent, node.indices), *shape))
            case Vector() | Each():
                size = S(len(node.args)) if isinstance(node, Vector) else node.limits[2]
                self.unify("This list", (size, *shape[1:]), shape)
                self.over(*(((), node.args) if isinstance(node, Vector) else ([node.limits], [first])), shape[1:])
            case Identity():
                self.unify("eye(...)", (first, first), shape)
            case Inverted():
                self.unify("An inverse", square, shape)
                self.expect(first, shape)
            case Det() | Trace() | IsPositiveDefinite():
                self.expect(first, square)
            case IsSimplex():
                self.expect(first, square[:1])
            case Transposed():
                self.expect(first, _trimmed(*_padded(shape)[::-1]))
            case Dot():
                self._product(node, shape)
            case Sum() | Product() | Integral():
                self.over(node.limits[::-1], [first], shape)
            case Binder():
                self.over([node.limits], [first])
            case Component():
                self.over(node.limits[::-1], node.args[:2])
            case Family():
                for value, domain in node.domains():
                    self.expect(value, domain.shape)
            case Pdf():
                self.expect(first, ())
                for value, support in zip(node.values, node.law.supports, strict=True):
                    self.expect(value, support.shape)
            case Query() | Under():
                self._query(node)
            case _ if node.is_Add:
                for term in node.args:
                    self.expect(term, shape)
            case Mul() if shape:
                array = self._array_factor(node, shape)
                for factor in node.args:
                    self.expect(factor, shape if factor is array else ())
            case _:
                if node is not S.Zero:
                    self.unify(node, (), shape)
                if node.is_Equality:
                    self.expect(node.rhs, self.any_shape(node.lhs))
                    return
                for part in node.args:
                    self.expect(part, ())

    def _query(self, node: Query | Under) -> None:
        if isinstance(node, Under):
            return
        for item in (*node.given, *(node.subject if isinstance(node, Density | Entropy) else ())):
            self.any_shape(item)
        if isinstance(node, Expectation | Variance | Mode):
            self.any_shape(node.subject)
        elif not isinstance(node, Density | Entropy):
            self.expect(node.subject, ())

    def _extent(self, index: Expr) -> Expr:
        self.expect(index, ())
        if (label := index.array if isinstance(index, Element) else index) in self.ranges:
            return self.ranges[label]
        size = Dummy("entries")
        if index.is_Integer:
            self._least[size] = index
        return size

    def _product(self, node: Dot, shape: Shape) -> None:
        rows, last = _padded(shape)
        for position, factor in enumerate(node.args, 1):
            known = shape_of(factor, self.shapes)
            columns = last if position == len(node.args) else _padded(known)[1] if known else Dummy("size")
            if (rows == 1 and columns != 1 and not (factor.has(Transposed) or len(known) == 2)) or (
                position == 1 and not shape and len(known) == 1
            ):
                raise InputError("A vector is a column. For an inner product, transpose the first: u' @ v.")
            self.expect(factor, _trimmed(rows, columns))
            rows = columns

    def _array_factor(self, node: Mul, shape: Shape) -> Expr:
        """The one factor of a product that is no number. Among unknown names, that with a capital."""
        unknown = [f for f in node.args if isinstance(f, Symbol | Element) and not f.free_symbols <= self.shapes.keys()]
        capitals = [factor for factor in unknown if str(min(factor.free_symbols, key=str))[0].isupper()]
        arrays = [f for f in node.args if shape_of(f, self.shapes) or isinstance(f, Dot | Inverted | Transposed)]
        if len(arrays) > 1 or (arrays and capitals and len(shape) == 1):
            raise InputError(f"In {node}, * scales by a number. Write the matrix product with @.")
        found = arrays or (unknown if len(unknown) == 1 else capitals) or [f for f in node.args if f.is_Add]
        if len(found) != 1:
            raise InputError(
                f"Cannot tell which factor of {node} is {_described(shape)}. "
                "Declare it, as in 'm: vector(d)' or 'V: matrix(d, d)'."
            )
        return found[0]

    def serve_as_index(self, symbol: Symbol, support: object) -> None:
        """A label such as z[i] ~ Categorical(w) may index a vector: mu[z[i]]."""
        if isinstance(support, Range) and support.discrete and support.lo == 1:
            self.ranges[symbol] = support.hi
