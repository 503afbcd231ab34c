"""The families of distributions, a file each. Any module in this folder is found and used."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from bayes_sym.families.law import DECLARED, Family


@cache
def _import_all() -> None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")


def families() -> Mapping[str, type[Family]]:
    """Every family by name, the user's own included."""
    _import_all()
    return DECLARED
