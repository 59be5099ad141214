"""GPT-2's own tokenizer, to hold beside the book's. It comes from the Hugging Face hub."""

import os
from contextlib import suppress
from functools import cache

import tokenizers

from genlab.common.errors import GenlabError
from genlab.common.fetching import FetchError, fetch
from genlab.common.files import write_file
from genlab.common.folders import cache_folder

HUB = "https://huggingface.co"
FILE = "openai-community/gpt2/resolve/main/tokenizer.json"
KEPT = cache_folder() / "gpt2-tokenizer.json"


@cache
def gpt2_tokenizer() -> tokenizers.Tokenizer:
    """GPT-2's tokenizer, downloaded once. The hub's own client retries for minutes offline."""
    with suppress(OSError, ValueError):
        return tokenizers.Tokenizer.from_buffer(KEPT.read_bytes())
    try:
        data = fetch(f"{os.environ.get('HF_ENDPOINT') or HUB}/{FILE}")
        tokenizer = tokenizers.Tokenizer.from_buffer(data)
    except ValueError as error:
        cause = error if isinstance(error, FetchError) else "what came was not a tokenizer"
        raise GenlabError(
            f"Could not download GPT-2's tokenizer: {cause}. It needs the network once; "
            "everything else works without it."
        ) from error
    with suppress(OSError):  # a full disk only costs a second download
        KEPT.parent.mkdir(parents=True, exist_ok=True)
        write_file(KEPT, data)
    return tokenizer


def gpt2_tokens(text: str) -> tuple[list[str], list[int]]:
    """The tokens and their indexes. A token that holds only part of a letter reads as U+FFFD."""
    tokenizer = gpt2_tokenizer()
    ids = tokenizer.encode(text).ids
    return [tokenizer.decode([index], skip_special_tokens=False) for index in ids], ids
