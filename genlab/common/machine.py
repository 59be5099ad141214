"""How many of the machine's cores genlab may use."""

from collections.abc import Iterator
from contextlib import contextmanager

MOST_THREADS = 8  # so small a model gains nothing from more


def usable_cores() -> int:
    """The cores that this process may use. A container sees more than it is allowed."""
    import loky

    return loky.cpu_count()


@contextmanager
def capped_threads(most: int = MOST_THREADS) -> Iterator[None]:
    """Give torch at most one thread for each usable core, and afterwards its own number again.

    torch counts the machine's cores. In a container with a CPU quota, so many threads would mostly
    wait for each other.
    """
    import torch

    own = torch.get_num_threads()
    if own == 1 or own <= (most := min(most, usable_cores())):
        yield
        return
    torch.set_num_threads(most)
    try:
        yield
    finally:
        torch.set_num_threads(own)
