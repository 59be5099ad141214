"""The GPT, and drawing tokens from it."""
