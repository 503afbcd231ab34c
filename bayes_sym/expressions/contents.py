"""What an expression holds. SymPy walks the whole tree for each question; here each node is visited once."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from sympy import Basic, Expr, Integral, Product, Sum, Symbol, ordered
from sympy.core.cache import CACHE

MOST_REMEMBERED = 8192
Pure = TypeVar("Pure", bound=Callable)
_FREE_SYMBOLS = Basic.free_symbols
_UNIVERSAL = frozenset(Expr.__mro__)


class Memory(dict):
    """The values of a function of one node, emptied with SymPy's cache. It is quicker than an ``lru_cache``."""

    def __init__(self, function: Callable) -> None:
        self.__name__, self.__wrapped__, self.cache_clear = function.__name__, function, self.clear
        CACHE.append(self)

    def __missing__(self, node: Basic) -> object:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        self[node] = value = self.__wrapped__(node)
        return value

    def cache_info(self) -> str:
        return f"{len(self)} nodes"


def once_for_each(function: Pure) -> Pure:
    """``remembered``, for a plain function of one node."""
    return cast(Pure, Memory(function).__getitem__)


def remembered(function: Pure) -> Pure:
    """Like SymPy's ``cacheit``, and emptied by its ``clear_cache``, but with no call in between."""
    wrapper = lru_cache(MOST_REMEMBERED)(function)
    CACHE.append(wrapper)
    return cast(Pure, wrapper)


@cache
def _classes(kind: type) -> frozenset[type]:
    return frozenset(kind.__mro__) - _UNIVERSAL


@cache
def _has_free_symbols_of_its_own(kind: Any) -> bool:
    """Whether they are anything else than those of its arguments."""
    # A class of functions has an attribute of this name too, which super() passes over.
    return kind is not Basic and ("free_symbols" in vars(kind) or super(kind, kind).free_symbols is not _FREE_SYMBOLS)


@once_for_each
def contents(node: Basic) -> frozenset[Basic | type]:
    """Every subexpression, and every class of one."""
    kind: type = type(node)
    return _classes(kind).union((node,), *map(contents, node._args))


def has(node: Basic, *parts: Basic | type) -> bool:
    """Whether one of these is a subexpression, or the class of one. Unlike in SymPy, x + y is no part of x + y + z."""
    return not contents(node).isdisjoint(parts)


def atoms(node: Basic, *kinds: type) -> set[Basic]:
    """The subexpressions of these classes."""
    found = contents(node)
    if found.isdisjoint(kinds):
        return set()
    return {part for part in found if issubclass(type(part), kinds)}


def atoms_in_order(node: Basic, *kinds: type) -> list[Basic]:
    """In the same order on every run."""
    found = atoms(node, *kinds)
    return list(ordered(found) if len(found) > 1 else found)


@once_for_each
def free_symbols(node: Basic) -> frozenset[Symbol]:
    kind: type = type(node)
    if not _has_free_symbols_of_its_own(kind):
        return frozenset().union(*map(free_symbols, node._args))
    if isinstance(node, Symbol):
        return frozenset((node,))
    if isinstance(node, Sum | Product | Integral) and all(len(ends) == 3 and ends[0].is_Symbol for ends in node.limits):
        free = free_symbols(node.function)
        for variable, lo, hi in node.limits:
            free = (free - {variable}).union(free_symbols(lo), free_symbols(hi))
        return free
    return frozenset(node.free_symbols)
