"""Where training runs: the CPU, an NVIDIA GPU (CUDA) or an Apple one (MPS)."""

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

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


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device multiplies bfloat16 in hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # An older torch may lack this function.
    capabilities: Callable[[], dict] = getattr(torch.cpu, "get_capabilities", dict)
    return device.type == "cpu" and bool(capabilities().get("avx512_bf16"))


@contextmanager
def in_bfloat16(device: torch.device) -> Iterator[None]:
    """Multiply matrices in bfloat16. The weights, their gradients and the loss stay float32."""
    attention: AbstractContextManager = nullcontext()
    if device.type == "cpu":  # there, fused attention is much slower than plain in bfloat16
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # or it would use float32
        attention = sdpa_kernel(SDPBackend.MATH)
    with torch.autocast(device.type, torch.bfloat16), attention:
        yield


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
