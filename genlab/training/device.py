"""Where training runs: the CPU, an NVIDIA GPU (CUDA) or an Apple one (MPS)."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from genlab.common.errors import GenlabError

OUT_OF_MEMORY = "The device ran out of memory. Choose a smaller model, context or vocabulary."
Network = TypeVar("Network", bound=torch.nn.Module)


def on_cpu(model: Network) -> Network:
    """The model or, if it is on a GPU, a copy to write samples with.

    Writing gives tensors a new shape at each token, and MPS compiles a program for each shape.
    """
    return model if next(model.parameters()).is_cpu else copy.deepcopy(model).cpu()


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's random numbers for a while, and then put them back as they were."""
    gpus = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(gpus, device_type=device.type):
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.get_device_module(device).manual_seed(seed)
        yield


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on a CUDA device that has it in hardware; float32 everywhere else."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda" if native else "cpu", torch.bfloat16, enabled=native)


def is_out_of_memory(error: BaseException) -> bool:
    """CUDA has an error class for it. MPS and the CPU say so only in words."""
    words = ("out of memory", "can't allocate memory", "not enough memory")
    return isinstance(error, MemoryError) or any(word in str(error).lower() for word in words)


@contextmanager
def explaining_lack_of_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if is_out_of_memory(error):
            raise GenlabError(OUT_OF_MEMORY) from error
        raise
