import math

import numpy as np
import pytest

import genlab
from genlab import GenlabError
from genlab.common.folders import DEMOS
from genlab.model.sampling import Sampling
from genlab.model.trace import look_inside
from genlab.runs.run import find_runs
from genlab.vocab import VocabOptions, split_text
from genlab.writing.word_map import flat_map, neighbours, spread_out
from tests.helpers import STORY, train


@pytest.fixture(scope="module")
def writer(trained):
    return genlab.load(trained.folder)


@pytest.mark.parametrize("prompt", ["", "  ", "zorp blick", "Nell went to the river. " * 40])
def test_any_prompt_continues_past_the_context_without_unk(writer, prompt):
    written = writer.generate(prompt, 100, temperature=1.2, seed=1)
    assert len(written.ids) == 100
    assert writer.vocabulary.unk not in written.ids
    assert written.tokens == [writer.vocabulary.index_to_token[index] for index in written.ids]
    assert written.full_text == writer.vocabulary.decode(written.prompt_ids + written.ids)
    assert written.full_text.endswith(written.text)
    assert writer.generate(prompt, 100, temperature=1.2, seed=1).ids == written.ids


def test_an_empty_prompt_does_not_begin_by_closing_a_quotation():
    austen = max(
        (genlab.load(run.folder) for run in find_runs(DEMOS) if run.info().kind == "novel"),
        key=lambda model: len(model.vocabulary),
    )
    assert austen.next_token_probabilities([])[austen.vocabulary.token_to_index["”"]] < 0.01


def test_unk_is_learned_though_every_word_has_an_entry(writer):
    vocabulary = writer.vocabulary
    assert writer.next_token_probabilities(vocabulary.encode("the"))[vocabulary.unk] > 0.005
    assert vocabulary.unk in writer.generate("", 600, temperature=1, seed=0, allow_unk=True).ids


def test_greedy_text_follows_the_probabilities(writer):
    written = writer.generate("Nell said", 80, temperature=0, allow_unk=True)
    for n, index in enumerate(written.ids):
        chances = writer.next_token_probabilities(written.prompt_ids + written.ids[:n])
        assert (chances.shape, chances.argmax()) == ((len(writer.vocabulary),), index)


def test_the_reported_perplexity_is_that_of_the_public_probabilities(writer, trained):
    book, vocabulary = split_text(STORY, VocabOptions()), writer.vocabulary
    known, context = set(book.tokens(0, book.cut)), trained.info().config.model.context
    ids = [vocabulary.index(t) if t in known else vocabulary.unk for t in book.tokens(book.cut - 1)]
    logs = [
        math.log(writer.next_token_probabilities(ids[t - t % context : t + 1])[ids[t + 1]])
        for t in range(len(ids) - 1)
    ]
    assert trained.record().figures()["perplexity"] == pytest.approx(
        math.exp(-np.mean(logs)), rel=1e-4
    )
    assert trained.record().figures()["unk_rate"] == ids[1:].count(vocabulary.unk) / len(logs)


@pytest.mark.parametrize("arguments", [("", 0), ("", 10_001), ("a" * 20_001, 1)])
def test_limits(writer, arguments):
    with pytest.raises(GenlabError, match=r"[12]0,000"):
        writer.generate(*arguments)


@pytest.mark.parametrize("kind", ["subword", "char"])
def test_other_kinds_write_too(tmp_path, kind):
    run = train(STORY, tmp_path / kind, options=VocabOptions(kind=kind), steps=30)
    written = genlab.load(run.folder).generate("Nell sa", 50, seed=0)
    assert written.full_text.startswith("Nell sa")
    assert 1 < run.record().figures()["bits_per_char"] < 5


def test_looking_inside_a_step(writer):
    ids, rare = writer.vocabulary.encode("Nell went to the"), len(writer.vocabulary) - 2
    seen = look_inside(writer.network, ids, rare, Sampling(top_k=2))
    chances = writer.next_token_probabilities(ids)
    assert [c.id for c in seen] == [*np.argsort(-chances)[:10], rare]
    assert seen[0].before == pytest.approx(chances.max(), rel=1e-4)
    assert sum(c.after for c in seen[:2]) == pytest.approx(1)


def test_alike_embeddings_are_neighbours_and_lie_together_on_the_map(trained):
    writer = genlab.load(trained.folder)
    embeddings = writer.network.token_embedding.weight.data
    embeddings[40] = embeddings[7] * 1.05
    embeddings[-2] = embeddings[7]  # a word that the story uses once
    assert neighbours(writer, 7)[0] == (40, pytest.approx(1, abs=0.01))
    assert min(writer.vocabulary.counts[i] for i, _ in neighbours(writer, 7, 10_000)) == 5
    places = flat_map(writer.network, range(100))
    assert 40 in np.argsort(np.linalg.norm(places - places[7], axis=1))[:3]


def test_crowded_places_on_the_map_get_neighbouring_cells():
    places = np.array([[0, 0], [0, 0.01], [1, 1]])
    assert spread_out(places, 3, 5).tolist() == [[0, 0], [0, 1], [2, 4]]
