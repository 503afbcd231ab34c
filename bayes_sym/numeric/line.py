"""Quadrature of a smooth function over one interval.

The interval is mapped to the real line, the integrand is centred and scaled at its peak, its tails are drawn in by a
sinh, and the trapezoid rule is applied with ever smaller steps. For analytic integrands each halving doubles the digits.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from flint import arb, ctx

from bayes_sym.numeric.balls import INFINITY, Number, is_finite, precision, widened
from bayes_sym.numeric.effort import Divergent, Effort, Undecided
from bayes_sym.numeric.program import Kernel

START = arb(0.0859375)
"""Where a search begins: off 0, at which integrands tend to vanish."""
STRETCH = 4
"""The sinh map is nearly linear for this many widths around the peak."""
HALVINGS = 7
MOST_CUTS = 10
SEARCH_STEPS = 200
PRECISION_DOUBLINGS = 5
NODE_COST = 12
FAR = 1e9
"""In a logarithmic coordinate: an integrand that has not begun to fall by here is taken to diverge."""
FAR_ENOUGH = 200
"""The same, for one that cannot be evaluated further out."""
HEAVY_TAIL = 24
"""The number of steps past which a tail on the whole line is better served by a logarithmic coordinate."""
LONGEST_TAIL = 400


@dataclass
class Integrand:
    bind: Callable[[Number], Kernel]
    """From an anchor to the kernel around it."""
    cost: int
    effort: Effort
    visited: list[arb] | None = None
    """If a list, it gets points that between them show the integrand's shape."""


class _Cut(Exception):
    """The interval is better integrated in two parts."""

    def __init__(self, at: arb) -> None:
        self.at = at


class Chart:
    """The coordinate u that runs over the real line: x itself, a log or a logit."""

    def __init__(self, lo: Number, hi: Number) -> None:
        self.lo, self.hi = lo, hi
        self.bounded = (is_finite(lo), is_finite(hi))
        self.logarithmic = any(self.bounded)

    def point(self, u: arb) -> arb:
        if all(self.bounded):
            part = (self.hi - self.lo) / (1 + abs(u).exp())
            return self.hi - part if u > 0 else self.lo + part
        return self.lo + u.exp() if self.bounded[0] else self.hi - u.exp() if self.bounded[1] else u

    def kernel(self, bind: Callable[[Number], Kernel]) -> Kernel:
        """The integrand in u, with its Jacobian. A point is given by its offset from the nearer end."""
        if not self.logarithmic:
            return bind(arb(0))
        lower, upper = (bind(end) if is_finite(end) else None for end in (self.lo, self.hi))
        if lower and upper:
            length, one = arb(self.hi - self.lo), arb(1)

            def between(u: arb) -> tuple[arb, arb]:
                odds = (-abs(u)).exp()
                total = one + odds
                offset = length * odds / total
                factor, exponent = upper(-offset) if u > 0 else lower(offset)
                return factor * offset / total, exponent

            return between
        kernel = lower or upper
        assert kernel

        def beyond(u: arb) -> tuple[arb, arb]:
            offset = u.exp()
            factor, exponent = kernel(offset if lower else -offset)
            return factor * offset, exponent

        return beyond


@lru_cache(maxsize=65536)
def _node(t: float, bits: int) -> tuple[arb, arb]:
    """The position and weight of the sinh map at t."""
    sinh, cosh = (arb(t) / STRETCH).sinh_cosh()
    return (STRETCH * sinh).mid(), cosh.mid()


def careful(evaluate: Callable[[], tuple[arb, arb]], accurate: Callable[[arb, arb], bool]) -> tuple[arb, arb]:
    """Evaluate a kernel again with more bits, for as long as cancellation spoils it and more bits help."""
    spread = INFINITY
    for doubling in range(1, PRECISION_DOUBLINGS + 1):
        with precision(ctx.prec << doubling):
            factor, exponent = evaluate()
        previous, spread = spread, factor.rad() / abs(factor.mid()) + exponent.rad()
        if accurate(factor, exponent) or (spread < 1 and spread > previous / 2):
            break
    return factor, exponent


