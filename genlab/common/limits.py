"""Upper bounds on input. Each is far above real use; docs/limits.md lists them."""

from genlab.common.errors import GenlabError

MB = 1_000_000

TEXT_BYTES = 50 * MB  # all the text of one book, as UTF-8
FILE_BYTES = 200 * MB  # one file, pictures and all
UNPACKED_BYTES = 500 * MB  # everything inside one zip, EPUB, .docx or run file
ARCHIVE_MEMBERS = 10_000
TOKEN_CHARACTERS = 100  # a longer run of letters becomes several tokens
PROMPT_CHARACTERS = 20_000
OUTPUT_TOKENS = 10_000
PARAMETERS = 50_000_000
LAYERS = 24
CONTEXT = 1_024
TRAINING_SECONDS = 24 * 3_600
TRAINING_STEPS = 2_000_000
EPOCHS = 1_000
MARKERS = 100
SAMPLES = 1_000


def check_file_size(name: str, size: int) -> None:
    if size > FILE_BYTES:
        limit = FILE_BYTES // MB
        raise GenlabError(f"{name} is over the limit of {limit} MB for a file. Use a smaller one.")


def check_text_size(name: str, size: int) -> None:
    if size > TEXT_BYTES:
        limit = TEXT_BYTES // MB
        raise GenlabError(f"{name} is over the limit of {limit} MB of text. Use a part of it.")
