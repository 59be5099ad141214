"""Quicker float32 matrix products for scoring.

torch gives float32 products to Intel's MKL library, which does not use AVX-512 on AMD's processors.
torch also carries oneDNN, which does, and takes half the time there. The results agree to rounding.
"""

import os
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

# oneDNN keeps a kernel for each of the last 1,024 shapes. In bfloat16 each training step has new
# shapes, so that takes hundreds of megabytes. It reads these limits once, when it is first used.
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")

HAS_AVX512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
ONEDNN_LINEAR = getattr(torch.ops.mkldnn, "_linear_pointwise", None) if HAS_AVX512 else None


class QuickProducts(TorchFunctionMode):
    """Inside `with QuickProducts()`, this thread's linear layers use oneDNN, without gradients."""

    def __torch_function__(
        self, function: Callable, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Tensor:
        if function is F.linear and ONEDNN_LINEAR and len(args) == 3 and args[0].is_cpu:
            return ONEDNN_LINEAR(*args, "none", [], "")  # with no activation after it
        return function(*args, **kwargs or {})
