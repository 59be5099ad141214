"""Small helpers for the sentences that pages and commands show."""


def count(number: int, noun: str) -> str:
    """count(1200, "note") -> "1,200 notes" """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
