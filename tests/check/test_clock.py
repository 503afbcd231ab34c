"""The limit on a step's time."""

from contextlib import suppress

import pytest

from bayes_sym.check.judging.clock import OutOfTime, time_limit


def spin():
    for _ in range(10**9):
        pass


def test_the_limit_holds_when_its_first_signal_is_swallowed():
    with pytest.raises(OutOfTime), time_limit(0.01):
        with suppress(OutOfTime):
            spin()
        spin()
