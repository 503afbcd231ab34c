"""The limit on a step's time."""

from contextlib import suppress

import pytest

from bayes_sym.check.judging.clock import OutOfTime, share_spent, time_limit


def spin():
    for _ in range(10**9):
        pass


def test_the_limit_holds_when_its_first_signal_is_swallowed():
    with pytest.raises(OutOfTime), time_limit(0.01):
        with suppress(OutOfTime):
            spin()
        spin()


def test_the_share_spent_is_of_the_limit_in_force():
    with time_limit(1000):
        assert 0 <= share_spent() < 0.5
    assert share_spent() == 0
