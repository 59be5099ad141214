"""Judging a model: its perplexity, the counting baselines, the price of UNK, copied passages."""
