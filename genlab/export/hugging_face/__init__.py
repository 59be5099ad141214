"""A model as a folder that the transformers library opens, with genlab not installed."""
