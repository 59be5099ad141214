from collections import Counter

import pytest

import genlab
from genlab.corpus import Reading, read_book
from genlab.vocab import VocabOptions, split_text
from tests.helpers import QUICK, STORY, STORY_FILE, options_for


def parts(files, **options):
    options = options_for(**options)
    named = [(f"{n}.txt", text.encode()) for n, text in enumerate(files)]
    book = read_book(named, Reading(keep_lines=options.keep_lines))
    split = split_text(book.text, options, book.starts)
    assert Counter(split.written()) == Counter(split_text(book.text, options).written())
    return split.tokens(0, split.cut), split.tokens(split.cut)


def numbered(letter, length):
    return " ".join(f"{letter}{n}" for n in range(length))


def test_one_file_holds_out_its_last_tenth():
    assert parts([numbered("a", 25)])[1] == ["a22", "a23", "a24"]


@pytest.mark.parametrize("options", [{}, {"keep_paragraphs": True}, {"keep_lines": True}])
def test_each_file_holds_out_its_own_end(options):
    training, held_out = parts([numbered("a", 500), numbered("b", 20), "tiny end"], **options)
    assert {"a0", "a440", "b0", "b17", "tiny", "end"} <= set(training)
    assert {"a460", "a499"} <= set(held_out)
    assert options or held_out[-2:] == ["b18", "b19"]


def test_files_are_divided_between_sentences():
    training, held_out = parts(["One two three four five six. " * 29] * 2)
    assert training[-1] == held_out[-1] == "."
    assert (len(training), held_out[0]) == (2 * 26 * 7, "one")


def test_files_too_short_to_divide_are_held_out_whole():
    _, held_out = parts([f"poem{n} ends" for n in range(50)])
    assert held_out[1::2] == ["ends"] * 5


def test_a_sorted_list_holds_out_items_from_all_over():
    text = "\n".join(f"n{n:03}" for n in range(500)).replace("n100", "\nn100")
    training, held_out = parts([text], is_list=True)
    assert (set(training[1::2]), set(held_out[1::2])) == ({"\n"}, {"\n"})
    assert {item[1] for item in held_out[::2]} == set("01234")
    assert len(held_out[::2]) == 50
    assert held_out[:6:2] == ["n290", "n016", "n254"], "a saved run counts on this very draw"


def test_an_ordinary_text_has_no_repeats():
    book = split_text(STORY, VocabOptions())
    assert (book.repeats, book.for_training()) == ("none", book)


@pytest.mark.parametrize("second", [STORY, STORY.replace(",", "")], ids=["same", "other edition"])
def test_a_passage_that_is_held_out_is_not_trained_on(second):
    book = split_text(f"{STORY}\n\n{second}", VocabOptions())
    trimmed = book.for_training()
    assert trimmed.tokens(trimmed.cut) == book.tokens(book.cut)
    training = " ".join(filter(str.isalpha, trimmed.tokens(0, trimmed.cut)))
    held_out = list(filter(str.isalpha, book.tokens(book.cut)))
    assert not any(" ".join(held_out[i : i + 12]) in training for i in range(0, 2_000, 50))
    assert trimmed.cut > 0.85 * book.cut


def test_a_list_given_twice_loses_its_held_out_items():
    items = "".join(f"item{number}\n" for number in range(300))
    book = split_text(items * 2, VocabOptions(keep_lines=True, is_list=True)).for_training()
    assert not set(book.items(0, book.cut)) & set(book.items(book.cut))


def test_a_text_pasted_twice_scores_as_it_does_once(command, tmp_path):
    (tmp_path / "twice.txt").write_text(f"{STORY}\n\n{STORY}", "utf-8")
    once = command("train", STORY_FILE, "--out", tmp_path / "once", *QUICK)
    twice = command("train", tmp_path / "twice.txt", "--out", tmp_path / "twice", *QUICK)
    assert twice["baselines"]["5-gram"] > 0.9 * once["baselines"]["5-gram"]
    assert twice["seen_before"] is False
    with pytest.warns(UserWarning, match="Training leaves out"):
        genlab.train(tmp_path / "twice.txt", steps=1, progress=False)


def test_a_text_that_is_all_repeats_trains_but_its_score_is_flagged():
    model = genlab.train(text="The cat sat on the mat. " * 200, steps=1, progress=False)
    assert model.scores["seen_before"] is True


def test_training_shows_the_marker_between_files():
    options = VocabOptions(markers=("<e>",))
    files = [(str(n), STORY[n : n + 900].encode()) for n in (0, 1_000, 2_000)]
    book = read_book(files, Reading(markers=options.markers))
    split = split_text(book.text, options, book.starts)
    assert (split.tokens(0, split.cut).count("<e>"), split.tokens().count("<e>")) == (2, 3)


def test_a_start_that_has_read_a_lists_held_out_items_is_found_out(tmp_path):
    items = [f"{a}{b}{c}" for a in "bdfgklmnp" for b in "aeiou" for c in "rstvxz"]

    def seen_before(lines):
        options = {"list": True, "steps": 1, "progress": False, "start": tmp_path / "first"}
        return genlab.train(text="\n".join(lines), **options).scores["seen_before"]

    genlab.train(text="\n".join(items), list=True, steps=1, out=tmp_path / "first", progress=False)
    assert seen_before(items[::-1]) is True
    assert seen_before(items) is False
    assert seen_before([item + "o" for item in items]) is False
    (tmp_path / "first" / "text.txt").unlink()
    assert seen_before(items[::-1]) is None
