"""The list of uploads, and giving a run its text."""

from genlab.common.folders import DATA
from genlab.export.sharing import export_run
from genlab.runs.run import find_runs
from tests.helpers import STORY, train

TUNES = [(path.name, path.read_bytes()) for path in sorted((DATA / "tunes").glob("*.mid"))]
PAIRS = b"\n".join((DATA / "pairs.tsv").read_bytes().split(b"\n")[:60])


def in_use(app):
    lines = [text.value for text in app.at.text]
    return [line.removeprefix("In use: ") for line in lines if line.startswith("In use: ")]


def test_add_replace_remove_and_go_back(app):
    app.upload("a.txt", b"One tale.", ("empty.txt", b""), ("b.txt", b"Another tale."))
    assert in_use(app) == ["a.txt", "b.txt"]
    assert "empty.txt" in app.errors
    assert in_use(app.upload("c.txt", b"A third.")) == ["c.txt"]
    assert not app.errors
    app.widget("segmented_control", "What new files do").set_value(True)
    assert in_use(app.settle().upload("d.txt", b"A fourth.")) == ["c.txt", "d.txt"]
    assert in_use(app.press("Remove")) == ["d.txt"]
    assert app.view("ends")["texts"][0]["spans"] == ["A fourth."]
    assert in_use(app.press("Use the bundled story")) == []
    assert in_use(app.upload("e.txt", b"Not joined to the story.")) == ["e.txt"]


def test_an_opening_leaves_the_training_set_alone(app, new_tab):
    app.open("music").tab("music_tab", "Note events").upload(*TUNES[1], *TUNES[2:])
    app.tab("music_tab", "Compose").upload("opening.mid", TUNES[3][1])
    assert new_tab().open("music").selected("Begin with") == "opening.mid"
    assert "Read 7 pieces" in app.tab("music_tab", "Train your own").says
    assert "more. Read 8 pieces" in app.upload("more.mid", TUNES[0][1]).says
    assert "sample tunes. Read 8" in app.press("Go back to the sample").says


def test_two_midi_files_of_one_name_are_two_pieces(app):
    app.open("music").tab("music_tab", "Note events")
    first = app.upload("a.mid", TUNES[0][1], ("a.mid", TUNES[1][1])).view("music_view")
    assert app.select("Piece", "a.mid (2)").view("music_view") != first


def test_a_refused_pairs_file_stays_named_beside_the_one_in_use(app, home):
    app.open("translate").tab("translation_tab", "Train your own").upload("good.tsv", PAIRS)
    app.upload("few.tsv", b"one\tun\ntwo\tdeux\n").press("Train")
    assert "few.tsv" in app.errors
    assert in_use(app) == ["good.tsv"]
    assert [run.info().source.name for run in find_runs(home)] == ["good.tsv"]


def test_an_imported_model_finds_its_book_or_takes_it_after_a_wrong_one(app, home, tmp_path):
    text = STORY[:3_000].strip()
    app.upload("mine.txt", text.encode())
    data = export_run(train(text, tmp_path / "mine", steps=2))
    assert "came without" not in app.open("models").upload("a.genlab", data).says
    app.open("text").press("Use the bundled story").open("models").upload("b.genlab", data)
    assert "not the text" in app.open("generate").upload("wrong.txt", b"Other words.").errors
    assert not app.upload("mine.txt", text.encode()).errors
    assert [run.has_text() for run in find_runs(home)] == [True, True]


def test_a_text_file_is_not_a_model(app):
    assert "not a model" in app.open("models").upload("story.txt", b"Words.").errors
