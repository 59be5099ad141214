from genlab.hosting.turns import Turns


class BusyLock:
    """It is free at the fourth try. Until then, other people's turns keep ending."""

    def __init__(self, turns):
        self.turns, self.tries, self.releases = turns, 0, 0

    def acquire(self, timeout):
        self.tries += 1
        self.turns._taken += 1
        return self.tries == 4

    def release(self):
        self.releases += 1


def test_a_long_line_that_moves_is_waited_for():
    turns = Turns(longest_seconds=0.01)
    lock = turns._lock = BusyLock(turns)
    with turns.take():
        assert (lock.tries, lock.releases) == (4, 0)
    assert lock.releases == 1


def test_one_slow_turn_is_not_waited_for_and_keeps_its_lock():
    turns = Turns(longest_seconds=0.01)
    with turns.take():
        with turns.take():
            pass
        assert turns._lock.locked()
    assert not turns._lock.locked()
