"""An option is declared once. Its flag, its keyword and the way back follow from that."""

import inspect

import pytest

import genlab
from genlab.cli import build_parser
from genlab.common.arguments import from_keywords
from genlab.common.options import as_keywords, options_of
from genlab.training.config import Budget, TrainOptions, training_keywords
from genlab.writing.options import WritingOptions


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        (TrainOptions(prompt="Not an option"), {}),
        (TrainOptions(preset="tiny", width=32), {"preset": "tiny", "width": 32}),
        (Budget(seconds=5, end_early=False), {"seconds": 5, "keep_going": True}),
        (WritingOptions(temperature=0, seed=0), {"temperature": 0, "seed": 0}),
    ],
)
def test_options_become_keywords_and_come_back(options, keywords):
    assert as_keywords(options) == keywords
    assert as_keywords(from_keywords(type(options), keywords)) == keywords


@pytest.mark.parametrize(
    ("budget", "keywords"),
    [
        (Budget(), {"seconds": 60}),
        (
            Budget(seconds=9, epochs=2, end_early=False, device="cpu"),
            {"epochs": 2, "device": "cpu"},
        ),
    ],
)
def test_a_training_is_asked_for_with_exactly_one_length(budget, keywords):
    assert training_keywords(TrainOptions(layers=1), budget) == keywords | {"layers": 1}


def test_the_design_is_chosen_alike_by_flags_and_by_keywords():
    line = "train book --out run --positions none --activation relu --pointer off"
    flags = vars(build_parser().parse_args(line.split()))
    keywords = {"positions": "none", "activation": "relu", "pointer": False}
    assert from_keywords(TrainOptions, flags) == from_keywords(TrainOptions, keywords)
    assert from_keywords(TrainOptions, flags).changes == keywords
    with pytest.raises(genlab.GenlabError, match="positions must be 'rotary' or 'learned' or"):
        from_keywords(TrainOptions, {"positions": "sine"})


def test_the_commands_and_the_api_take_the_same_options(trained):
    for line, function, declared in [
        ("train book --out run", genlab.train, options_of(TrainOptions) | options_of(Budget)),
        ("generate run", genlab.load(trained.folder).generate, options_of(WritingOptions)),
    ]:
        assert declared.keys() <= vars(build_parser().parse_args(line.split())).keys()
        assert declared.keys() <= inspect.signature(function).parameters.keys()
