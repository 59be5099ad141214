"""A head start in other languages. The texts here are model-written."""

import shutil

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

import genlab
from genlab import GenlabError, pretraining
from genlab.book.head_start import base_name, lexicon_of, open_bases, start_of
from genlab.common import folders
from genlab.corpus.catalogue import read_catalogue
from genlab.kinds import make_dataset
from genlab.runs.base import Base, find_bases
from genlab.runs.run import Run
from genlab.training.config import TrainOptions
from genlab.training.transfer import Lexicon
from genlab.vocab import VocabOptions, build_vocabulary, split_text
from tests.helpers import STORY, draft

FROM_BASE = TrainOptions(start="base")
QUIET = {"steps": 1, "device": "cpu", "progress": False}
DUTCH = "de boot was al weg toen wij bij rivier kwamen en het water stond laag ik zag haar niet"


def dutch(seed):
    return " ".join(np.random.default_rng(seed).choice([*DUTCH.split(), "."], 6_000))


@pytest.fixture
def with_dutch(tmp_path, monkeypatch):
    """A tiny English base, and a Dutch one that is made from it as the docs say."""

    def make(text, out, options):
        books = tmp_path / f"books-{out.name}"
        books.mkdir()
        (books / f"{out.name}.txt").write_text(text, "utf-8")
        argv = [books, "--out", out, "--epochs", 0.01, "--device", "cpu", *options]
        pretraining.make_base(pretraining.parse(list(map(str, argv))))

    base = tmp_path / "base"
    make(STORY[:9_000], base, ["--layers", 1, "--width", 16, "--context", 16])
    make(dutch(0), base / "nl", ["--start", base, "--language", "Dutch"])
    monkeypatch.setattr(folders, "BASE", base)
    return base


def test_a_language_is_added_by_one_command_and_one_folder(with_dutch, tmp_path):
    assert Base(with_dutch / "nl").info().reading_list == ["nl"]
    assert not Base(with_dutch / "nl").fingerprints().cover_most(split(STORY[:9_000]))
    assert draft(STORY[:9_000], design=FROM_BASE).info.base_language == "en"
    assert "are: Dutch, English." in draft("Ei se mitään. " * 99, design=FROM_BASE).notices[0]

    for file in ("model.safetensors", "fingerprints.bin"):  # only the chosen base is loaded
        (with_dutch / file).unlink()
    scores = genlab.train(text=dutch(1), start="base", out=tmp_path / "run", **QUIET).scores
    assert (scores["start"], scores["base_language"], scores["seen_before"]) == (
        "base",
        "nl",
        False,
    )
    assert base_name(Run(tmp_path / "run").info()) == "Dutch base"


def test_what_a_base_has_read_is_flagged_through_a_descendant(with_dutch, tmp_path):
    assert draft(dutch(0), design=FROM_BASE).info.seen_before
    genlab.train(text=dutch(1), start="base", out=tmp_path / "run", **QUIET)
    from_run = TrainOptions(start=str(tmp_path / "run"))
    child = draft(dutch(0), design=from_run).info
    assert (child.base_language, child.seen_before) == ("nl", True)

    shutil.rmtree(with_dutch / "nl")
    assert draft(dutch(0), design=from_run).info.seen_before is None
    assert genlab.load(tmp_path / "run").generate(tokens=3).ids
    with pytest.raises(GenlabError, match="has changed"):
        start_of(Run(tmp_path / "run").info())


def split(text):
    return split_text(text, VocabOptions())


def matches(theirs, text):
    vocabulary = build_vocabulary(split(text), VocabOptions())
    rows = theirs.rows_for(lexicon_of(vocabulary, np.array(vocabulary.counts)))
    pairs = zip(vocabulary.entries, rows, strict=True)
    return {entry: theirs.entries[row] for entry, row in pairs if row is not None}


def lenient(*entries):
    counts = np.arange(len(entries), 0, -1)
    return Lexicon(entries=entries, counts=counts, names=(), is_lenient=True)


@pytest.mark.parametrize(
    "pair", ["«»", "»«", "„“", "„”", "“”", ("«\u202f", "\u00a0»"), ("« ", " »")]
)
def test_a_quotation_mark_takes_the_row_of_its_role(pair):
    opening, closing = pair
    found = matches(lenient(*'"“”—'), f"Er rief: {opening}Komm her{closing}, und ging – fort. " * 9)
    assert found == {opening.strip(): "“", closing.strip(): "”", "–": "—"}


def test_a_modern_spelling_finds_the_commonest_old_one_and_its_own_first():
    theirs = lenient("á", "à", "fué", "él", "el", "daß", "coeur")
    found = matches(theirs, "a fue el él dass cœur")
    assert found == {"a": "á", "fue": "fué", "el": "el", "él": "él", "dass": "daß", "cœur": "coeur"}


def test_the_english_base_minds_accents():
    assert matches(open_bases()["en"].lexicon, "the thé").keys() & {"the", "thé"} == {"the"}


PASSAGES = {
    "en": "“Where is your father?” the old woman asked. The girl did not answer, and went slowly "
    "to the window. It was already night, and nobody was left in the street.",
    "es": "—¿Dónde está tu padre? —preguntó la anciana. La niña no contestó, y fue despacio hasta "
    "la ventana. Era ya de noche, y no quedaba nadie en la calle.",
    "fr": "« Où est ton père ? » demanda la vieille femme. La petite ne répondit pas, et alla "
    "lentement vers la fenêtre. Il faisait déjà nuit, et il n’y avait plus personne dans la rue.",
    "de": "„Wo ist dein Vater?“ fragte die alte Frau. Das Mädchen antwortete nicht und ging "
    "langsam zum Fenster. Es war schon Nacht, und auf der Straße war niemand mehr.",
    "pt": "— Onde está o teu pai? — perguntou a velha. A menina não respondeu, e foi devagar até à "
    "janela. Era já noite, e não havia ninguém na rua.",
    "it": "«Dov’è tuo padre?» domandò la vecchia. La bambina non rispose, e andò lentamente alla "
    "finestra. Era già notte, e nella strada non c’era più nessuno.",
}


@pytest.mark.parametrize("code", sorted(find_bases(folders.BASE).keys() & PASSAGES.keys()))
def test_each_base_is_chosen_for_its_language_and_knows_its_word_order(code):
    dataset = make_dataset(draft(f"{PASSAGES[code]} " * 9, design=FROM_BASE))
    assert dataset.info.base_language == code
    ids, model = torch.tensor(dataset.ids[:30]).long(), dataset.first_model()
    forwards, backwards = (
        cross_entropy(model(order[None, :-1])[0], order[1:]) for order in (ids, ids.flip(0))
    )
    assert forwards < backwards / 2


def test_the_catalogue_has_a_book_for_each_base():
    listed = {book.language for book in read_catalogue(folders.DATA / "catalogue.json")}
    assert {base.language for base in open_bases().values()} <= listed
