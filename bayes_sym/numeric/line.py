"""Quadrature of a smooth function over one interval.

The interval is mapped to the real line and the integrand is centred and scaled at its peak. Its slow tails are drawn
in exponentially, and the trapezoid rule is applied with ever smaller steps. Each halving then doubles the digits.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from math import log

from flint import arb, ctx

from bayes_sym.numeric.balls import INFINITY, NAN, Number, precision, widened
from bayes_sym.numeric.chart import START, Chart, WideChart
from bayes_sym.numeric.effort import Divergent, Effort, Undecided
from bayes_sym.numeric.peak import FAR, Peak, find_peak
from bayes_sym.numeric.program import Kernel

WIDEST = 0.7
"""The width taken for a broad peak in a logarithmic chart, where singularities lie within π of the axis."""
STEEP = (20, 80)
"""A tail is steep if within so many widths its logarithm falls by so much."""
HALVINGS = 7
MOST_CUTS = 10
PRECISION_DOUBLINGS = 5
NESTED_DOUBLINGS = 3
NODE_COST = 12
FEWEST_BITS = 16
NOTHING = -1e20
"""The logarithm of an integrand too small to work with."""
MODERATE = 12
"""Further out in a chart, an inner integral that seems to diverge may only be too extreme to compute."""
HEAVY_TAIL = 300
"""In widths. A tail on the whole line that reaches so far is better served by a logarithmic coordinate."""
LONGEST_TAIL = 400
LOOKOUTS = (3, 10, 100, 1e4, 1e12)
"""How many times further than the end of a tail to look for mass that returns."""
FARTHEST_LOOKOUT = 700

Stretch = tuple[int, int]
"""For the left and the right tail, the steps over which the map grows e-fold. At 0 it stays linear."""
STRETCHES: dict[tuple[bool, ...], Stretch] = {
    (False, False): (2, 2),
    (True, False): (0, 3),
    (False, True): (3, 0),
    (True, True): (16, 16),
}
"""By which tails are steep. These took the fewest nodes over a wide range of beta, gamma, normal and t kernels."""


@dataclass
class Integrand:
    bind: Callable[[Number], Kernel]
    """From an anchor to the kernel around it."""
    cost: int
    effort: Effort
    nested: bool = False
    """Whether it holds integrals, which can be given less effort where it is small."""
    visited: list[arb] | None = None
    """If a list, it gets points that between them show the integrand's shape."""
    negligible: arb = field(default_factory=arb)
    """An error that does not matter, in view of the pieces integrated so far."""


class _Cut(Exception):
    """The interval is better integrated in two parts."""

    def __init__(self, at: arb) -> None:
        self.at = at


class _OtherPeak(Exception):
    """The integrand has another peak that matters. It ``is_only`` one if the first was but a place on its slope."""

    def __init__(self, peak: Peak, is_only: bool = False) -> None:
        self.peak, self.is_only = peak, is_only


class _HeavyTail(Exception):
    """The whole line is better seen through a logarithmic chart."""


def _node(t: float, stretch: Stretch) -> tuple[arb, arb]:
    """The map from t to the distance from the peak in widths, and its slope."""
    position = slope = arb(0)
    for sign, steps in zip((-1, 1), stretch, strict=True):
        growth = (arb(t) * sign / steps).exp() if steps else arb(1)
        position += sign * steps * (growth - 1) if steps else t
        slope += growth
    return (position / 2).mid(), (slope / 2).mid()


@lru_cache(maxsize=8192)
def _nodes(whole: int, halvings: int, stretch: Stretch, bits: int) -> list[tuple[arb, arb]]:
    """The nodes from t = whole to the next whole step that the last of these halvings adds."""
    if not halvings:
        return [_node(whole, stretch)]
    return [_node(whole + k / 2**halvings, stretch) for k in range(1, 2**halvings, 2)]


