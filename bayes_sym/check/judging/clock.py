"""A backstop for a step that takes too long, in any thread and on any system."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Like an interrupt, it is no ``Exception``, so that nothing on its way out takes it for its own."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    thread, running = ctypes.c_ulong(threading.get_ident()), threading.Lock()

    def interrupt() -> None:
        if running.acquire(blocking=False):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))

    timer = threading.Timer(seconds, interrupt)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        running.acquire(blocking=False)
        timer.cancel()
        timer.join()
