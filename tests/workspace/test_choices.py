from concurrent.futures import ThreadPoolExecutor

import pytest

from genlab.vocab import VocabOptions
from genlab.workspace import settings
from genlab.workspace.settings import Choice, Choices


def test_choices_saved_at_once_do_not_undo_each_other(home):
    numbers = {Choice(f"number {n}", int, -1): n for n in range(24)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(Choices(home).set, numbers, numbers.values()))
    assert {choice: Choices(home).get(choice) for choice in numbers} == numbers


def test_a_tab_sees_each_change_that_another_makes(home):
    digit, mine, other = Choice("digit", int, -1), Choices(home), Choices(home)
    assert mine.get(digit) == -1
    for value in range(10):  # files of one size, written within moments
        other.set(digit, value)
        assert mine.get(digit) == value
    other.path.unlink()
    assert mine.get(digit) == -1


@pytest.mark.parametrize(
    "saved", ["{", "[]", '{"options": 3}', '{"vocabulary.kind": 1, "vocabulary.size.word": 0}']
)
def test_damaged_choices_give_the_defaults(tmp_path, saved):
    (tmp_path / "choices.json").write_text(saved)
    assert settings.vocab_options(Choices(tmp_path)) == VocabOptions()


def test_options_that_conflict_are_settled_but_kept(home):
    choices = Choices(home)
    choices.set(settings.size_choice("word"), 50)
    choices.set(settings.VOCABULARY["no_unk"], True)
    assert settings.vocab_options(choices) == VocabOptions(no_unk=True)
    choices.set(settings.KIND, "subword")
    assert settings.vocab_options(choices) == VocabOptions(kind="subword")
    choices.set(settings.KIND, "word")
    choices.set(settings.VOCABULARY["no_unk"], False)
    assert settings.vocab_options(choices) == VocabOptions(size=50)
