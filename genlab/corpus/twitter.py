"""A Twitter archive has scripts of likes, followers and more. Only a few hold its writing."""

import re

from genlab.corpus.extract import Extract, with_rows

POSTS = re.compile(r"(?:^|/)(?:(?:note-)?tweets?(?:-part\d+)?|tweets/\d{4}_\d\d)\.js$")
POSTS_OPENING = re.compile(rb"window\.YTD\.(?!\S+ = \[\s*\])|Grailbird\.data\.")
# A long post is cut short after about 280 characters, which may follow the names that it answers.
CUT_SHORT = re.compile(r"(?:@\w++ )*+(.+)…(?: https://\S++)*+", re.DOTALL)


def with_long_posts(extracts: list[Extract]) -> list[Extract]:
    """Put each long post, which note-tweet.js has whole, in the place of its cut copy."""
    notes = [each for each in extracts if "/note-tweet" in each.name]
    unplaced = [row for each in notes for row in each.rows]

    def whole(row: str) -> str:
        if cut := CUT_SHORT.fullmatch(row):
            opening = cut[1].partition("https://")[0]  # the two copies may spell a link differently
            for position, post in enumerate(unplaced):
                if opening in post:
                    return unplaced.pop(position)
        return row

    posts = [with_rows(each, list(map(whole, each.rows))) for each in extracts if each not in notes]
    return [*posts, with_rows(notes[0], unplaced)] if unplaced else posts
