"""How fit to read a run's samples are, by style, beside the book's own held-out text.

python -m tests.bench.reading RUN... (needs `pip install transformers`, and GPT-2 from the hub)
"""

import math
import re
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

import torch

import genlab
from genlab.kinds import make_dataset
from genlab.runs.run import Run
from genlab.writing.options import STYLES

SAMPLES, TOKENS = 20, 100
OPENING_QUOTE = re.compile(r'“|(?:^|(?<=[\s(_-]))"(?=\S)')


def is_whole(text):
    """It begins and ends as a sentence does, and its double quotes open and close in turn."""
    begins = re.match(r"""["“‘'_]*[A-Z0-9]""", text)
    ends = re.search(r"""[.!?]["”’')\]_]*\s*$""", text)
    opens = [bool(OPENING_QUOTE.match(text, mark.start())) for mark in re.finditer('["“”]', text)]
    return bool(begins and ends) and opens == [True, False] * (len(opens) // 2)


def loops(tokens):
    """Some five tokens in a row stand three times."""
    passages = Counter(tuple(tokens[n : n + 5]) for n in range(len(tokens) - 4))
    return max(passages.values(), default=0) >= 3


def distinct_share(texts):
    return mean(len(set(words[:70])) / len(words[:70]) for words in map(words_of, texts))


def words_of(text):
    return re.findall(r"\w+", text.lower())


class GPT2:
    def __init__(self):
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained("openai-community/gpt2")
        self.model = AutoModelForCausalLM.from_pretrained(
            "openai-community/gpt2", use_kernels=False
        )

    @torch.inference_mode()
    def bits(self, text):
        """In consecutive windows of its context. It was trained mostly on straight quotes."""
        text = text.translate(str.maketrans("“”‘’", "\"\"''"))
        ids = torch.tensor([self.tokenizer.bos_token_id, *self.tokenizer.encode(text)])
        windows = [ids[None, start : start + 1024] for start in range(0, len(ids) - 1, 1023)]
        nats = sum(float(self.model(w, labels=w).loss) * (w.shape[1] - 1) for w in windows)
        return nats / math.log(2)

    def bits_per_char(self, texts):
        return sum(map(self.bits, texts)) / sum(map(len, texts))


def main(folders):
    gpt2 = GPT2()
    for folder in folders:
        model, book = genlab.load(folder), make_dataset(Run(folder).record()).book
        starts = range(book.cut, len(book) - TOKENS, max((len(book) - book.cut) // SAMPLES, TOKENS))
        own = ["".join(book.written(start, start + TOKENS)) for start in starts]
        print(f"{folder.name}, the book: {gpt2.bits_per_char(own):.2f}, {distinct_share(own):.0%}")
        for style in STYLES:
            samples = model.generate(tokens=TOKENS, style=style, samples=SAMPLES, seed=0).samples
            texts = [sample.text for sample in samples]
            print(
                f"  {style}: GPT-2 needs {gpt2.bits_per_char(texts):.2f} bits a character; "
                f"{distinct_share(texts):.0%} distinct; {sum(map(is_whole, texts))} whole; "
                f"{sum(loops(sample.tokens) for sample in samples)} loop",
                flush=True,
            )
        if len(book) - book.cut < 20_000:  # GPT-2 is slow
            characters = sum(len(word) + 1 for word in book.tokens(book.cut))
            theirs = gpt2.bits("".join(book.written(book.cut))) / characters
            print(f"  held out: {model.scores['bits_per_char']:.2f} bits; GPT-2 {theirs:.2f}")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
