import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real books, sentence pairs and MIDI files."""
    if "GENLAB_CORPORA" not in os.environ:
        pytest.skip("set GENLAB_CORPORA to a folder of real books")
    return Path(os.environ["GENLAB_CORPORA"]).resolve()
