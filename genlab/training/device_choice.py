"""Choosing where to train. A GPU that is present may not work, or may be slower than the CPU."""

import math
import shutil
import time
from contextlib import suppress
from functools import cache

import torch

from genlab.common.errors import GenlabError
from genlab.common.files import write_file
from genlab.common.folders import cache_folder
from genlab.common.machine import MOST_THREADS, usable_cores
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.training.config import Budget, TrainConfig
from genlab.training.device import seeded
from genlab.training.stream import TokenStream
from genlab.training.train import train

TRIAL = TrainConfig(model=ModelConfig(vocab_size=6_000), learning_rate=0.001)  # as for a novel
TRIAL_SECONDS = 0.25


def choose_device(name: str) -> str:
    present = available_devices()
    if name == "auto":
        return _quickest(present) if len(present) > 1 else "cpu"
    if name not in present:
        advice = nvidia_advice() if name == "cuda" else None
        raise GenlabError(
            f"There is no {name.upper()} device here that PyTorch can use. "
            + (advice or f"Choose auto or {' or '.join(present)}.")
        )
    return name


def _quickest(devices: list[str]) -> str:
    """The device that wins a trial. It is remembered until torch or the devices change."""
    note = cache_folder() / f"device-torch-{torch.__version__}-{'-'.join(devices)}.txt"
    with suppress(OSError):
        if (remembered := note.read_text("ascii", "replace")) in devices:
            return remembered
    seconds = {name: trial_seconds(name) for name in devices}
    quickest = min(devices, key=seconds.__getitem__)
    if math.inf not in seconds.values():  # a GPU that failed may only be full for the moment
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            write_file(note, quickest.encode())
    return quickest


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
    """How long a real step takes on a device. It is infinite if the step fails there."""
    threads = torch.get_num_threads()  # the pages keep to one, but a worker would not
    torch.set_num_threads(min(max(threads, usable_cores() // 2), usable_cores(), MOST_THREADS))
    try:
        with seeded(0, torch.device(name)):
            return _time_steps(name)
    except (RuntimeError, GenlabError):
        return math.inf
    finally:
        torch.set_num_threads(threads)


def _time_steps(name: str) -> float:
    # These make 20 batches of one shape. As in a book, a few entries are most of the tokens.
    tokens = 20 * TRIAL.batch_tokens + TRIAL.model.context
    ids = (TRIAL.model.vocab_size ** torch.rand(tokens)).long() - 1
    model, dataset = GPT(TRIAL.model).to(name), TokenStream(ids.numpy(), tokens, TRIAL)
    budget = Budget(seconds=TRIAL_SECONDS)
    train(model, dataset, TRIAL, budget)  # to warm the device up
    start = time.perf_counter()
    session = train(model, dataset, TRIAL, budget)  # its last report waits for the device
    return (time.perf_counter() - start) / session.steps
