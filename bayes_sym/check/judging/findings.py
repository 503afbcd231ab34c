"""What was found about a step, before it is put into words."""

from __future__ import annotations

from dataclasses import dataclass, field

from bayes_sym.check.judging.attempts import Attempt
from bayes_sym.check.judging.candidates import Mend
from bayes_sym.check.notation.chains import Side
from bayes_sym.results import Status


@dataclass
class Finding:
    status: Status
    reason: str = ""
    attempt: Attempt | None = None
    mend: Mend | None = None
    notes: list[str] = field(default_factory=list)
    against: Side | None = None
    """The side that it was compared with, if that is not the one before it."""
    awaits_next: bool = False
    """Whether it is a slip after all, should the next line turn out right without it."""


def given(reason: str) -> Finding:
    return Finding(Status.GIVEN, reason)


def inconclusive(reason: str, attempt: Attempt | None = None) -> Finding:
    return Finding(Status.INCONCLUSIVE, reason, attempt)
