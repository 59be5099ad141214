"""The GPT, looking inside it, and drawing tokens from it."""
