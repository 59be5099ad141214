"""Following a textbook, the merges, and GPT-2's tokenizer."""

import pytest

from genlab import GenlabError
from genlab.vocab import gpt2

TEA = "Hello, do you like tea? <|endoftext|> In the sunlit terraces of someunknownPlace."


@pytest.fixture(scope="module")
def hub():
    try:
        gpt2.gpt2_tokenizer()
    except GenlabError:
        pytest.skip("needs the Hugging Face hub")


def ticks(app):
    return app.says.count("✓"), app.says.count("✗")


def test_the_published_figures_are_ticked_off(app, corpora):
    app.upload("verdict.txt", (corpora / "en/the-verdict.txt").read_bytes()).open("vocabulary")
    assert ticks(app.select("Follow a textbook", "Raschka, section 2.3")) == (2, 0)
    assert "'Hello'" in app.errors
    assert ticks(app.select("Follow a textbook", "Raschka, section 2.4")) == (2, 0)
    assert "the text differs" in app.select("Follow a textbook", "Liu, chapter 8").says
    app.open("text").upload("anna.txt", (corpora / "en/anna-karenina.txt").read_bytes())
    assert ticks(app.open("vocabulary").select("Follow a textbook", "Liu, chapter 8")) == (3, 0)
    assert ticks(app.set("toggle", "Keep capitals", True).press("Set them again")) == (3, 0)


def test_another_text_is_said_to_differ_and_chapter_12_sets_the_model(app):
    assert (
        "the text differs"
        in app.open("vocabulary").select("Follow a textbook", "Liu, chapter 12").says
    )
    assert "3 layers of width 256" in app.open("train").says
    app.open("vocabulary").select("Follow a textbook", "No textbook")
    assert "2 layers of width 128" in app.open("train").says


@pytest.mark.parametrize("is_removed", [False, True], ids=["replaced", "removed"])
def test_what_was_chosen_for_one_book_does_not_outlive_it(app, is_removed):
    app.upload("diary.txt", b"My own words.").set("toggle", "Leave out boilerplate", False)
    app.open("vocabulary").select("Follow a textbook", "Liu, chapter 12")
    app.set("text_input", "Text to encode", "My secret").open("text")
    if is_removed:
        app.press("Remove")
    app.upload("tale.txt", b"The water was low that day. " * 40)
    assert app.widget("toggle", "Leave out boilerplate").value
    assert app.open("vocabulary").selected("Follow a textbook") == "Follow a textbook…"
    assert "secret" not in app.widget("text_input", "Text to encode").value
    assert "3 layers of width 256" not in app.open("train").says


def test_chapter_12s_figures_come_from_any_text_with_its_entries(app):
    words = " ".join(f"w{number}" for number in range(10_599))
    app.upload("words.txt", words.encode()).open("vocabulary")
    assert ticks(app.select("Follow a textbook", "Liu, chapter 12")) == (2, 0)


def test_the_slider_through_the_merges(app):
    app.upload("low.txt", b"slow low lower lowest bowl").open("vocabulary")
    app.tab("vocabulary_tab", "How subwords are learned").set("text_input", "A word", "Glow")
    assert app.at.subheader[0].value == "Merge 1: “o” + “w” → “ow”, seen 5 times"
    panels = app.set("slider", "Merges so far", 2).view("merging")["panels"]
    assert [" ".join(panel["rows"]["token"]) for panel in panels] == [
        "· g l o w",
        "· g l ow",
        "· g low",
    ]


def test_gpt2_gives_the_published_indexes(hub, app, corpora):
    app.upload("verdict.txt", (corpora / "en/the-verdict.txt").read_bytes()).open("vocabulary")
    app.tab("vocabulary_tab", "Ways to split").press("Add GPT-2").set(
        "text_input", "A sentence", TEA
    )
    ids = (
        "15496 11 466 345 588 8887 30 220 50256 554 262 4252 18250 8812 2114 286 617 34680 27271 13"
    )
    assert app.view("gpt2_split")["panels"][0]["rows"]["index"] == [*map(int, ids.split())]
    assert "5,145 tokens" in app.says


def test_with_no_network_gpt2_says_so_and_the_rest_works(app, monkeypatch, tmp_path):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("genlab.common.fetching.urlopen", offline)
    monkeypatch.setattr(gpt2, "KEPT", tmp_path / "absent.json")
    gpt2.gpt2_tokenizer.cache_clear()
    app.open("vocabulary").tab("vocabulary_tab", "Ways to split").press("Add GPT-2")
    assert "needs the network" in app.errors
    assert len(app.view("splits")["panels"]) == 3
