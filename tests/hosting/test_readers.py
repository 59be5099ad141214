import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from genlab import GenlabError
from genlab.corpus import read_book
from genlab.hosting.readers import MOST, _readers, in_reader, split_and_learn
from genlab.vocab import VocabOptions, split_text
from tests.helpers import STORY


def test_a_reader_splits_as_the_server_would_and_brings_the_rules_along():
    here = split_text(STORY, VocabOptions())
    there = in_reader(partial(split_and_learn, STORY, VocabOptions(), (0,)))
    assert (there.written(), there.tokens(), there.cut) == (here.written(), here.tokens(), here.cut)
    assert vars(there)["prose"] == here.prose


def test_a_refusal_keeps_its_message():
    with pytest.raises(GenlabError, match=r"^blank\.txt is blank"):
        in_reader(partial(read_book, [("blank.txt", b" \n")]))


def test_a_reader_that_dies_is_reported_and_replaced():
    with pytest.raises(GenlabError, match="Try again"):
        in_reader(partial(os._exit, 1))
    assert in_reader(os.getpid) != os.getpid()


def test_all_threads_share_the_same_few_readers():
    _readers.cache_clear()  # as on a server that has just started
    with ThreadPoolExecutor(12) as threads:
        readers = set(threads.map(in_reader, [os.getpid] * 24))
    assert len(readers) <= MOST
