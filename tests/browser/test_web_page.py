"""The exported page, opened from a file with no network, against genlab itself."""

from functools import partial

import numpy as np
import pytest
from playwright.sync_api import expect

import genlab
from genlab.common.folders import DEMOS
from genlab.export.sharing import load_for_export
from genlab.export.web_page import web_page
from genlab.model.sampling import Sampling, chances, draw
from genlab.runs.run import Run, find_runs
from genlab.vocab import VocabOptions
from genlab.writing.options import WritingOptions
from genlab.writing.steering import Steering, make_request, should_stop
from tests.exported import AWKWARD, DESIGNS, OPTIONS, REAL_BOOKS, SPEECH, passages_of, random_run
from tests.helpers import STORY, book_text

BROKEN = "A won-\nderful, wonderful hind-\n and fore and hind sea-\nside, Anglo-\nSaxon sea-side."
ENCODE = "texts => texts.map((text) => writerOf(0).vocabulary.encode(text))"
DECODE = "lists => lists.map((ids) => writerOf(0).vocabulary.decode(ids))"
PREDICT = "lists => lists.map((ids) => [...writerOf(0).network.predict(ids)])"
WRITE = """(prompt) =>
  [...writerOf(0).write(prompt, { temperature: 0, allowUnk: false, random: Math.random })]
"""
RULES = """(lists) => lists.map((ids) => {
  const { vocabulary, writing } = writerOf(0);
  const steering = new Steering(vocabulary, writing, "");
  const banned = steering.rules(ids, ids.length).flatMap((rule) => (rule.factor ? [] : rule.ids));
  const stops = ids.length > 0 && steering.shouldStop(ids, ids.length);
  return [[...new Set(banned)].sort((a, b) => a - b), stops];
})"""


@pytest.fixture(scope="module")
def phone(browser):
    with browser.new_context(viewport={"width": 360, "height": 700}, offline=True) as context:
        yield context


