import time

import torch

from genlab.book.options import asked_options, prepare
from genlab.book.plan import plan_run
from genlab.common.folders import DATA
from genlab.corpus import Book, read_book
from genlab.kinds import make_dataset
from genlab.model.gpt import GPT
from genlab.runs.train import train_run
from genlab.training.config import Budget, TrainOptions
from genlab.vocab import VocabOptions, build_vocabulary, split_text

STORY_FILE = DATA / "story.txt"
STORY = read_book([("story.txt", STORY_FILE.read_bytes())]).text
QUICK = ["--steps", "8", "--preset", "tiny", "--device", "cpu"]


def book_text(path):
    return read_book([(path.name, path.read_bytes())]).text


def options_for(is_list=False, markers=(), **keywords):
    return asked_options(list=is_list, marker=markers, **keywords)[1]


def vocabulary_of(text, **options):
    options = options_for(**options)
    return build_vocabulary(split_text(text, options), options)


def comes_back(vocabulary, text):
    return vocabulary.decode(vocabulary.encode(text))


def draft(text=STORY, *, options=None, design=None, name="Story", **budget):
    options, design = options or VocabOptions(), design or TrainOptions(preset="tiny")
    budget = Budget(**{"device": "cpu"} | budget)
    return plan_run(prepare(Book(name, text, report=()), options), design, budget)


def train(text, folder, **settings):
    planned = draft(text, **settings)
    run = planned.create(folder)
    train_run(run, make_dataset, planned.budget)
    return run


def randomised(config):
    """A model that is random everywhere. A new one's blocks are zero, and would hide a fault."""
    torch.manual_seed(0)
    model = GPT(config).eval()
    for weight in model.parameters():
        weight.data.normal_(std=0.3)
    return model


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
