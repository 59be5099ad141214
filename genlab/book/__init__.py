"""A run on a book: its options, its plan, its dataset and its head start."""
