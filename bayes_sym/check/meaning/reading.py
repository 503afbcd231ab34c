"""A reading is one choice at every point where the notation could mean several things."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from bayes_sym.errors import InputError


class Unclear(InputError):
    """A formula that was read, but whose meaning cannot be settled or evaluated."""


class Senseless(Unclear):
    """A formula that can have no value as it stands, such as a number less a vector."""


class Source(Enum):
    """Where p(θ | y) and E[θ] get their values from."""

    NOWHERE = auto()
    """They stay as they are, and so do defined names: the formula as it is shown in a report."""
    ANY_LAW = auto()
    """They stay as they are, to be tried on any joint law."""
    MODEL = auto()
    EARLIER_LINES = auto()


@dataclass
class Reading:
    """Any choice that is not ``fixed`` takes its first option, the likeliest."""

    fixed: Mapping[Hashable, str] = field(default_factory=dict)
    asked: dict[Hashable, Sequence[str]] = field(default_factory=dict)
    choices: dict[Hashable, str] = field(default_factory=dict)

    def choose(self, point: Hashable, options: Sequence[str]) -> str:
        """An option is a phrase for the report, such as "Gamma with a scale"."""
        if len(options) == 1:
            return options[0]
        chosen = self.fixed.get(point, "")
        self.asked[point], self.choices[point] = options, chosen if chosen in options else options[0]
        return self.choices[point]

    def pick(self, point: Hashable, options: Sequence[str]) -> int:
        return options.index(self.choose(point, options))

    def neighbours(self) -> Iterator[dict[Hashable, str]]:
        """The readings that differ from this one in one choice."""
        for point, options in self.asked.items():
            yield from ({**self.choices, point: option} for option in options if option != self.choices[point])
