"""The numbers on the Inside page, against a direct computation with the network."""

import copy

import numpy as np
import pytest
import torch

import genlab
from genlab.model.trace import logit_lens, look_at_head, parts, trace
from genlab.training.config import TrainOptions
from genlab.vocab import VocabOptions
from tests.helpers import STORY, train

SENTENCE = "Nell saw the boat and the boat was gone."
STEPS = [
    "1 Examples",
    "2 Embeddings",
    "3 Attention",
    "4 Layers",
    "5 Output",
    "6 Loss",
    "7 Learning",
]
SELECTED = 6


class Inside:
    def __init__(self, app, run):
        self.app = app.open("inside").set("text_input", "A sentence", SENTENCE)
        model = genlab.load(run.folder)
        self.network, self.entries = model.network, model.vocabulary.entries
        self.ids = model.vocabulary.encode(SENTENCE)
        self.logits = self.network(torch.tensor([self.ids]))[0].detach()

    def step(self, number):
        return self.app.set("segmented_control", "Step", STEPS[number - 1])

    def losses(self, network):
        logits = network(torch.tensor([self.ids]))[0, :-1]
        return torch.nn.functional.cross_entropy(
            logits, torch.tensor(self.ids[1:]), reduction="none"
        )


@pytest.fixture
def inside(app, run):
    return Inside(app, run)


def test_examples_are_shifted_by_one(inside):
    app = inside.app.set("toggle", "Cut the book", False).set("slider", "Context", 3)
    ids = [str(index) for index in inside.ids]
    rows = ["Inputs 1", *ids[:3], "Targets 1", *ids[1:4], "Inputs 2", *ids[2:5], "Targets 2"]
    assert " ".join(rows) in app.set("slider", "Stride", 2).html
    assert "gives 4 examples" in app.says


def test_embeddings_are_the_tables_rows(inside):
    cells, _ = inside.step(2).chart()
    table = inside.network.token_embedding.weight.detach()
    assert np.allclose(cells["number"], table[inside.ids].flatten(), atol=6e-4)
    assert len(inside.app.tab("embeddings_tab", "Map of words").at.dataframe[0].value) == 10
    inside.app.set("text_input", "Nearest", inside.entries[-2])
    assert "too seldom" in inside.app.says


def test_attention_is_worked_out_with_the_numbers_that_forward_computes(inside):
    attention, seen = inside.network.blocks[0].attention, {}
    attention.register_forward_pre_hook(lambda _, given: seen.update(x=given[0]))
    attention.output.register_forward_pre_hook(lambda _, given: seen.update(mixed=given[0]))
    with torch.no_grad():
        inside.network(torch.tensor([inside.ids]))  # with the fused kernel
        queries, keys, _ = (each[0, 1].numpy() for each in attention.project(seen["x"], 0))
    mixed = seen["mixed"][0, SELECTED].chunk(attention.heads)[1]

    app = inside.step(3).set("selectbox", "Head", 1).set("selectbox", "Key of", 2)
    (cells, _), (pair, _), (values, _) = map(app.chart, range(3))
    query, key = queries[SELECTED], keys[2]
    assert np.allclose(pair["number"], np.concatenate([query, key, query * key]), atol=1e-3)
    assert f"= **{query @ key:.2f}**" in app.says

    _, products, scaled, masked, shares = app.at.dataframe[0].value.to_numpy().T
    assert np.allclose(products.astype(float), keys @ query, atol=1e-4)
    assert np.allclose(scaled.astype(float), keys @ query / len(query) ** 0.5, atol=1e-4)
    assert [*masked] == [*scaled[: SELECTED + 1], *[-np.inf] * (len(scaled) - SELECTED - 1)]
    assert np.allclose(shares.astype(float), torch.tensor([*masked]).softmax(0), atol=1e-5)
    assert np.allclose(cells[cells["row"] == SELECTED]["share"], shares.astype(float))

    *terms, total = values["number"].to_numpy().reshape(SELECTED + 2, -1)
    assert np.allclose(total, mixed, atol=1e-3)
    assert np.allclose(sum(terms), mixed, atol=5e-3)
    assert "is one of them" in app.set("selectbox", "Query of", 1).says


@torch.no_grad()
def test_every_heads_numbers_are_those_of_forward(gpt):
    ids, outputs = [3, 1, 4, 1, 5], []
    traced = trace(gpt, ids)
    for block in gpt.blocks:
        block.attention.output.register_forward_pre_hook(lambda _, given: outputs.append(given[0]))
    gpt(torch.tensor([ids]))
    for layer, number in np.ndindex(gpt.config.layers, gpt.config.heads):
        head = look_at_head(gpt, traced, layer, number)
        mixed = outputs[layer][0].chunk(gpt.config.heads, dim=-1)[number]
        assert np.allclose(head.mixed, mixed, atol=1e-4)
        assert np.allclose(head.weights @ head.values, mixed, atol=1e-4)
        assert np.allclose(head.weights, traced.attention[layer, number], atol=1e-5)


