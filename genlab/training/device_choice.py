"""Choosing where to train. A GPU that is present may not work, or may be slower than the CPU."""

import shutil
import time
from functools import cache

import torch

from genlab.errors import GenlabError
from genlab.machine import MOST_THREADS, usable_cores
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.training.config import TrainConfig
from genlab.training.data import TokenStream
from genlab.training.device import seeded
from genlab.training.train import Trainer

TRIAL = TrainConfig(model=ModelConfig(vocab_size=6_000))  # the default model of a short novel
WARM_UP_STEPS, TIMED_STEPS = 3, 8


def choose_device(name: str) -> str:
    present = available_devices()
    if name == "auto":
        return min(present, key=trial_seconds) if len(present) > 1 else "cpu"
    if name not in present:
        advice = nvidia_advice() if name == "cuda" else None
        raise GenlabError(
            f"There is no {name.upper()} device here that PyTorch can use. "
            + (advice or f"Choose auto or {' or '.join(present)}.")
        )
    return name


def available_devices() -> list[str]:
    reported = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [*(name for name, is_there in reported.items() if is_there and _works(name)), "cpu"]


def nvidia_advice() -> str | None:
    """Advice on getting a torch that can use this machine's NVIDIA card, if this one cannot."""
    if not shutil.which("nvidia-smi") or "cuda" in available_devices():
        return None
    if torch.cuda.is_available():
        cause, build = "this PyTorch has no code for it", "CUDA 12.6 for a GTX 10 or older"
    elif torch.version.cuda is None:
        cause, build = "this PyTorch is for the CPU only", "CUDA"
    else:
        return (
            f"PyTorch cannot reach the NVIDIA card. It needs a driver for CUDA "
            f"{torch.version.cuda}: check that with nvidia-smi."
        )
    return (
        f"There is an NVIDIA card, but {cause}. To use it, uninstall torch, and install a build "
        f"for {build} as pytorch.org/get-started says."
    )


@cache
def _works(name: str) -> bool:
    """Whether a device can do a sum. A card that is too old for the build only says it can."""
    try:
        ones = torch.ones(2, 2, device=name)
        return float((ones @ ones).sum()) == 8
    except RuntimeError:
        return False


@cache
def trial_seconds(name: str) -> float:
    """How long a few real steps take there. A device on which they fail takes for ever."""
    threads = torch.get_num_threads()  # the pages keep to one, but a worker would not
    torch.set_num_threads(max(threads, min(usable_cores() // 2, MOST_THREADS)))
    try:
        with seeded(0, torch.device(name)):
            return _time_steps(name)
    except RuntimeError:
        return torch.inf
    finally:
        torch.set_num_threads(threads)


def _time_steps(name: str) -> float:
    size, context = TRIAL.model.vocab_size, TRIAL.model.context
    ids = (size ** torch.rand(20_000)).long() - 1  # as in a book, a few entries are most of it
    trainer = Trainer(GPT(TRIAL.model).to(name), TokenStream(ids.numpy(), len(ids), TRIAL), TRIAL)
    rows = ids.unfold(0, context + 1, context)[: TRIAL.batch_tokens // context].to(name)

    def train(steps: int) -> float:
        start = time.perf_counter()
        losses = [trainer.step(rows[:, :-1], rows[:, 1:], 0.001, epochs=0) for _ in range(steps)]
        is_sound = bool(losses[-1].isfinite())  # this waits for the device
        return time.perf_counter() - start if is_sound else torch.inf

    train(WARM_UP_STEPS)
    return train(TIMED_STEPS)
