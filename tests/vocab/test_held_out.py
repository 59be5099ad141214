from collections import Counter

import pytest

from genlab.corpus import read_book
from genlab.novel.preparing import asked_options
from genlab.vocab import split_text


def parts(files, **options):
    options = asked_options(**options)
    named = [(f"{n}.txt", text.encode()) for n, text in enumerate(files)]
    book = read_book(named, keep_lines=options.keep_lines)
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
