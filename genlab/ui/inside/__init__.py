"""The steps of the Inside page, one to a module."""
