import gzip
import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from genlab import GenlabError
from genlab.corpus import read_book
from genlab.vocab import VocabOptions, split_text
from genlab.workspace.host import MOST_READERS, Caps, _free_readers, in_reader, split_and_learn
from tests.corpus.builders import zip_of
from tests.helpers import STORY, wait_for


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
    _free_readers.cache_clear()  # as on a server that has just started
    with ThreadPoolExecutor(12) as threads:
        readers = set(threads.map(in_reader, [os.getpid] * 24))
    assert len(readers) <= MOST_READERS


def test_a_reader_past_its_deadline_is_ended_and_replaced(monkeypatch):
    slow = psutil.Process(in_reader(os.getpid))
    with monkeypatch.context() as patch, pytest.raises(GenlabError, match="this host allows"):
        patch.setattr("genlab.workspace.host.DEADLINE_SECONDS", 0.2)
        in_reader(partial(time.sleep, 600))
    wait_for(lambda: not slow.is_running())
    assert in_reader(os.getpid) != slow.pid


def test_a_zip_is_refused_for_the_text_that_it_says_it_holds():
    caps = Caps(max_upload_mb=1)
    with pytest.raises(GenlabError, match="limit of 1 MB"):
        caps.check_files([("a.zip", zip_of({"a.txt": "word " * 400_000}))])
    caps.check_files([("a.docx", zip_of({"a.xml": "<w:p/>" * 400_000, "a.bmp": bytes(3_000_000)}))])


def test_a_compressed_file_is_refused_for_what_it_unpacks_to():
    caps = Caps(max_upload_mb=1)
    with pytest.raises(GenlabError, match="limit of 1 MB"):
        caps.check_files([("a.txt.gz", gzip.compress(b"word " * 400_000))])
    caps.check_files([("a.txt.gz", gzip.compress(b"word " * 100_000))])
