"""The one kind of error that pages and commands show to a person."""


class GenlabError(ValueError):
    """A mistake that the user can mend. The message is one line: the cause and the way out."""
