"""Small and capital letters, in the three ways in which genlab pairs them."""

from typing import Literal

# "unicode" is Python's own pairing, by which İ becomes i with an extra dot. "latin" leaves that
# dot out. In "turkish", İ pairs with i, and I with ı.
Casing = Literal["unicode", "latin", "turkish"]


def casing_of(text: str) -> Casing:
    """Turkish, Azerbaijani and their relatives write ı about half as often as i."""
    small = text.count("ı") > text.count("i") / 10
    capital = text.count("İ") > (text.count("I") + text.count("i")) / 3
    return "turkish" if small or capital else "latin"


def lower(word: str, casing: Casing) -> str:
    if casing == "turkish":
        word = word.replace("I", "ı")
    if casing != "unicode":
        word = word.replace("İ", "i")
    return word.lower()


def upper(word: str, casing: Casing) -> str:
    return (word.replace("i", "İ") if casing == "turkish" else word).upper()


def capitalise(word: str, casing: Casing) -> str:
    word = lower(word, casing)
    if casing == "turkish" and word.startswith("i"):
        return "İ" + word[1:]
    return word.capitalize()
