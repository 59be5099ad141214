"""Train a tiny GPT on your own book."""
