"""What the exports share: they are for models of books, and say the same of each."""

from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.novel.generate import read_vocabulary
from genlab.novel.plan import describe
from genlab.runs.run import Run
from genlab.runs.schema import Record
from genlab.runs.weights import load_run
from genlab.vocab import Vocabulary


class BookModel:
    """A run on a book, read once, so that its weights and its figures belong together."""

    network: GPT
    record: Record
    vocabulary: Vocabulary

    def __init__(self, run: Run) -> None:
        if (kind := run.info().kind) != "novel":
            raise GenlabError(f"This is a {kind} model, which can be saved only as a .genlab file.")
        self.network, self.record = load_run(run)
        self.vocabulary = read_vocabulary(self.record.vocabulary, self.record.info)

    def facts(self) -> str:
        """Its size, its start and its score, in a few sentences."""
        info, checkpoint = self.record.info, self.record.checkpoint
        assert checkpoint
        config = info.config.model
        sentences = [
            f"Its vocabulary has {describe(self.vocabulary)}. Of its {config.parameters:,} "
            f"parameters, {config.embedding_parameters:,} grow with the vocabulary.",
            "It had read other text first." if info.head_start else "It started from nothing.",
        ]
        if not checkpoint.finished:
            sentences.append("Its training was not finished.")
        if scores := checkpoint.scores:
            sentences.append(
                f"On the held-out tenth, its perplexity is {scores['perplexity']:,.1f}, and it "
                f"needs {scores['bits_per_char']:.2f} bits per character."
            )
            if warning := info.score_warning():
                sentences.append(warning)
        return " ".join(sentences)
