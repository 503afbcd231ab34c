"""What follows from a set of conditions. Every answer is proved; "don't know" is None or False."""

from __future__ import annotations

from collections.abc import Iterable, KeysView, Mapping, Sequence
from enum import IntEnum
from itertools import combinations

import sympy as sp
from mpmath.libmp import NoConvergence
from sympy import Add, Expr, Mul, S, Symbol
from sympy.logic.boolalg import Boolean

from bayes_sym.expressions.arrays import (
    Det,
    Dot,
    Element,
    Greatest,
    Identity,
    Inverted,
    Least,
    Trace,
    Transposed,
    Vector,
)
from bayes_sym.expressions.conditions import ForAll, Indicator, IsInteger, IsPositiveDefinite, IsSimplex, conjuncts
from bayes_sym.expressions.exact import Held
from bayes_sym.expressions.special import NormalCdf, RegularizedBeta, RegularizedGamma
from bayes_sym.expressions.supports import Shape

DEPTH = 4
_ALWAYS_POSITIVE = (sp.exp, sp.factorial, sp.binomial, sp.besselk, sp.multigamma, sp.cosh, NormalCdf, Det)
_POSITIVE_ON_POSITIVES = (sp.gamma, sp.beta, sp.RisingFactorial, RegularizedBeta, RegularizedGamma, Held)


class Bound(IntEnum):
    """How much is known of an expression from below."""

    NONE = 0
    NONNEGATIVE = 1
    POSITIVE = 2


def margin(relation: Boolean) -> tuple[Expr, bool] | None:
    """An inequality as (m, strict), meaning m > 0 or m ≥ 0."""
    if isinstance(relation, sp.Lt | sp.Le | sp.Gt | sp.Ge):
        return relation.gts - relation.lts, isinstance(relation, sp.Lt | sp.Gt)
    return None


def _is_clearly_positive(number: Expr) -> bool:
    try:
        value = number.evalf(30)
    except (ValueError, ArithmeticError, NoConvergence):
        return False
    return bool(value.is_Float and value > 1e-20)


