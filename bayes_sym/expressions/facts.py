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
from bayes_sym.expressions.building import add, divided, minus, mul, negated
from bayes_sym.expressions.conditions import ForAll, Indicator, IsInteger, IsPositiveDefinite, IsSimplex, conjuncts
from bayes_sym.expressions.contents import atoms, contents, free_symbols, has, remembered
from bayes_sym.expressions.exact import Held
from bayes_sym.expressions.rearranging import over_one_denominator, replaced
from bayes_sym.expressions.special import NormalCdf, RegularizedBeta, RegularizedGamma
from bayes_sym.expressions.standard import weighted
from bayes_sym.expressions.supports import Shape

DEPTH = 4
_INSTANCES = (Element, sp.Max, sp.Min, Least, Greatest)
_ALWAYS_POSITIVE = (sp.exp, sp.factorial, sp.binomial, sp.besselk, sp.multigamma, sp.cosh, NormalCdf, Det)
_POSITIVE_ON_POSITIVES = (sp.gamma, sp.beta, sp.RisingFactorial, RegularizedBeta, RegularizedGamma, Held)


class Bound(IntEnum):
    """How much is known of an expression from below."""

    NONE = 0
    NONNEGATIVE = 1
    POSITIVE = 2


_NONE, _NONNEGATIVE, _POSITIVE = Bound


