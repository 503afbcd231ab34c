"""A bound on the work of one derivation. It is a count, so that results repeat; the clock is only a backstop."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

MOST_INTEGRALS = 6000
MOST_SECONDS = 30


class Declined(Exception):
    """The engine has no way to write this quantity down. The argument says why."""


@dataclass
class Budget:
    integrals: int = 0
    started: float = field(default_factory=time.thread_time)

    def spend(self) -> None:
        self.integrals += 1
        if self.integrals > MOST_INTEGRALS or time.thread_time() - self.started > MOST_SECONDS:
            raise Declined(f"it takes more than {MOST_INTEGRALS:,} integrals or {MOST_SECONDS} seconds")