def _has_height(factor: arb, exponent: arb) -> bool:
    return factor.rel_accuracy_bits() > 10 and (exponent.rad() < 1e-3 or exponent < -1e30)


class _Piece:
    def __init__(self, integrand: Integrand, lo: Number, hi: Number) -> None:
        self.integrand, self.effort = integrand, integrand.effort
        self.chart = Chart(lo, hi)
        self.kernel = self.chart.kernel(integrand.bind)
        self.tolerance = arb(2) ** -self.effort.bits

    def _again(self, u: arb, accurate: Callable[[arb, arb], bool]) -> tuple[arb, arb]:
        def evaluate() -> tuple[arb, arb]:
            self.effort.spend((self.integrand.cost + NODE_COST) * (ctx.prec // 64))
            return self.chart.kernel(self.integrand.bind)(u)

        return careful(evaluate, accurate)

    def height(self, u: arb) -> arb:
        """log|integrand|, or −∞ where it cannot be told."""
        self.effort.spend(self.integrand.cost + NODE_COST)
        factor, exponent = self.kernel(u)
        if not _has_height(factor, exponent):
            factor, exponent = self._again(u, _has_height)
        height = factor.abs_upper().log() + exponent
        return height.mid() if height.is_finite() else -INFINITY

    def peak(self, start: arb) -> tuple[arb, arb, arb]:
        """A local maximum, roughly: its place, its width and its height."""
        a, b, c = start - 1, start, start + 1
        ha, hb, hc = self.height(a), self.height(b), self.height(c)
        if ha > hc:
            a, c, ha, hc = c, a, hc, ha
        growth = 2
        while not hc < hb - 1e-6:
            if abs(c) > (FAR if self.chart.logarithmic else 1e30):
                if not hc.is_finite():
                    raise Undecided("the integrand is undefined or cannot be evaluated")
                raise Divergent("the integral diverges") if self.chart.logarithmic else _Cut(start)
            a, b, c, ha, hb = b, c, (c + (c - b) * growth).mid(), hb, hc
            hc, growth = self.height(c), growth + 1
            if self.chart.logarithmic and abs(b) > FAR_ENOUGH and hb.is_finite() and not hc.is_finite():
                raise Divergent("the integral diverges")
        for step in range(SEARCH_STEPS):
            if ha < hc:
                a, c, ha, hc = c, a, hc, ha
            slopes = (hb - ha) / (b - a), (hc - hb) / (c - b)
            width = ((c - a) / (2 * (slopes[0] - slopes[1]))).sqrt()
            if hc > hb - 6:
                limit = arb(1) if self.chart.logarithmic else abs(c - a)
                return b, (width if width < limit else limit).mid(), hb
            trial = (a + b) / 2 + slopes[0] * width * width
            if abs(trial - b) < width:
                trial = b + (c - b).sgn() * 2 * width
            if step % 2 or not (trial - a) * (c - trial) > 0:
                trial = (b + c) / 2
            trial = trial.mid()
            height = self.height(trial)
            if not (trial - b) * (c - b) > 0:
                a, c, ha, hc = c, a, hc, ha
            a, b, c, ha, hb, hc = (b, trial, c, hb, height, hc) if height > hb else (a, b, trial, ha, hb, height)
        raise Undecided("the integrand's peak could not be found")

    def integral(self, start: arb) -> arb:
        centre, width, height = self.peak(start)
        kernel, bits, top = self.kernel, ctx.prec, height.exp()
        if top.rel_accuracy_bits() < 10:
            if height < 0:
                return arb(0, top.abs_upper())
            raise Undecided("the integrand is too large")
        noise = top * self.tolerance * 256

        def term(t: float) -> arb:
            position, weight = _node(t, bits)
            u = centre + width * position
            factor, exponent = kernel(u)
            value = factor * exponent.exp()
            if not value.rad() < noise and value.rel_accuracy_bits() < self.effort.bits - 8:
                factor, exponent = self._again(u.mid(), lambda f, e: (f * e.exp()).rad() < noise)
                value = factor * exponent.exp()
            return value * weight

        def place(t: float) -> arb:
            return centre + width * _node(t, bits)[0]

        terms = {0: term(0)}
        for direction in (1, -1):
            self._sweep(term, place, terms, direction)
        first, last = min(terms), max(terms)
        highest = max(terms, key=lambda t: abs(terms[t].mid()))
        if abs(terms[highest]) > top * _node(highest, bits)[1] * 100:
            return self.integral(self.peak(place(highest).mid())[0]) if start is START else self._cut(place(highest))
        total, size = sum(terms.values()), sum(map(abs, terms.values()))
        change, step = arb(1), 1.0
        for halving in range(HALVINGS + max(0, self.effort.bits.bit_length() - 7)):
            step /= 2
            nodes = (last - first) << halving
            self.effort.spend(nodes * (self.integrand.cost + NODE_COST))
            coarse, total = total, total / 2 + sum([term(first + (2 * k + 1) * step) for k in range(nodes)]) * step
            if not total.is_finite():
                raise Undecided("the integrand is undefined or cannot be evaluated")
            previous, change = change, (abs((total - coarse).mid()) / size).mid()
            # Once the digits are seen to double, the next change is about the square of this one.
            error = change**1.75 if halving and 0 < change < previous**1.5 else change
            if halving and (error < self.tolerance or change * size < total.rad()):
                if self.integrand.visited is not None:
                    self.integrand.visited += [self.chart.point(place(k / 4)) for k in range(4 * first, 4 * last)]
                return widened(total, size * (error + self.tolerance)) * width
        return self._cut(self._roughest(terms, place))

    def _cut(self, u: arb) -> arb:
        raise _Cut(self.chart.point(u).mid())

    def _roughest(self, terms: dict[int, arb], place: Callable[[float], arb]) -> arb:
        """The trough beside a second peak if there is one, and else the peak."""
        sizes = {t: abs(value.mid()) for t, value in terms.items()}
        troughs = [t for t in sizes if sizes.get(t - 1, 0) > sizes[t] < sizes.get(t + 1, 0)]
        return place(min(troughs, key=abs, default=0))

    def _sweep(
        self, term: Callable[[float], arb], place: Callable[[float], arb], terms: dict[int, arb], direction: int
    ) -> None:
        """Add terms at whole steps until the tail is negligible."""
        largest = previous = terms[0].abs_upper()
        for steps in range(1, LONGEST_TAIL):
            t = steps * direction
            terms[t] = term(t)
            size = terms[t].abs_upper()
            if not size.is_finite():
                raise Undecided("the integrand is undefined or cannot be evaluated")
            if size < largest * self.tolerance / 16:
                self.effort.spend(steps * (self.integrand.cost + NODE_COST))
                return
            if steps > HEAVY_TAIL:
                if not self.chart.logarithmic:
                    raise _Cut(place(0))
                if abs(place(t)) > FAR and terms[t].abs_lower() > previous * 0.999:
                    raise Divergent("the integral diverges")
            largest, previous = size if size > largest else largest, size
        raise Undecided("the integrand's tail falls too slowly to tell whether the integral is finite")


def integrate_line(integrand: Integrand, lo: Number, hi: Number) -> arb:
    """The integral over an interval inside which the integrand is smooth."""
    total, waiting, cuts = arb(0), [(lo, hi)], 0
    while waiting:
        lo, hi = waiting.pop()
        try:
            total += _Piece(integrand, lo, hi).integral(START)
        except _Cut as cut:
            cuts += 1
            if cuts > MOST_CUTS or not lo < cut.at < hi:
                raise Undecided("the quadrature does not converge") from None
            waiting += [(lo, cut.at), (cut.at, hi)]
    return total