@remembered
def margin(relation: Boolean) -> tuple[Expr, bool] | None:
    """An inequality as (m, strict), meaning m > 0 or m ≥ 0."""
    if isinstance(relation, sp.Lt | sp.Le | sp.Gt | sp.Ge):
        return minus(relation.gts, relation.lts), isinstance(relation, sp.Lt | sp.Gt)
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
        self._uses: dict[Expr, tuple[tuple[tuple[int, int], Expr, Expr], ...]] = {}
        """For each term, without its coefficient, the margins that have it: in what place, which, and as what."""
        self._bounded: frozenset[Symbol] = frozenset()
        """The symbols of which some inequality speaks."""
        self._seen: set[Expr] = set()
        self._known: dict[tuple[Expr, int], Bound] = {}
        for condition in self._stated:
            self._learn(condition)

    @property
    def conditions(self) -> KeysView[Boolean]:
        return self._stated.keys()

    def also(self, conditions: Iterable[Boolean]) -> Facts:
        added = [condition for condition in conditions if condition not in self._stated]
        return self._copy(conjuncts(added)) if added else self

    def with_array(self, name: Symbol, shape: Shape, value: Expr) -> Facts:
        """With a name for a vector or matrix."""
        more = self._copy([])
        more.shapes = {**self.shapes, name: shape}
        more._definite[name] = self.definite(value)
        return more

    def _copy(self, added: Sequence[Boolean]) -> Facts:
        more = Facts.__new__(Facts)
        more._stated, more.shapes = self._stated | dict.fromkeys(added), self.shapes
        more._uses, more._bounded, more._seen = dict(self._uses), self._bounded, set()
        more._margins, more._integers, more._definite = dict(self._margins), set(self._integers), dict(self._definite)
        more._generic = {array: list(conditions) for array, conditions in self._generic.items()}
        more._known = {}
        for condition in added:
            more._learn(condition)
        return more

    def _note(self, excess: Expr, bound: Bound) -> None:
        if (before := self._margins.get(excess)) is None:
            self._bounded |= free_symbols(excess)
            for position, part in enumerate(Add.make_args(excess)):
                term = weighted(part)[1]
                self._uses[term] = (*self._uses.get(term, ()), ((len(self._margins), position), excess, part))
        self._margins[excess] = max(bound, before or _NONE)

    def _learn(self, condition: Boolean) -> None:
        if found := margin(condition):
            self._note(found[0], _POSITIVE if found[1] else _NONNEGATIVE)
            if found[1] and self._integers and self.integer(found[0]):
                self._note(add(found[0], -1), _NONNEGATIVE)
            if has(condition, Least, Greatest, sp.Max, sp.Min):
                self._instantiate(found[0])
        elif isinstance(condition, ForAll):
            indices = set()
            while isinstance(condition, ForAll):
                indices.add(condition.limits[0])
                condition = condition.body
            for element in atoms(condition, Element):
                if indices & set(element.indices):
                    self._generic.setdefault(element.array, []).append((element, condition))
        elif isinstance(condition, IsSimplex):
            entry = Element(condition.subject, sp.Dummy())
            self._generic.setdefault(condition.subject, []).append((entry, sp.Lt(0, entry, evaluate=False)))
        elif isinstance(condition, IsPositiveDefinite):
            self._definite[condition.subject] = _POSITIVE
        elif isinstance(condition, IsInteger):
            self._integers.add(condition.subject)
        elif isinstance(condition, sp.Eq):
            self._note(minus(condition.lhs, condition.rhs), _NONNEGATIVE)
            self._note(minus(condition.rhs, condition.lhs), _NONNEGATIVE)

    def _instantiate(self, expression: Expr) -> None:
        """State the conditions on whole arrays for the entries that the expression holds, and what min and max obey."""
        if contents(expression).isdisjoint(_INSTANCES):
            return
        for node in atoms(expression, *_INSTANCES) - self._seen:
            self._seen.add(node)
            self._known.clear()
            if isinstance(node, Element):
                for generic, condition in self._generic.get(node.array, ()):
                    self._learn(replaced(condition, dict(zip(generic.indices, node.indices, strict=False))))
                continue
            for part in (node.body,) if isinstance(node, Least | Greatest) else node.args:
                self._note(
                    minus(node, part) if isinstance(node, sp.Max | Greatest) else minus(part, node), _NONNEGATIVE
                )
                self._instantiate(part)

    def bound(self, expression: Expr) -> Bound:
        if not expression.is_Atom:
            self._instantiate(expression)
        return self._bound(expression, DEPTH)

    def positive(self, expression: Expr) -> bool:
        return self.bound(expression) is _POSITIVE

    def nonnegative(self, expression: Expr) -> bool:
        return self.bound(expression) >= _NONNEGATIVE

    def nonzero(self, expression: Expr) -> bool:
        return self.positive(expression) or self.positive(negated(expression))

    def sign(self, expression: Expr) -> int | None:
        """1 or −1 if the expression is never of the other sign, 0 if it is zero as written."""
        if expression is S.Zero:
            return 0
        return 1 if self.nonnegative(expression) else -1 if self.nonnegative(negated(expression)) else None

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
            return self._definite.get(matrix, _POSITIVE)
        if matrix.is_Add:
            bounds = list(map(self.definite, parts))
            return max(bounds) if all(bounds) else _NONE
        if matrix.is_Mul and any(bounds := list(map(self.definite, parts))):
            return min(bound or self.bound(part) for bound, part in zip(bounds, parts, strict=True))
        if isinstance(matrix, Inverted | sp.Sum) and (bound := self.definite(parts[0])):
            return _POSITIVE if isinstance(matrix, Inverted) else bound
        if isinstance(matrix, Dot):
            # BᵀWB reads the same backwards.
            pairs = zip(parts[: len(parts) // 2], reversed(parts), strict=False)
            mirrored = all(Transposed(a) == b or (a == b and self.definite(a)) for a, b in pairs)
            return Bound(mirrored and (len(parts) % 2 == 0 or bool(self.definite(parts[len(parts) // 2]))))
        if isinstance(matrix, Vector) and isinstance(parts[0], Vector) and not free_symbols(matrix):
            explicit = sp.Matrix([row.args for row in parts])
            return _POSITIVE if explicit.is_symmetric() and explicit.is_positive_definite else _NONE
        return _NONE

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
            return self.definite(condition.subject) is _POSITIVE or None
        if isinstance(condition, sp.Eq | sp.Ne):
            difference = condition.lhs - condition.rhs
            if self.nonzero(difference):
                return isinstance(condition, sp.Ne)
            if self.nonnegative(difference) and self.nonnegative(-difference):
                return isinstance(condition, sp.Eq)
        elif found := margin(condition):
            excess, strict = found
            if self.bound(excess) >= _NONNEGATIVE + strict:
                return True
            if self.bound(negated(excess)) >= _POSITIVE - strict:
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
            if value is kind.zero:
                return value
            if value is kind.identity or any(self.nonnegative(mul(direction, minus(old, value))) for old in kept):
                continue
            kept = [old for old in kept if not self.nonnegative(mul(direction, minus(value, old)))] + [value]
        if len(kept) > 1:
            return kind(*kept, evaluate=False)
        return kept[0] if kept else kind.identity

    def _bound(self, expression: Expr, depth: int) -> Bound:
        if expression.is_Rational:
            return _POSITIVE if expression.p > 0 else _NONE if expression.p else _NONNEGATIVE
        if expression.is_Number:
            return _POSITIVE if expression.is_extended_positive else Bound(int(expression is S.Zero))
        key = (expression, depth)
        if (best := self._known.get(key)) is None:
            best = self._known[key] = self._margins.get(expression, _NONE)
            if best is not _POSITIVE and not expression.is_Symbol:
                best = max(best, self._by_form(expression, depth))
            if best is not _POSITIVE and depth:
                best = max(best, self._by_elimination(expression, depth))
            self._known[key] = best
        return best

    def _by_form(self, expression: Expr, depth: int) -> Bound:
        def of(part: Expr) -> Bound:
            return self._bound(part, depth)

        parts = expression.args
        if isinstance(expression, Element) and isinstance(parts[0], Vector):
            return min(of(Element(entry, *parts[2:])) for entry in parts[0].args)
        if isinstance(expression, Element):
            return self.definite(parts[0]) if len(parts) == 3 and parts[1] == parts[2] else _NONE
        if isinstance(expression, Dot):
            return self.definite(expression)
        if isinstance(expression, Trace):
            pair = parts[0].args if isinstance(parts[0], Dot) and len(parts[0].args) == 2 else parts
            return max(self.definite(parts[0]), min(map(self.definite, pair)))
        if expression.is_Add:
            bounds = [of(term) for term in parts]
            return max(bounds) if all(bounds) else _NONE
        if expression.is_Mul:
            weakest, negatives = _POSITIVE, 0
            for factor in parts:
                if not (bound := of(factor)):
                    negatives += 1
                    if len(parts) == 2 and parts[0] is S.NegativeOne and factor is parts[1]:
                        bound = self._negated(factor, depth)
                    else:
                        bound = of(negated(factor))
                if not (weakest := min(weakest, bound)):
                    break
            return _NONE if negatives % 2 else weakest
        if expression.is_Pow:
            bound = of(expression.base)
            if expression.exp.is_Integer and not expression.exp.p % 2:
                bound = max(bound, of(negated(expression.base)), _NONNEGATIVE)
            elif expression.exp.is_Rational and not expression.exp.is_Integer:
                bound = max(bound, _NONNEGATIVE)
            # Where a reciprocal is defined at all, it is not zero.
            return _POSITIVE if bound and expression.exp.is_Rational and expression.exp.p < 0 else bound
        if isinstance(expression, _ALWAYS_POSITIVE) or expression is sp.pi or expression is sp.E:
            return _POSITIVE
        if isinstance(expression, _POSITIVE_ON_POSITIVES):
            return _POSITIVE if all(of(part) is _POSITIVE for part in parts) else _NONE
        if isinstance(expression, sp.besseli):
            return _POSITIVE if parts[0] is S.Zero else of(parts[1])
        if isinstance(expression, sp.log):
            return of(parts[0] - 1)
        if isinstance(expression, sp.Abs):
            return max(of(parts[0]), of(-parts[0]), _NONNEGATIVE)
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
        return _NONE

    def _by_elimination(self, expression: Expr, depth: int) -> Bound:
        """Cancel a doubtful term against a multiple of a known inequality, as n − x + q = (n − x) + q."""
        if not has(expression, Symbol) and expression.is_number:
            return _POSITIVE if _is_clearly_positive(expression) else _NONE
        terms = Add.make_args(expression)
        if len(terms) == 1 and not isinstance(weighted(expression)[1], Symbol | Element):
            return _NONE
        loose = [part for term in terms if (part := weighted(term)[1]).is_Symbol and part not in self._bounded]
        if any(sum(has(term, symbol) for term in terms) == 1 for symbol in loose):
            return _NONE
        doubtful = [term for term in terms if not self._bound(term, 0)]
        chosen = next((term for term in doubtful if not term.is_Number), None)
        best = _NONE
        for term in terms if chosen is None else (chosen,):
            factors = Mul.make_args(weighted(term)[1]) if not term.is_Number else ()
            for _, known, part in sorted(use for factor in factors for use in self._uses.get(factor, ())):
                if weight := self._bound(ratio := divided(term, part), 0):
                    rest = minus(expression, add(*[mul(ratio, piece) for piece in Add.make_args(known)]))
                    if remaining := self._bound(rest, depth - 1):
                        best = max(best, remaining, min(weight, self._margins[known]))
                    if best is _POSITIVE:
                        return best
        if best or not doubtful:
            return best
        return max((self._bound(form, depth - 1) for form in self._other_forms(expression)), default=_NONE)

    def _other_forms(self, expression: Expr) -> Iterable[Expr]:
        terms = Add.make_args(expression)
        for node in atoms(expression, sp.Max, sp.Min, Least, Greatest):
            # x₍₁₎ equals some xᵢ, so what holds for every xᵢ holds for it.
            if isinstance(node, Least | Greatest) and expression.count(Element) == 1:
                yield replaced(expression, {node: node.body})
            elif isinstance(node, sp.Max | sp.Min):
                yield sp.Min(*(replaced(expression, {node: part}) for part in node.args), evaluate=False)
            break
        if sums := [factor for term in terms for factor in Mul.make_args(term) if isinstance(factor, sp.Sum)]:
            index, lo, hi = limits = sums[0].limits[-1]
            summands = {s: (hi - lo + 1) * s.function for s in sums if s.limits == (limits,)}
            linear = all(sum(f in summands for f in Mul.make_args(term)) <= 1 for term in terms)
            if summands and linear and hi is not S.Infinity and index not in free_symbols(expression):
                yield add(*(mul(*(summands.get(f, f) for f in Mul.make_args(term))) for term in terms))
        logs = [(*term.as_coeff_Mul(), term) for term in terms if isinstance(weighted(term)[1], sp.log)]
        for (weight, above, first), (other, under, second) in combinations(logs, 2):
            if weight == -other:
                yield expression - first - second + weight * sp.log(above.args[0] / under.args[0])
        constant, varying = expression.as_coeff_Add()
        weight, rest = varying.as_coeff_Mul()
        if isinstance(rest, sp.exp) and constant == -weight:
            yield weight * rest.args[0]
        top, bottom = over_one_denominator(expression)
        if bottom is not S.One:
            yield divided(top, bottom)