def careful(
    evaluate: Callable[[], tuple[arb, arb]], accurate: Callable[[arb, arb], bool], doublings: int = PRECISION_DOUBLINGS
) -> tuple[arb, arb]:
    """Evaluate a kernel again with more bits, for as long as cancellation spoils it and more bits help."""
    spread = INFINITY
    for doubling in range(1, doublings + 1):
        with precision(ctx.prec << doubling):
            factor, exponent = evaluate()
        previous, spread = spread, factor.rad() / abs(factor.mid()) + exponent.rad()
        if accurate(factor, exponent) or (spread.is_finite() and spread > previous / 2):
            break
    return factor, exponent


def _has_height(factor: arb, exponent: arb) -> bool:
    return factor.rel_accuracy_bits() > 8 and (exponent.rad() < 1e-3 or exponent < -1e30)


class Piece:
    """An integrand on an interval, in the interval's chart."""

    def __init__(self, integrand: Integrand, chart: Chart) -> None:
        self.integrand, self.effort, self.cost = integrand, integrand.effort, integrand.cost + NODE_COST
        self.chart, self.kernel = chart, chart.kernel(integrand.bind)

    def sample(self, u: arb, bits: int, accurate: Callable[[arb, arb], bool]) -> tuple[arb, arb]:
        """The kernel at u, with inner integrals to so many bits."""

        def again() -> tuple[arb, arb]:
            self.effort.spend(self.cost * ctx.prec // 64)
            return self.chart.kernel(self.integrand.bind)(u.mid())

        asked, self.effort.bits, divergences = self.effort.bits, bits, self.effort.divergences
        try:
            factor, exponent = self.kernel(u)
            if self.effort.divergences > divergences and not factor.is_finite():
                if abs(u) < MODERATE or not self.chart.logarithmic:
                    raise Divergent("the integral diverges")
                self.effort.divergences = divergences
            if accurate(factor, exponent):
                return factor, exponent
            return careful(again, accurate, NESTED_DOUBLINGS if self.integrand.nested else PRECISION_DOUBLINGS)
        finally:
            self.effort.bits = asked

    def height(self, u: arb) -> arb:
        """log|integrand|, or −∞ where it cannot be told."""
        self.effort.spend(self.cost)
        factor, exponent = self.sample(u, FEWEST_BITS + 8, _has_height)
        height = factor.abs_upper().log() + exponent
        return height.mid() if height.is_finite() else -INFINITY

    def cut(self, u: arb) -> _Cut:
        return _Cut(self.chart.point(u).mid())

    def peak(self, start: arb) -> Peak:
        peak = find_peak(self.height, start)
        if peak is None:
            raise Divergent("the integral diverges") if self.chart.logarithmic else self.cut(start)
        return peak

    def integral(self) -> arb:
        peak = self.peak(START)
        while peak.height > NOTHING:
            try:
                return _Trapezoid(self, peak).refined()
            except _HeavyTail:
                # Such a tail falls so slowly that the first bracket may have been far wider than the peak.
                centre, width, _ = find_peak(self.height, peak.centre, near=0.2) or peak
                return Piece(self.integrand, WideChart(centre, width)).integral()
            except _OtherPeak as found:
                if not found.peak.height > peak.height + (1 if found.is_only else self.effort.bits + 30):
                    raise self.cut((peak.centre + found.peak.centre) / 2) from None
                peak = found.peak
        return arb(0, arb(NOTHING).exp().upper())


class _Trapezoid:
    """The trapezoid rule around one peak. It begins with whole steps, out to where the tails are negligible."""

    def __init__(self, piece: Piece, peak: Peak) -> None:
        self.piece, self.bits, self.precision = piece, piece.effort.bits, ctx.prec
        self.centre = peak.centre
        self.width = arb(WIDEST) if piece.chart.logarithmic and peak.width > WIDEST else peak.width
        self.top = peak.height.exp().mid()
        self.tolerance = arb(2) ** -self.bits
        self.noise = self.top * self.tolerance * 64
        beside = (self.centre + side * STEEP[0] * self.width for side in (-1, 1))
        self.stretch = STRETCHES[tuple(piece.height(place) < peak.height - STEEP[1] for place in beside)]
        self._begin()

    def _begin(self) -> None:
        self.terms = {0: self._sum(_nodes(0, 0, self.stretch, self.precision), self.top)}
        for direction in (1, -1):
            if direction not in self.terms:
                self._sweep(direction)

    def _place(self, t: int) -> arb:
        return (self.centre + self.width * _nodes(t, 0, self.stretch, self.precision)[0][0]).mid()

    def _is_accurate(self, factor: arb, exponent: arb) -> bool:
        value = factor * exponent.exp()
        return value.rad() < self.noise or value.rel_accuracy_bits() > self.piece.effort.bits - 8

    def _sum(self, nodes: Iterable[tuple[arb, arb]], expected: arb) -> arb:
        """The weighted values at these nodes, which are not expected to be much larger than that."""
        piece, centre, width = self.piece, self.centre, self.width
        total, bits = arb(0), self.bits
        if piece.integrand.nested:
            lost = float((self.top / expected).log()) / log(2) if expected > 0 else bits
            bits = max(FEWEST_BITS, min(bits, int(bits - lost) + 6))
        else:
            kernel = piece.kernel
            for position, weight in nodes:
                factor, exponent = kernel(centre + width * position)
                total += factor * exponent.exp() * weight
            if total.rad() < self.noise:
                return total
            total = arb(0)
        for position, weight in nodes:
            factor, exponent = piece.sample(centre + width * position, bits, self._is_accurate)
            total += factor * exponent.exp() * weight
        return total

    def _sweep(self, direction: int) -> None:
        piece = self.piece
        largest = previous = self.terms[0].abs_upper()
        negligible = self.tolerance / 16
        for t in range(direction, direction * LONGEST_TAIL, direction):
            nodes = _nodes(t, 0, self.stretch, self.precision)
            self.terms[t] = term = self._sum(nodes, previous)
            size = term.abs_upper()
            if not size.is_finite():
                raise Undecided("the integrand is undefined or cannot be evaluated")
            if size < largest * negligible:
                piece.effort.spend(abs(t) * piece.cost)
                return self._look_out(self._place(t) - self.centre, largest * negligible)
            if size > largest:
                largest = size
                if size > 1000 * self.top * nodes[0][1]:
                    has_dipped = any(self.terms[k].abs_upper() < self.top / 1000 for k in range(0, t, direction))
                    raise _OtherPeak(piece.peak(self._place(t)), is_only=not has_dipped)
            if abs(t) > 8:
                if not piece.chart.logarithmic and abs(nodes[0][0]) > HEAVY_TAIL:
                    raise _HeavyTail
                if abs(self._place(t)) > FAR and term.abs_lower() > previous * 0.999:
                    raise Divergent("the integral diverges")
                if abs(t) > 100 and not self.stretch[direction > 0]:
                    self.stretch = STRETCHES[False, False]
                    return self._begin()
            previous = size
        raise Undecided("the integrand's tail falls too slowly to tell whether the integral is finite")

    def _look_out(self, reach: arb, negligible: arb) -> None:
        """A tail may rise again, as that of exp(−x + x²/10⁶) does, or level off too low to be noticed."""
        piece, floor = self.piece, negligible.log()
        previous = floor
        for times in () if piece.integrand.nested else LOOKOUTS:
            u = (self.centre + reach * times).mid()
            if is_last := piece.chart.logarithmic and abs(u) > FARTHEST_LOOKOUT:
                u = reach.sgn() * FARTHEST_LOOKOUT
                if not (u - self.centre) / reach > 1:
                    return
            factor, exponent = piece.kernel(u)
            height = factor.abs_lower().log() + exponent
            if height > previous - 1e-6:
                beyond = piece.peak(u)
                if beyond.height > floor - 20 and (beyond.centre - self.centre) / reach > 1:
                    raise _OtherPeak(beyond)
            if is_last:
                return
            previous = height if height.is_finite() else floor

    def refined(self) -> arb:
        piece, sizes = self.piece, {t: term.abs_upper() for t, term in self.terms.items()}
        steps = range(min(sizes), max(sizes))
        total, size, change = sum(self.terms.values(), arb(0)), sum(sizes.values(), arb(0)), arb(1)
        enough = piece.integrand.negligible / (size * self.width)
        if enough > 1000:
            return arb(0, (1000 * size * self.width).upper())
        for halvings in range(1, HALVINGS + max(0, self.bits.bit_length() - 7) + 1):
            piece.effort.spend((len(steps) << halvings - 1) * piece.cost)
            runs = [_nodes(t, halvings, self.stretch, self.precision) for t in steps]
            if piece.integrand.nested:
                added = sum(self._sum(run, sizes[t] + sizes[t + 1]) for t, run in zip(steps, runs, strict=True))
            else:
                added = self._sum([node for run in runs for node in run], size)
            coarse, total = total, total / 2 + added / 2**halvings
            if not total.is_finite():
                raise Undecided("the integrand is undefined or cannot be evaluated")
            previous, change = change, (abs((total - coarse).mid()) / size).mid()
            # Once the digits are seen to double, the next change is about the square of this one.
            error = change**1.75 if halvings > 1 and 0 < change < previous**1.5 else change
            if error < self.tolerance + enough or (halvings > 1 and change * size < total.rad()):
                self._report(steps, halvings)
                return widened(total, size * (error + self.tolerance)) * self.width
        # A second peak is the likely cause, so cut at the nearest trough, or else at the peak.
        troughs = [t for t in steps[1:] if sizes[t - 1] > sizes[t] < sizes[t + 1]]
        raise piece.cut(self._place(min(troughs, key=abs, default=0)))

    def _report(self, steps: range, halvings: int) -> None:
        if (visited := self.piece.integrand.visited) is not None:
            levels = range(max(2, halvings - 1))
            nodes = (node for t in steps for level in levels for node in _nodes(t, level, self.stretch, self.precision))
            visited += [self.piece.chart.point(self.centre + self.width * position) for position, _ in nodes]


def integrate_line(integrand: Integrand, lo: Number, hi: Number) -> arb:
    """The integral over an interval inside which the integrand is smooth."""
    total, waiting, cuts = arb(0), [(lo, hi)], 0
    while waiting:
        lo, hi = waiting.pop()
        try:
            part = Piece(integrand, Chart(lo, hi)).integral()
            integrand.negligible = integrand.negligible.max(part.abs_lower() * arb(2) ** -(integrand.effort.bits + 4))
            total += part
        except _Cut as cut:
            cuts += 1
            if cuts > MOST_CUTS or not lo < cut.at < hi:
                raise Undecided("the quadrature does not converge") from None
            waiting += [(lo, cut.at), (cut.at, hi)]
    return total


@lru_cache(maxsize=64)
def _legendre(order: int, bits: int) -> list[tuple[arb, arb]]:
    return [arb.legendre_p_root(order, k, weight=True) for k in range(order)]


def gauss_legendre(function: Callable[[arb], arb], lo: Number, hi: Number, allowed: arb) -> arb | None:
    """The integral over a short interval, or None if the rules of two orders do not come within ``allowed``."""
    middle, half, previous = arb(lo + hi) / 2, arb(hi - lo) / 2, NAN
    for order in (2, 4, 8, 16, 32):
        total = half * sum(weight * function(middle + half * x) for x, weight in _legendre(order, ctx.prec))
        if abs((total - previous).mid()) <= allowed + total.rad():
            return widened(total, (total - previous).mid())
        previous = total
    return None
