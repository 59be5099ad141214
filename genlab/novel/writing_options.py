"""What a person can choose about a model's writing. This needs no torch, so --help is quick."""

from dataclasses import dataclass

from genlab.arguments import option
from genlab.novel.options import Style, StyleName, style_settings


@dataclass(frozen=True, kw_only=True)
class WritingOptions:
    """The flags of `genlab generate` and the keywords of `generate` follow from these fields.

    A temperature, top-p or repetition penalty of None is taken from the style.
    """

    tokens: int = option(100, "how many to predict (100)")
    temperature: float | None = option(None, "0 is greedy (0.8; for a list, 1)")
    top_k: int = option(0, "draw from the N likeliest entries")
    top_p: float | None = option(None, "draw from the likeliest entries that add up to X")
    seed: int | None = option(None, "the same seed gives the same text")
    allow_unk: bool = option(False, "let UNK appear in the output")
    finish: bool = option(False, "go on to the end of a sentence or line, or a marker")
    stop_at_marker: bool = option(False, "end at the first marker")
    style: StyleName | None = option(None, "named settings, with --finish; other options win")
    repetition_penalty: float | None = option(None, "above 1 discourages repeats (1)")

    def resolved_style(self, *, is_list: bool) -> Style:
        """The style's settings, with the person's own wherever they gave one."""
        own = {name: value for name in Style._fields if (value := getattr(self, name)) is not None}
        return style_settings(self.style, is_list=is_list)._replace(**own)
