"""The commands that list what bayes-sym knows."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING

from bayes_sym.cli.terminal import say

if TYPE_CHECKING:
    from bayes_sym.families.law import Parameter


def families() -> None:
    """List the families of distributions, with their densities."""
    import bayes_sym.families

    for name, family in sorted(bayes_sym.families.families().items()):
        say(
            f"{name}({', '.join(_written(parameter) for parameter in family.parameters if parameter.name != 'dim')})",
            "cyan",
        )
        say(f"    {(inspect.getdoc(family) or '').partition(chr(10))[0]}")


def _written(parameter: Parameter) -> str:
    return " or ".join(f"{choice}=" for choice in parameter.choices) if parameter.needs_keyword else parameter.name


def exercises() -> None:
    """List the exercises of the catalogue."""
    from bayes_sym.exercises.finding import catalogue

    found = catalogue()
    longest = max((len(exercise.name) for exercise in found), default=0)
    for exercise in found:
        say(f"{exercise.label:<4} {exercise.name:<{longest}}  {exercise.title}")
