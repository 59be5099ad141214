"""Upper bounds on input. Each is far above real use; docs/limits.md lists them."""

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
