"""Whether a query fits its model: the shapes, the indices, and what must be observed."""

from __future__ import annotations

from sympy import Basic, Dummy, Eq

from bayes_sym.errors import InputError
from bayes_sym.expressions.arrays import Element, Vector
from bayes_sym.expressions.contents import atoms, free_symbols, has
from bayes_sym.expressions.queries import Density, Query
from bayes_sym.families.law import Family
from bayes_sym.model.arithmetic import Arithmetic
from bayes_sym.model.network import Draw, Network
from bayes_sym.model.shapes import Inference, is_all_numbers, with_sizes
from bayes_sym.model.wording import Misuse, quoted


def fitted(built: Basic, network: Network) -> Basic:
    """The query or formula, with the size of any vector or family of arrays put in."""
    arithmetic = Arithmetic()
    expanded = arithmetic.put(_without_data(built, network), network.definitions)
    arithmetic.differentiated(expanded)
    if not (network.shapes or network.partial) and is_all_numbers(expanded):
        return built
    numbers = dict.fromkeys(network.names - network.definitions.keys(), ())
    inference = Inference({**numbers, **network.shapes})
    for draw in network.draws:
        inference.introduce(draw)
    inference.any_shape(expanded)
    for entry in atoms(expanded, Element):
        _check_indices(entry, network)
    for query in atoms(expanded, Query) if network.partial else ():
        _check_observed(query, network)
    built = with_sizes(built, inference.resolved({}))
    if any(size.name == "size" for size in atoms(built, Dummy)):
        raise InputError("The model has no such vector. Give the range, as in sum(t[i] for i in 1..n).")
    return built


def _without_data(built: Basic, network: Network) -> Basic:
    """In ``theta | x = [1, 0, 2]`` the list is data, of any length."""
    if not has(built, Vector):
        return built
    observations = (item for query in atoms(built, Query) for part in query.args[-2:] for item in part.args)
    lists = (item for item in observations if isinstance(item, Eq) and isinstance(item.rhs, Vector))
    return built.xreplace(
        {item: item.lhs for item in lists if item.lhs in network.shapes and not free_symbols(item.rhs)}
    )


def _check_indices(entry: Element, network: Network) -> None:
    for index, size in zip(entry.indices, network.shapes.get(entry.array, ()), strict=False):
        if (excess := index - size).is_Rational and excess > 0:
            raise Misuse(
                f"{quoted(entry)} is past the end of {entry.array}, which has {quoted(size)} entries. "
                "For a new observation, give it a statement of its own.",
                entry.array,
            )
        if index in network.variables and not network.draw_of[index].support(index).discrete:
            raise Misuse(f"An index is a whole number, and {index} is continuous.", index)


def _constraints(draw: Draw) -> set[Basic]:
    return {constraint for family in atoms(draw.law, Family) for constraint in family.constraints()}


def _check_observed(query: Query, network: Network) -> None:
    """A variable whose support can be empty has no law of its own until an observation rules that out."""
    seen = free_symbols(query.given) | (free_symbols(query.subject) if isinstance(query, Density) else set())
    enforced = set().union(*map(_constraints, network.ancestry(seen)))
    for draw in network.ancestry(free_symbols(query)):
        if network.partial.intersection(draw.symbols) and (broken := _constraints(draw) - enforced):
            raise Misuse(
                f"The law of {draw.symbols[0]} needs {min(map(quoted, broken))}, which its priors do not ensure. "
                f"Observe {draw.symbols[0]}, or truncate the priors so that this always holds.",
                draw.symbols[0],
            )
