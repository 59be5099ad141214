"""The first page: choose a book."""

import streamlit as st

from genlab import folders
from genlab.corpus.catalogue import download, read_catalogue
from genlab.hosting.workspace import Upload
from genlab.training.config import Budget, TrainOptions
from genlab.ui import navigation
from genlab.ui.loading import current_book, is_demo, model_of, runs_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.book import STORY, start_training, use_book
from genlab.ui.widgets.messages import heading, literal, reporting
from genlab.ui.widgets.runs import longest_seconds
from genlab.ui.widgets.token_view import Text, View, decoding, show_tokens
from genlab.ui.widgets.uploads import take_files

SHOWN_TOKENS = 60


def show_demo() -> None:
    demos = [run for run in runs_of("novel") if is_demo(run)]
    if not demos:
        return
    run = max(demos, key=lambda run: run.info().config.model.vocab_size)
    writer = model_of(run)
    written = writer.generate("Elizabeth was", 30, seed=1)
    shares = writer.vocabulary.render(written.prompt_ids + written.ids)
    start = len(written.prompt_ids)
    title = f"A model that learned {run.info().source.name} in seconds has just written"
    predicted = decoding("It predicted", writer.vocabulary, written.ids, shares[start:], start)
    marks = {"prompt": list(range(start))}
    show_tokens("demo", View(texts=[Text(title, shares)], panels=[predicted], marks=marks))


def choose_book() -> None:
    upload, paste, pick = st.tabs(["Upload", "Paste", "Pick a book"])
    with upload, reporting():
        label = "Your book: text, EPUB, PDF, Word or HTML. Several files are joined in order."
        if files := take_files(label, "book_files"):
            use_book(Upload(files))
    with paste, reporting():
        with st.form("paste", border=False):
            text = st.text_area("Your text", height=140)
            pasted = st.form_submit_button("Use this text")
        if pasted:
            use_book(Upload([("Pasted text", text.encode(errors="replace"))], pasted=True))
    with pick, reporting():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            listing = st.selectbox(
                "From Project Gutenberg",
                read_catalogue(folders.DATA / "catalogue.json"),
                format_func=lambda book: f"{book.title}, by {book.author} ({book.language})",
            )
            wanted = st.button("Download and use", icon=":material/download:")
        if wanted:
            with st.spinner("Downloading"):
                use_book(Upload([download(listing, folders.home() / ".books")]))
    with st.container(horizontal=True, vertical_alignment="center"):
        story = st.button("Use the bundled story", icon=":material/auto_stories:")
        st.caption("No file at hand? This model-written story of 15,000 words needs no network.")
    if story:
        use_book(STORY)


def show_book() -> None:
    space, current = workspace(), current_book()
    if not current:
        return
    book, split = current.book, current.split(space.choices.options)
    st.subheader(literal(book.name), anchor=False)
    seconds = longest_seconds(Budget.seconds)
    with st.container(horizontal=True, vertical_alignment="center"):
        train = st.button(f"Train a model on it ({seconds} s)", type="primary")
        navigation.link("vocabulary", "Or see its vocabulary first")
    if train:
        with reporting():
            start_training(current, TrainOptions(), Budget(seconds=seconds))
            st.switch_page(navigation.page("train"))
    st.text("\n".join([*book.report[:40], f"That makes {len(split):,} tokens."]))
    last = len(split) - SHOWN_TOKENS
    texts = [Text("It begins", ["".join(split.written(0, SHOWN_TOKENS))])]
    if last > SHOWN_TOKENS:
        texts.append(Text("It ends", ["…" + "".join(split.written(last))], start=1))
    show_tokens("ends", View(texts=texts))


heading(
    "Train a tiny GPT on your own book",
    "genlab numbers a novel's words, trains a model on the numbers in a minute, and shows you "
    "every step.",
)
top = st.container()
choose_book()
clean = st.toggle(
    "Leave out boilerplate",
    workspace().choices.clean,
    help="Project Gutenberg's header and licence, and Aozora Bunko's notes.",
)
if clean != workspace().choices.clean:
    workspace().choose(clean=clean)
show_book()
if not current_book():
    with top:
        show_demo()
