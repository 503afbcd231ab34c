"""Where a density has its mass, found from its logarithm alone, so that a narrow peak far from 0 is not missed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayes_sym.errors import InputError

_FARTHEST = 1e15
_TAIL = 0.0002


@dataclass(frozen=True)
class Axis:
    lo: float
    hi: float
    discrete: bool = False

    def points(self, count: int) -> np.ndarray:
        """Evenly spaced, and inside the ends of a continuous range."""
        if self.discrete:
            return np.unique(np.linspace(self.lo, self.hi, count).round())
        return self.lo + (self.hi - self.lo) * (np.arange(count) + 0.5) / count

    def widely(self, count: int) -> np.ndarray:
        """Evenly spaced in the logarithm of the distance from 0 and from each end."""
        steps = np.geomspace(1 / _FARTHEST, _FARTHEST, count // 2)
        ends = [end for end in (self.lo, self.hi) if np.isfinite(end)]
        even = self.points(count) if len(ends) == 2 else np.empty(0)
        points = np.concatenate([even, *(end + sign * steps for end in {0.0, *ends} for sign in (1, -1))])
        if self.discrete:
            return np.unique(points.round().clip(self.lo, self.hi))
        return np.unique(points[(self.lo < points) & (points < self.hi)])


def bulk(log_density: Callable[..., Any], supports: Sequence[Axis], drop: float = 4.5) -> list[Axis]:
    """For each variable, a range that holds nearly all the mass and little else.

    Long tails are cut where the log density is ``drop`` below its mean, a yardstick that a pole does not upset.
    """
    count = 1200 if len(supports) == 1 else 150
    grids = [axis.widely(count) for axis in supports]
    found = list(supports)
    for _ in range(40):
        heights = np.nan_to_num(log_density(*np.meshgrid(*grids, indexing="ij")), nan=-np.inf, neginf=-np.inf)
        if not np.isfinite(heights.max()):
            raise InputError("The density is zero or undefined wherever it was tried.")
        widths = np.meshgrid(*(np.gradient(grid) if len(grid) > 1 else np.ones(1) for grid in grids), indexing="ij")
        masses = heights + np.log(widths).sum(axis=0)
        masses = np.exp(masses - masses.max())
        masses *= heights > np.average(np.where(masses > 0, heights, 0), weights=masses) - drop
        settled = True
        for k, (support, grid) in enumerate(zip(supports, grids, strict=True)):
            share = np.cumsum(masses.sum(axis=tuple(j for j in range(len(grids)) if j != k))) / masses.sum()
            first, last = np.searchsorted(share, (_TAIL, 1 - _TAIL))
            lo = grid[first - 1] if first else support.lo if found[k].lo == support.lo > -np.inf else grid[0]
            hi = (
                grid[last + 1]
                if last + 1 < len(grid)
                else support.hi
                if found[k].hi == support.hi < np.inf
                else grid[-1]
            )
            settled &= bool(hi - lo >= 0.6 * (found[k].hi - found[k].lo))
            found[k] = Axis(float(lo), float(hi), support.discrete)
            grids[k] = found[k].points(count)
        if settled:
            break
    return found
