"""For each step of Inside, the functions that ran, and their shapes for this model and sentence."""

from genlab.model import gpt, sampling
from genlab.model.pointer import Pointer
from genlab.training import data
from genlab.training.descent import descend
from genlab.training.loss import full_loss
from genlab.training.train import train
from genlab.ui.components.code import show_code
from genlab.ui.controls import saved
from genlab.ui.screens.inside_input import CONTEXT, STRIDE
from genlab.ui.screens.inside_sentence import Sentence


def _sizes(sentence: Sentence, letters: str) -> str:
    """What the letters in the code's comments stand for."""
    config = sentence.network.config
    sizes = {
        "B": "1 sentence",
        "T": f"{len(sentence.ids)} tokens",
        "S": f"{len(sentence.ids)} tokens seen",
        "W": f"{config.width} numbers for a token",
        "H": f"{config.heads} heads",
        "D": f"{config.width // config.heads} numbers in a head",
        "V": f"{config.vocab_size:,} entries",
    }
    return f"Here {', '.join(f'**{letter}** = {sizes[letter]}' for letter in letters)}."


def examples(sentence: Sentence) -> None:
    context = min(saved(CONTEXT), max(len(sentence.ids) - 1, 1))
    number = len(range(0, len(sentence.ids) - context, saved(STRIDE)))
    shapes = f"For your sentence, **N** = {number} and **T** = {context}, the context."
    show_code("making examples", shapes, data.examples)


def embedding(sentence: Sentence) -> None:
    shapes = f"{_sizes(sentence, 'BTWV')} The table has V rows of W numbers."
    rotary = gpt.Rotary.forward if sentence.network.config.positions == "rotary" else None
    show_code("embedding", shapes, gpt.GPT.embed, rotary)


def attention(sentence: Sentence) -> None:
    shapes = (
        f"{_sizes(sentence, 'BTSWHD')} This page runs `attention` as you see it. Training and "
        "writing run torch's quicker kernel for the same formula, unless `FUSED_ATTENTION` is off."
    )
    show_code("attention", shapes, gpt.SelfAttention.project, gpt.attention)


def feed_forward(sentence: Sentence) -> None:
    config = sentence.network.config
    shapes = f"{_sizes(sentence, 'BTW')} `hidden` has {config.expansion * config.width:,} for each."
    activation = gpt.ACTIVATIONS[config.activation]
    functions = gpt.FeedForward.forward, activation, gpt.Block.forward
    show_code("the feed-forward layer", shapes, *functions)


def output_and_draw(sentence: Sentence) -> None:
    config = sentence.network.config
    tied = gpt.TiedOutput.forward if config.tied_output else None
    pointer = Pointer.forward if config.pointer else None
    show_code("the output", _sizes(sentence, "BTWV"), gpt.GPT.output_logits, tied, pointer)
    shapes = f"{config.vocab_size:,} logits become as many chances, and then one index."
    show_code("the draw", shapes, sampling.chances, sampling.softmax, sampling.draw)


def loss(sentence: Sentence) -> None:
    shapes = (
        f"{_sizes(sentence, 'BV')} **T** = {len(sentence.ids) - 1}, since the last token has no "
        "target. On a CPU, training with a large vocabulary estimates this loss from a sample of "
        "the entries, which is quicker: see `sampled_loss` in the same file."
    )
    show_code("the loss", shapes, full_loss)


def training_step(sentence: Sentence) -> None:
    config = sentence.network.config
    shapes = (
        f"The gradient has a number for each of the {config.parameters:,} weights. The button runs "
        "`descend` on your sentence. `train` made this model, from batches of examples with "
        f"**T** = {config.context} tokens."
    )
    show_code("a training step", shapes, descend, train)
