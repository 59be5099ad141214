"""A trained model in forms that other programs open: a web page, transformers, a notebook."""
