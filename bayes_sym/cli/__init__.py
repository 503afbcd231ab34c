"""The command line: arguments, progress and exit status."""

from __future__ import annotations

import gc
import signal


def main() -> None:
    # Importing SymPy makes a great many objects and no garbage, which the usual threshold would search again and again.
    gc.set_threshold(1_000_000, 20, 20)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from bayes_sym.cli.app import app

    try:
        app(prog_name="bayes-sym")
    finally:
        gc.freeze()
