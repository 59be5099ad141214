"""Translation: sentence pairs, with one subword vocabulary for each language."""