def test_the_last_stage_is_the_models_prediction(inside):
    chances = inside.logits[SELECTED].softmax(0)
    ids = [*chances.topk(6).indices.tolist(), inside.ids[SELECTED + 1]]
    guesses = [f"{inside.entries[index]} {chances[index]:.1%}" for index in ids]
    assert " ".join(["With the pointer", *guesses]) in inside.step(4).html


def test_from_logits_to_the_drawn_index(inside):
    app = inside.step(5).set("slider", "Temperature", 0.5).set("slider", "Top-k", 2)
    table = app.at.dataframe[0].value
    top = (inside.logits[SELECTED] / 0.5).softmax(0).topk(6)
    assert list(table["Index"]) == top.indices.tolist()
    assert np.allclose(table["Softmax"], top.values, atol=1e-5)
    assert np.allclose(table["Top-k, top-p"][:2], top.values[:2] / top.values[:2].sum(), atol=1e-5)
    best = top.indices[0].item()
    assert f"index **{best}**" in app.set("slider", "Top-k", 1).says


def test_the_loss_and_its_perplexity(inside):
    bars, _ = inside.step(6).chart()
    losses = inside.losses(inside.network).detach()
    assert np.allclose(bars["value"], losses, atol=1e-3)
    assert inside.app.metric("Perplexity") == f"{losses.mean().exp():,.1f}"


def test_a_step_moves_a_copy_and_never_the_saved_model(inside, run):
    saved, learner = (run.folder / "model.safetensors").read_bytes(), copy.deepcopy(inside.network)
    before = inside.losses(learner).mean()
    before.backward()
    torch.nn.utils.clip_grad_norm_(learner.parameters(), 1)
    with torch.no_grad():
        for weight in learner.parameters():
            weight -= 0.1 * weight.grad
    after = inside.losses(learner).mean()
    assert after < before
    assert inside.step(7).press("Take a step").metric("Mean loss") == f"{before:.2f} → {after:.2f}"
    assert inside.step(6).metric("Mean loss") == f"{before:.2f}"
    assert (run.folder / "model.safetensors").read_bytes() == saved


@pytest.mark.parametrize(
    "settings",
    [
        {"design": TrainOptions(preset="textbook"), "options": VocabOptions(size=50)},
        {"design": TrainOptions(start="base")},
        {"design": TrainOptions(preset="tiny", positions="none", pointer="off")},
        {"options": VocabOptions(kind="subword", size=300)},
        {"options": VocabOptions(kind="char")},
        {"options": VocabOptions(size=1)},
    ],
    ids=["textbook", "head start", "no positions", "subwords", "characters", "only UNK"],
)
def test_every_step_works_for_every_model(app, home, settings):
    train(STORY[:5_000], home / "model", steps=1, **settings)
    app.open("inside")
    for step in STEPS:
        assert not app.set("segmented_control", "Step", step).errors
    assert "→" in app.press("Take a step").metric("Mean loss")
    app.set("segmented_control", "Step", STEPS[1])
    for tab in ("Position", "Map of words"):
        assert not app.tab("embeddings_tab", tab).errors


def test_one_token_has_no_loss(inside):
    inside.app.set("text_input", "A sentence", "Nell")
    assert all("no next token" in inside.step(number).says for number in (6, 7))
    assert not any(inside.step(number).errors for number in range(1, 6))


def test_the_diagram_counts_every_parameter(gpt):
    assert sum(part.parameters for part in parts(gpt)) == gpt.config.parameters
    assert [part.role for part in parts(gpt) if part.grows] == ["embeddings", "output"]


def test_the_trace_holds_the_pointers_mixture_and_the_lens_ends_at_the_output(gpt):
    ids = [3, 1, 4, 1, 5]
    traced = trace(gpt, ids)
    copied = np.bincount(ids, traced.copying[-1], minlength=20)
    mixed = (1 - copied.sum()) * torch.tensor(traced.output_logits[-1]).softmax(0).numpy() + copied
    assert np.allclose(mixed, torch.tensor(traced.logits[-1]).softmax(0), atol=1e-5)
    assert np.allclose(logit_lens(gpt, traced, 4)[-1], traced.output_logits[4], atol=1e-4)
