"""The one kind of error that pages and commands show to a person."""

import errno


class GenlabError(ValueError):
    """A mistake that the user can mend. The message is one line: the cause and the way out."""


class ArgumentError(GenlabError, TypeError):
    pass


def explain(error: Exception) -> str:
    """Any error as one line for a person."""
    if isinstance(error, GenlabError):
        cause = str(error)
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        cause = "The disk is full. What was saved before is safe: free some space and try again."
    elif isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        cause = f"{where}{error.strerror or error}."
    else:
        cause = f"Something unexpected went wrong ({type(error).__name__}: {error})."
    return " ".join(cause.splitlines())
