"""The device that a job computes on, and the precision that suits it."""

import resource
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import cv2
import torch

from topotrial.errors import UserError


@dataclass(frozen=True)
class Device:
    type: str
    dtype: torch.dtype
    threads: int

    @classmethod
    def open(cls, kind: str, precision: str, threads: int) -> "Device":
        """Take the device of this ``kind`` (``auto``, ``cuda`` or ``cpu``), and keep to ``threads``."""
        torch.set_num_threads(threads)
        # Images of a batch run side by side, so OpenCV must not multiply the threads.
        cv2.setNumThreads(1)
        if kind == "cpu" or (kind == "auto" and not torch.cuda.is_available()):
            # Emulated bfloat16 is ten times slower than float32.
            native = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
            return cls("cpu", torch.bfloat16 if native and precision == "auto" else torch.float32, threads)
        if not torch.cuda.is_available():
            raise UserError(
                "This job was promised a GPU, but torch finds none. Check the driver, CUDA_VISIBLE_DEVICES"
                " and that torch is a CUDA build, or ask for the CPU with --config device=cpu."
            )
        torch.backends.cudnn.benchmark = True
        half = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
        return cls("cuda", half if precision == "auto" else torch.float32, threads)

    @property
    def name(self) -> str:
        if self.type == "cuda":
            return torch.cuda.get_device_name()
        instructions = torch.backends.cpu.get_cpu_capability()
        return f"CPU ({instructions}), {self.threads} thread{'s' * (self.threads > 1)}"

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")

    def autocast(self) -> AbstractContextManager[Any]:
        mixed = self.dtype != torch.float32
        return torch.autocast(self.type, self.dtype if mixed else None, enabled=mixed)

    def synchronise(self) -> None:
        if self.type == "cuda":
            torch.cuda.synchronize()

    def peak_memory_mb(self) -> float:
        """On a GPU, its memory; else the process's."""
        if self.type == "cuda":
            return torch.cuda.max_memory_allocated() / 1e6
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
