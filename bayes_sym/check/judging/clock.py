"""A backstop for a step that takes too long, in any thread and on any system."""

from __future__ import annotations

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ALLOWANCE: ContextVar[tuple[float, float] | None] = ContextVar("allowance", default=None)
"""When the limit in force began, and its length."""


def share_spent() -> float:
    """Of the limit in force, so that a search can stop in time to report what is already known."""
    allowance = _ALLOWANCE.get()
    return (time.process_time() - allowance[0]) / allowance[1] if allowance else 0.0


class OutOfTime(BaseException):
    """Like an interrupt, it is no ``Exception``, so that nothing on its way out takes it for its own."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Counts the processor's time, so that a busy machine gives the same verdicts."""
    thread, done = ctypes.c_ulong(threading.get_ident()), threading.Event()
    deadline = time.process_time() + seconds

    def watch() -> None:
        while not done.wait(max(deadline - time.process_time(), 0.05)):
            if time.process_time() >= deadline:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))
                # A finalizer or a callback of the garbage collector swallows it, so it is raised until it gets out.
                done.wait(1)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    token = _ALLOWANCE.set((deadline - seconds, seconds))
    try:
        yield
    finally:
        done.set()
        _ALLOWANCE.reset(token)
        watcher.join()
