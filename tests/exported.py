"""Models and texts on which every export must agree with genlab."""

from dataclasses import replace

from genlab.runs.run import create_run
from genlab.runs.schema import Checkpoint, digest
from genlab.runs.weights import weights_file
from genlab.training.config import Session, TrainOptions
from genlab.vocab import VocabOptions
from tests.helpers import STORY, draft, randomised

MARKERS = ("<|endoftext|>", "THE END")
AWKWARD = [
    '"Don\'t," said Nell--"it\'s 10:30, or 3.50 at example.org." (‘Well?’) _So_ it was… “Go!”',
    "The constructor's __proto__ and toString; a well-known FRIEND. THE END <|endoftext|>It was",
    "  Two\tspaces,\r\n\r\nand a ﬁne  café\n cafe\u0301 \n\n\nJULIET:\nO <UNK>, ",
    "İstanbul'da ILIK ılık; ΟΔΟΣ οδός. Привет, мир! שָׁלוֹם עולם. मैं क्\u200dष हूँ।",
    "吾輩は猫である。「名前は？」 สวัสดี ครับ 👍🏽 👨\u200d👩\u200d👧 🇫🇷 1\ufe0f\u20e3 " + "a" * 230,
    "</script><img src=x onerror=alert(1)> \\xc3 {{ 1 }} &amp;",
    "'It's the boys' fault. Tell 'em it's 'home' now,' yo' know. 新聞 한 부와 牛乳를, 學校 3年",
    "—¿Vienes? —dijo Ana— o no. ¡Ya! „So?“ »Nein«, z. B. « Oui ! » The U.S. is won-\nderful.",
    "",
    " ",
    "\n",
]
TEXT = "\n\n".join([*AWKWARD * 3, STORY[:12_000]])
OPTIONS = {
    "words": VocabOptions(),
    "few words": VocabOptions(size=60, keep_paragraphs=True, hyphens="drop", markers=MARKERS),
    "capitals": VocabOptions(keep_case=True, hyphens="keep", markers=MARKERS),
    "verse": VocabOptions(keep_lines=True),
    "exact": VocabOptions(kind="char", keep_case=True, keep_lines=True, markers=MARKERS),
    "subwords": VocabOptions(kind="subword", size=400, keep_paragraphs=True),
    "subword lines": VocabOptions(kind="subword", size=400, keep_lines=True, markers=MARKERS),
    "characters": VocabOptions(kind="char", size=70, keep_paragraphs=True, markers=MARKERS),
    "list": VocabOptions(kind="char", keep_lines=True, is_list=True),
}
SMALL = {"layers": 2, "width": 24, "context": 12}
DESIGNS = {  # between them, they have each value of each option
    "auto": TrainOptions(**SMALL),
    "textbook": TrainOptions(preset="textbook", **SMALL),
    "bare": TrainOptions(positions="none", activation="relu", pointer="off", **SMALL),
    "learned": TrainOptions(positions="learned", activation="gelu", **SMALL),
    "mixed": TrainOptions(preset="textbook", positions="rotary", pointer="on", **SMALL),
}
SPEECH = {  # in each language: a text, and prompts with the marks that cannot follow them
    "es": (
        "—¿Qué dices? —dijo D. Luis—. ¡Nada, hija! Él dijo: «Ven aquí».",
        {"¡": "¿¡!?,.«»—", "¿Qué dices": "¿!.»", "Ven aquí": "?!»", "Él dijo: «": "«»,.:"},
    ),
    "fr": (
        "Il dit : « Qu'il parte, l'homme ! » Elle s'en va. Pourquoi ?",
        {"": "»,.!?:'", "Il dit : «": "«»,.!?", "« Qu'il parte": "«'", "Il dit : l": "«»,.!?"},
    ),
    "de": (
        "Er rief: „Komm her, Anna!“ Sie kam (am 3. Mai). Warum?",
        {"": "“),.", "Er rief": "“)", "Er rief: „": "„“,.!", "„Sie kam (am": "„“("},
    ),
    "pt": (
        "— Que dizes? — perguntou ella. Deu-lhe um copo d'agua: «Bebe, filha».",
        {"": "»?,.-", "Que dizes": "»'", "Deu-lhe: «": "«»,.?", "Um copo d": "«»,.?—"},
    ),
    "it": (
        "Disse: «Dov'è l'acqua? Dammene un po' subito!» Poi, uscì.",
        {"": "»?,.'", "Disse": "»'", "Disse: «": "«»,.!?", "«Dov'è l": "«»,.!?"},
    ),
}
REAL_BOOKS = [
    "en/alice_11-0.txt",
    "en/the-verdict.txt",
    "world/fr_tour-du-monde_800-8.txt",
    "world/he_hunger_18291-0.txt",
    "world/ja_kokoro_sjis.txt",
    "world/ru_geroy-nashego-vremeni_utf8.txt",
    "world/zh_three-kingdoms_23950-0.txt",
]


def random_run(folder, options=OPTIONS["words"], design="auto", text=TEXT, name="Story"):
    """A run whose weights are random everywhere, so that no part of the model can hide."""
    plan = draft(text, options=options, design=DESIGNS[design], name=name, steps=1)
    record = plan
    session = Session(budget=plan.budget, device="cpu", threads=1, schedule=[0], ending="budget")
    checkpoint = Checkpoint(vocabulary_sha256=digest(record.vocabulary), sessions=[session])
    weights = weights_file(randomised(plan.info.config.model), checkpoint)
    progress = record.progress.back_at(checkpoint)
    return create_run(folder, replace(record, checkpoint=checkpoint, progress=progress), weights)


def passages_of(text):
    return [text[start : start + 1_500] for start in range(0, len(text), 5_000)]
