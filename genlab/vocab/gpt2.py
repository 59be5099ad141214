"""GPT-2's own tokenizer, to hold beside the book's. It comes from the Hugging Face hub."""

from functools import cache

from tokenizers import Tokenizer

from genlab.errors import GenlabError

NAME = "openai-community/gpt2"


@cache
def gpt2_tokenizer() -> Tokenizer:
    try:
        return Tokenizer.from_pretrained(NAME)
    except Exception as error:  # the hub's client has many kinds of error, with no common base
        raise GenlabError(
            "GPT-2's tokenizer could not be fetched from huggingface.co. It needs the network "
            "once; everything else works without it."
        ) from error


def gpt2_tokens(text: str) -> tuple[list[str], list[int]]:
    """The tokens and their indexes. A token that holds only part of a letter reads as U+FFFD."""
    tokenizer = gpt2_tokenizer()
    ids = tokenizer.encode(text).ids
    return [tokenizer.decode([index], skip_special_tokens=False) for index in ids], ids
