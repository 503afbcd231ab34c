"""What every benchmark shares: a row of the table, and a stopwatch."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    ours: str
    peer: str = ""
    outcome: str = ""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