@pytest.fixture
def opened(phone, tmp_path):
    page, faults = phone.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r))

    def open_page(*runs, prompt="", tokens=60, **settings):
        options = WritingOptions(tokens=tokens, **{"style": "natural"} | settings)
        ask = partial(make_request, prompt=prompt, options=options)
        (tmp_path / "page.html").write_text(web_page(runs, ask), "utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    page.close()
    assert not faults


def check_coding(page, vocabulary, texts):
    encoded = [vocabulary.encode(text) for text in texts]
    assert page.evaluate(ENCODE, texts) == encoded
    assert page.evaluate(DECODE, encoded) == [vocabulary.decode(ids) for ids in encoded]


def check_probabilities(page, model, ids, lengths):
    prompts = [ids[:length] for length in lengths]
    expected = [model.next_token_probabilities(prompt) for prompt in prompts]
    assert np.abs(np.array(page.evaluate(PREDICT, prompts)) - expected).max() < 0.001


@pytest.mark.parametrize("options", OPTIONS)
def test_every_kind_of_vocabulary_gives_the_same_indexes_and_text(opened, tmp_path, options):
    run = random_run(tmp_path / "run", OPTIONS[options])
    page, model = opened(run, tokens=6), load_for_export(run)
    check_coding(page, model.vocabulary, [*AWKWARD, BROKEN, *passages_of(STORY[:20_000])])

    for prompt in ("", "“It was (so ", 'She said, "Go.'):
        expected = model.generate(prompt, 6, style="natural", temperature=0).ids
        assert page.evaluate(WRITE, prompt)[:40] == expected[:40]


@pytest.mark.parametrize("book", REAL_BOOKS)
def test_real_passages_give_the_same_indexes_and_text(opened, tmp_path, corpora, book):
    text = book_text(corpora / book)[:40_000]
    for options in (VocabOptions(size=1_500), VocabOptions(kind="subword", size=600)):
        run = random_run(tmp_path / options.kind, options, text=text)
        check_coding(opened(run), load_for_export(run).vocabulary, passages_of(text))


@pytest.mark.parametrize("design", DESIGNS)
def test_the_probabilities_agree_past_the_context_too(opened, tmp_path, design):
    run = random_run(tmp_path / "run", design=design)
    model = genlab.load(run.folder)
    ids = model.vocabulary.encode(STORY[:400])
    check_probabilities(opened(run), model, ids, [*range(1, 30), 5, 5])


@pytest.mark.parametrize(("text", "misplaced"), SPEECH.values(), ids=SPEECH)
def test_each_languages_sentences_are_kept_whole_as_in_genlab(opened, tmp_path, text, misplaced):
    run = random_run(tmp_path / "run", text=f"{text}\n\n" * 60)
    page, vocabulary = opened(run, tokens=6), genlab.load(run.folder).vocabulary
    check_coding(page, vocabulary, [text])
    request = make_request(vocabulary, "", WritingOptions(tokens=6, style="natural"))
    whole = vocabulary.encode(text)
    for ids in [*map(vocabulary.encode, misplaced), *(whole[: n + 1] for n in range(len(whole)))]:
        rules = Steering(vocabulary, request).rules(ids)
        banned = sorted({index for rule in rules if not rule.factor for index in rule.ids})
        stops = bool(ids) and should_stop(request.stopping, vocabulary, ids, len(ids))
        assert page.evaluate(RULES, [ids]) == [[banned, stops]], vocabulary.decode(ids)


def test_contractions_are_kept_whole_as_genlab_keeps_them(opened, trained):
    page, model = opened(trained, tokens=8), genlab.load(trained.folder)
    for prompt in ("", "It’", "Nell’", "It was nine o", "She said I", "The ferry"):
        expected = model.generate(prompt, 8, style="natural", temperature=0).ids
        assert page.evaluate(WRITE, prompt) == expected


def test_a_trained_model_agrees_and_ends_where_genlab_does(opened):
    run = Run(DEMOS / "word-all")
    page, model = opened(run, tokens=30), genlab.load(run.folder)
    check_probabilities(page, model, model.vocabulary.encode(STORY[:900]), range(1, 90))
    for prompt in ("Elizabeth was", "“My dear Mr."):
        expected = model.generate(prompt, 30, style="natural", temperature=0).ids
        assert page.evaluate(WRITE, prompt) == expected
    assert len(web_page([run]).encode()) <= 5_000_000


@pytest.mark.parametrize("finish", [False, True])
def test_the_page_opens_with_the_length_and_style_that_it_was_saved_with(opened, finish):
    run = Run(DEMOS / "word-500")
    settings = {"temperature": 0, "style": None, "finish": finish, "allow_unk": True}
    page = opened(run, prompt="She was", tokens=13, **settings)
    expect(page.locator("#writing")).to_have_attribute("aria-busy", "false")
    expected = genlab.load(run.folder).generate("She was", 13, **settings).full_text
    assert page.locator("#writing").text_content() == expected


@pytest.mark.parametrize(("top_k", "top_p"), [(0, 1), (0, 0.9), (0, 0.31), (5, 1), (9, 0.7)])
def test_the_draw_is_pythons(opened, top_k, top_p):
    rng = np.random.default_rng(0)
    uniforms, page = rng.random(200).tolist(), opened(Run(DEMOS / "word-30"))
    sampling = Sampling(temperature=0.8, top_k=top_k, top_p=top_p)
    for probabilities in (rng.dirichlet(np.full(300, 0.2)), np.repeat([0.02, 0.06], [20, 10])):
        logits = np.log(np.maximum(probabilities, 1e-30)).tolist()
        drawn = page.evaluate(
            "([logits, top, all]) => all.map((uniform) => draw(logits, 0.8, top, uniform))",
            [logits, {"top_k": top_k, "top_p": top_p}, uniforms],
        )
        assert drawn == [draw(chances(np.array(logits), sampling), uniform) for uniform in uniforms]


@pytest.mark.parametrize("fault", ["class GPT { ???", "class GPT { x = missing();"])
def test_a_script_that_fails_says_so(phone, tmp_path, fault):
    whole = web_page([Run(DEMOS / "word-30")])
    (tmp_path / "page.html").write_text(whole.replace("class GPT {", fault), "utf-8")
    with phone.new_page() as page:
        page.goto((tmp_path / "page.html").as_uri())
        expect(page.get_by_role("alert")).to_contain_text("could not run in this browser")


def test_a_sweep_has_a_slider_and_the_cards_are_the_text(opened):
    runs = [
        run for run in find_runs(DEMOS) if run.folder.name in ("word-30", "word-100", "word-500")
    ]
    page = opened(*runs, prompt="Elizabeth was")
    expect(page.locator("#size-shown")).to_have_text("500 words")
    page.get_by_label("Vocabulary size").fill("0")
    expect(page.locator("#size-shown")).to_have_text("30 words")
    expect(page.locator("#writing")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#going-in li").first).to_have_text("elizabethUNK 29")

    vocabulary = genlab.load(DEMOS / "word-30").vocabulary
    ids = [int(index) for index in page.locator("#coming-out small").all_text_contents()]
    assert len(ids) >= 60
    shown = page.locator("#writing").text_content()
    assert shown == vocabulary.decode(vocabulary.encode("Elizabeth was") + ids)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_what_people_typed_stays_text_and_the_book_stays_out(opened, tmp_path):
    trap = "</textarea></script><img src=x onerror=alert(1)>"
    run = random_run(tmp_path / "run", VocabOptions(markers=(trap,)), name=trap)
    page = opened(run, prompt=trap)
    expect(page.locator("h1")).to_contain_text(trap)
    expect(page.locator("#going-in li")).to_contain_text(trap.replace(" ", "␣"))
    assert not page.locator("img").count()
    assert STORY[2_000:2_030] not in web_page([run])
