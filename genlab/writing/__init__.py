"""A model with its vocabulary: generating, the rules for each draw, and drafts."""
