"""Work spread over all cores. Processes, since the precision of the arithmetic is shared by all threads of one.

The standard library's pools give up every pending item when one worker dies. Here a crash costs that item only.
"""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from bayes_sym.errors import BayesSymError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Failure:
    """What an item gave in place of its result."""

    message: str


def cores() -> int:
    """Those that this process may use, which in a container or under ``taskset`` are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _describe(error: BaseException) -> str:
    """Our own errors are written for the user, and any other needs its kind named. A note on it gives its place."""
    cause = str(error) if isinstance(error, BayesSymError) else f"{type(error).__name__}: {error}".removesuffix(": ")
    return ": ".join([*getattr(error, "__notes__", ()), cause])


def run_all(
    function: Callable[[Item], Outcome], items: Iterable[Item], jobs: int | None = None
) -> Generator[tuple[int, Outcome | Failure], None, None]:
    """Each item's position and outcome, as they finish. However the iteration ends, no worker outlives it."""
    waiting = list(enumerate(items))[::-1]
    processes: dict[Connection, Process] = {}
    busy: dict[Connection, int] = {}

    def start() -> Connection:
        ours, theirs = Pipe()
        process = Process(target=_serve, args=(function, theirs, [*processes, ours]))
        processes[ours] = process
        process.start()
        theirs.close()
        return ours

    try:
        while waiting or busy:
            while waiting and len(busy) < (jobs or cores()):
                line = next((line for line in processes if line not in busy), None) or start()
                busy[line], item = waiting.pop()
                # If it died while idle, that is found out below like any other death.
                with suppress(OSError):
                    line.send(item)
            for line in [line for line in wait(list(busy)) if isinstance(line, Connection)]:
                try:
                    outcome = line.recv()
                except (EOFError, OSError):
                    outcome = Failure(f"Its process ended unexpectedly, with status {_stop(processes.pop(line))}.")
                    line.close()
                yield busy.pop(line), outcome
    finally:
        for line, process in processes.items():
            _stop(process)
            line.close()


def _stop(process: Process) -> int | None:
    if process.pid is not None:
        process.kill()
        process.join()
    return process.exitcode


def _serve(function: Callable[[Any], object], line: Connection, inherited: list[Connection]) -> None:
    # Ctrl-C is the parent's to act on. With its ends of the pipes closed here, its death ends this loop too.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for other in inherited:
        other.close()
    with suppress(EOFError, OSError):
        while True:
            item = line.recv()
            try:
                line.send(function(item))
            except (Exception, SystemExit) as error:
                line.send(Failure(_describe(error)))