class Facts:
    """A set of conditions, and the signs that they imply."""

    def __init__(self, conditions: Iterable[Boolean] = (), shapes: Mapping[Symbol, Shape] | None = None) -> None:
        self._stated = dict.fromkeys(conjuncts(conditions))
        self.shapes = shapes or {}
        self._definite: dict[Expr, Bound] = {}
        self._margins: dict[Expr, Bound] = {}
        self._integers: set[Expr] = set()
        self._generic: dict[Expr, list[tuple[Element, Boolean]]] = {}
        self._symbols: tuple[int, set[Symbol]] = 0, set()
        self._seen: set[Expr] = set()
        self._known: dict[tuple[Expr, int], Bound] = {}
        for condition in self._stated:
            self._learn(condition)

    @property
    def conditions(self) -> KeysView[Boolean]:
        return self._stated.keys()

    def also(self, conditions: Iterable[Boolean]) -> Facts:
        added = conjuncts(condition for condition in conditions if condition not in self._stated)
        return self._copy(added) if added else self

    def with_array(self, name: Symbol, shape: Shape, value: Expr) -> Facts:
        """With a name for a vector or matrix."""
        more = self._copy([])
        more.shapes = {**self.shapes, name: shape}
        more._definite[name] = self.definite(value)
        return more

    def _copy(self, added: Sequence[Boolean]) -> Facts:
        more = Facts((), self.shapes)
        more._stated = self._stated | dict.fromkeys(added)
        more._margins, more._integers, more._definite = dict(self._margins), set(self._integers), dict(self._definite)
        more._generic = {array: list(conditions) for array, conditions in self._generic.items()}
        more._known = {key: bound for key, bound in self._known.items() if bound is Bound.POSITIVE}
        for condition in added:
            more._learn(condition)
        return more

    def _learn(self, condition: Boolean) -> None:
        if isinstance(condition, ForAll):
            indices = set()
            while isinstance(condition, ForAll):
                indices.add(condition.limits[0])
                condition = condition.body
            for element in condition.atoms(Element):
                if indices & set(element.indices):
                    self._generic.setdefault(element.array, []).append((element, condition))
        elif isinstance(condition, IsSimplex):
            entry = Element(condition.subject, sp.Dummy())
            self._generic.setdefault(condition.subject, []).append((entry, sp.Lt(0, entry, evaluate=False)))
        elif isinstance(condition, IsPositiveDefinite):
            self._definite[condition.subject] = Bound.POSITIVE
        elif isinstance(condition, IsInteger):
            self._integers.add(condition.subject)
        elif isinstance(condition, sp.Eq):
            difference = condition.lhs - condition.rhs
            self._margins.update({difference: Bound.NONNEGATIVE, -difference: Bound.NONNEGATIVE})
        elif found := margin(condition):
            bound = Bound.POSITIVE if found[1] else Bound.NONNEGATIVE
            self._margins[found[0]] = max(bound, self._margins.get(found[0], Bound.NONE))
            if found[1] and self._integers and self.integer(found[0]):
                self._margins.setdefault(found[0] - 1, Bound.NONNEGATIVE)
            if condition.has(Least, Greatest, sp.Max, sp.Min):
                self._instantiate(found[0])

    def _instantiate(self, expression: Expr) -> None:
        """State the conditions on whole arrays for the entries that the expression holds, and what min and max obey."""
        for node in expression.atoms(Element, sp.Max, sp.Min, Least, Greatest) - self._seen:
            self._seen.add(node)
            self._known.clear()
            if isinstance(node, Element):
                for generic, condition in self._generic.get(node.array, ()):
                    self._learn(condition.xreplace(dict(zip(generic.indices, node.indices, strict=False))))
                continue
            for part in (node.body,) if isinstance(node, Least | Greatest) else node.args:
                self._margins.setdefault(
                    node - part if isinstance(node, sp.Max | Greatest) else part - node, Bound.NONNEGATIVE
                )
                self._instantiate(part)

    @property
    def _bounded(self) -> set[Symbol]:
        """The symbols of which some inequality speaks."""
        if self._symbols[0] != len(self._margins):
            self._symbols = len(self._margins), set().union(*(known.free_symbols for known in self._margins))
        return self._symbols[1]

    def bound(self, expression: Expr) -> Bound:
        if not expression.is_Atom:
            self._instantiate(expression)
        return self._bound(expression, DEPTH)

    def positive(self, expression: Expr) -> bool:
        return self.bound(expression) is Bound.POSITIVE

    def nonnegative(self, expression: Expr) -> bool:
        return self.bound(expression) >= Bound.NONNEGATIVE

    def sign(self, expression: Expr) -> int | None:
        """1 or −1 if the expression is never of the other sign, 0 if it is zero as written."""
        if expression is S.Zero:
            return 0
        return 1 if self.nonnegative(expression) else -1 if self.nonnegative(-expression) else None

    def integer(self, expression: Expr) -> bool:
        if expression.is_Number:
            return bool(expression.is_Integer)
        self._instantiate(expression)
        if expression in self._integers or isinstance(expression, sp.floor | sp.ceiling | Indicator):
            return True
        if isinstance(expression, sp.Sum | Least | Greatest):
            return self.integer(expression.args[0])
        return isinstance(expression, Add | Mul | sp.Max | sp.Min) and all(map(self.integer, expression.args))

    def definite(self, matrix: Expr) -> Bound:
        """Whether a matrix is positive definite, or semidefinite. Either way it is then symmetric."""
        self._instantiate(matrix)
        parts = matrix.args
        if matrix in self._definite or isinstance(matrix, Identity):
            return self._definite.get(matrix, Bound.POSITIVE)
        if matrix.is_Add:
            bounds = list(map(self.definite, parts))
            return max(bounds) if all(bounds) else Bound.NONE
        if matrix.is_Mul and any(bounds := list(map(self.definite, parts))):
            return min(bound or self.bound(part) for bound, part in zip(bounds, parts, strict=True))
        if isinstance(matrix, Inverted | sp.Sum) and (bound := self.definite(parts[0])):
            return Bound.POSITIVE if isinstance(matrix, Inverted) else bound
        if isinstance(matrix, Dot):
            # BᵀWB reads the same backwards.
            pairs = zip(parts[: len(parts) // 2], reversed(parts), strict=False)
            mirrored = all(Transposed(a) == b or (a == b and self.definite(a)) for a, b in pairs)
            return Bound(mirrored and (len(parts) % 2 == 0 or bool(self.definite(parts[len(parts) // 2]))))
        if isinstance(matrix, Vector) and isinstance(parts[0], Vector) and not matrix.free_symbols:
            explicit = sp.Matrix([row.args for row in parts])
            return Bound.POSITIVE if explicit.is_symmetric() and explicit.is_positive_definite else Bound.NONE
        return Bound.NONE

    def holds(self, condition: Boolean) -> bool | None:
        """True or False if the facts settle the condition, else None."""
        if condition is S.true or condition is S.false:
            return bool(condition)
        if condition in self.conditions:
            return True
        if isinstance(condition, ForAll):
            index, lo, hi = condition.limits
            return self.also([IsInteger(index), sp.Le(lo, index), sp.Le(index, hi)]).holds(condition.body)
        if isinstance(condition, IsInteger):
            return self.integer(condition.subject) or None
        if isinstance(condition, IsPositiveDefinite):
            return self.definite(condition.subject) is Bound.POSITIVE or None
        if isinstance(condition, sp.Eq | sp.Ne):
            difference = condition.lhs - condition.rhs
            if self.positive(difference) or self.positive(-difference):
                return isinstance(condition, sp.Ne)
            if self.nonnegative(difference) and self.nonnegative(-difference):
                return isinstance(condition, sp.Eq)
        elif found := margin(condition):
            excess, strict = found
            if self.bound(excess) >= Bound.NONNEGATIVE + strict:
                return True
            if self.bound(-excess) >= Bound.POSITIVE - strict:
                return False
        return None

    def greatest(self, values: Iterable[Expr]) -> Expr:
        """The maximum, without the values that cannot be it."""
        return self._extreme(sp.Max, values, 1)

    def least(self, values: Iterable[Expr]) -> Expr:
        """The minimum, without the values that cannot be it."""
        return self._extreme(sp.Min, values, -1)

    def _extreme(self, kind: type[Expr], values: Iterable[Expr], direction: int) -> Expr:
        kept: list[Expr] = []
        for value in (part for whole in values for part in (whole.args if isinstance(whole, kind) else (whole,))):
            if value is direction * S.Infinity:
                return value
            if value is -direction * S.Infinity or any(self.nonnegative(direction * (old - value)) for old in kept):
                continue
            kept = [old for old in kept if not self.nonnegative(direction * (value - old))] + [value]
        if len(kept) > 1:
            return kind(*kept, evaluate=False)
        return kept[0] if kept else -direction * S.Infinity

    def _bound(self, expression: Expr, depth: int) -> Bound:
        if expression.is_Number:
            return Bound.POSITIVE if expression.is_extended_positive else Bound(int(expression is S.Zero))
        key = (expression, depth)
        if key not in self._known:
            best = self._known[key] = self._margins.get(expression, Bound.NONE)
            if best < Bound.POSITIVE:
                best = max(best, self._by_form(expression, depth))
            if best < Bound.POSITIVE and depth:
                best = max(best, self._by_elimination(expression, depth))
            self._known[key] = best
        return self._known[key]

    def _by_form(self, expression: Expr, depth: int) -> Bound:
        def of(part: Expr) -> Bound:
            return self._bound(part, depth)

        parts = expression.args
        if isinstance(expression, Element) and isinstance(parts[0], Vector):
            return min(of(Element(entry, *parts[2:])) for entry in parts[0].args)
        if isinstance(expression, Symbol | Element):
            return self.definite(parts[0]) if len(parts) == 3 and parts[1] == parts[2] else Bound.NONE
        if isinstance(expression, Dot):
            return self.definite(expression)
        if isinstance(expression, Trace):
            pair = parts[0].args if isinstance(parts[0], Dot) and len(parts[0].args) == 2 else parts
            return max(self.definite(parts[0]), min(map(self.definite, pair)))
        if expression.is_Add:
            bounds = [of(term) for term in parts]
            return max(bounds) if all(bounds) else Bound.NONE
        if expression.is_Mul:
            weakest, negatives = Bound.POSITIVE, 0
            for factor in parts:
                if not (bound := of(factor)):
                    negatives += 1
                    if len(parts) == 2 and parts[0] is S.NegativeOne and factor is parts[1]:
                        bound = self._negated(factor, depth)
                    else:
                        bound = of(-factor)
                if not (weakest := min(weakest, bound)):
                    break
            return Bound.NONE if negatives % 2 else weakest
        if expression.is_Pow:
            bound = of(expression.base)
            if expression.exp.is_Integer and expression.exp.is_even:
                bound = max(bound, of(-expression.base), Bound.NONNEGATIVE)
            elif expression.exp.is_Rational and not expression.exp.is_Integer:
                bound = max(bound, Bound.NONNEGATIVE)
            # Where a reciprocal is defined at all, it is not zero.
            return Bound.POSITIVE if bound and expression.exp.is_Number and expression.exp < 0 else bound
        if isinstance(expression, _ALWAYS_POSITIVE) or expression in (sp.pi, sp.E):
            return Bound.POSITIVE
        if isinstance(expression, _POSITIVE_ON_POSITIVES):
            return Bound.POSITIVE if all(of(part) is Bound.POSITIVE for part in parts) else Bound.NONE
        if isinstance(expression, sp.besseli):
            return Bound.POSITIVE if parts[0] is S.Zero else of(parts[1])
        if isinstance(expression, sp.log):
            return of(parts[0] - 1)
        if isinstance(expression, sp.Abs):
            return max(of(parts[0]), of(-parts[0]), Bound.NONNEGATIVE)
        if isinstance(expression, sp.Max | sp.Min):
            return (max if isinstance(expression, sp.Max) else min)(map(of, parts))
        if isinstance(expression, sp.Sum | sp.Product | sp.Integral | Least | Greatest):
            return of(parts[0])
        return Bound(int(isinstance(expression, Indicator)))

    def _negated(self, expression: Expr, depth: int) -> Bound:
        """The bound of −expression, where SymPy keeps the sign outside."""
        if isinstance(expression, sp.log):
            return self._bound(1 - expression.args[0], depth)
        if isinstance(expression, sp.Sum | Least | Greatest):
            return self._bound(-expression.args[0], depth)
        if expression.is_Pow and expression.exp.is_Integer and expression.exp.is_odd:
            return self._bound(-expression.base, depth)
        return Bound.NONE

    def _by_elimination(self, expression: Expr, depth: int) -> Bound:
        """Cancel a doubtful term against a multiple of a known inequality, as n − x + q = (n − x) + q."""
        if expression.is_number and not expression.has(sp.Sum, sp.Product, sp.Integral):
            return Bound.POSITIVE if _is_clearly_positive(expression) else Bound.NONE
        terms = Add.make_args(expression)
        if len(terms) == 1 and not isinstance(expression.as_coeff_Mul()[1], Symbol | Element):
            return Bound.NONE
        loose = [part for term in terms if (part := term.as_coeff_Mul()[1]).is_Symbol and part not in self._bounded]
        if any(sum(term.has(symbol) for term in terms) == 1 for symbol in loose):
            return Bound.NONE
        doubtful = [term for term in terms if not self._bound(term, 0)]
        chosen = next((term for term in doubtful if not term.is_Number), None)
        best = Bound.NONE
        for term in terms if chosen is None else (chosen,):
            factors = set(Mul.make_args(term.as_coeff_Mul()[1])) - {S.One}
            for known, strength in list(self._margins.items()):
                for part in Add.make_args(known):
                    if part.as_coeff_Mul()[1] not in factors or not (weight := self._bound(term / part, 0)):
                        continue
                    rest = expression - Add(*(term / part * piece for piece in Add.make_args(known)))
                    if remaining := self._bound(rest, depth - 1):
                        best = max(best, remaining, min(weight, strength))
                    if best is Bound.POSITIVE:
                        return best
        if best or not doubtful:
            return best
        return max((self._bound(form, depth - 1) for form in self._other_forms(expression)), default=Bound.NONE)

    def _other_forms(self, expression: Expr) -> Iterable[Expr]:
        terms = Add.make_args(expression)
        for node in expression.atoms(sp.Max, sp.Min, Least, Greatest):
            # x₍₁₎ equals some xᵢ, so what holds for every xᵢ holds for it.
            if isinstance(node, Least | Greatest) and expression.count(Element) == 1:
                yield expression.xreplace({node: node.body})
            elif isinstance(node, sp.Max | sp.Min):
                yield sp.Min(*(expression.xreplace({node: part}) for part in node.args), evaluate=False)
            break
        if sums := [factor for term in terms for factor in Mul.make_args(term) if isinstance(factor, sp.Sum)]:
            index, lo, hi = limits = sums[0].limits[-1]
            summands = {s: (hi - lo + 1) * s.function for s in sums if s.limits == (limits,)}
            linear = all(sum(f in summands for f in Mul.make_args(term)) <= 1 for term in terms)
            if summands and linear and hi is not S.Infinity and index not in expression.free_symbols:
                yield Add(*(Mul(*(summands.get(f, f) for f in Mul.make_args(term))) for term in terms))
        logs = [(*term.as_coeff_Mul(), term) for term in terms if isinstance(term.as_coeff_Mul()[1], sp.log)]
        for (weight, above, first), (other, under, second) in combinations(logs, 2):
            if weight == -other:
                yield expression - first - second + weight * sp.log(above.args[0] / under.args[0])
        constant, varying = expression.as_coeff_Add()
        weight, rest = varying.as_coeff_Mul()
        if isinstance(rest, sp.exp) and constant == -weight:
            yield weight * rest.args[0]
        numerator, denominator = expression.as_numer_denom()
        if not denominator.is_Number:
            yield numerator / denominator
        elif (expanded := sp.expand_mul(expression, deep=False)) != expression:
            yield expanded
