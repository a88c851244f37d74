"""Which processor computes, and at what precision."""

import platform
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from bioshift.errors import UserError


def choose(name: str, threads: int | None = None) -> torch.device:
    """The device for "auto" or a name such as "cuda:1". Raises `UserError` if there is none."""
    if threads:
        torch.set_num_threads(threads)
    available = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, present in available.items() if present))
    kind, _, number = name.lower().partition(":")
    count = torch.cuda.device_count() if kind == "cuda" else 1
    if not available.get(kind) or (number and not (number.isdigit() and int(number) < count)):
        usable = ", ".join(kind for kind, present in available.items() if present)
        raise UserError(f"There is no device {name!r} here. Choose auto, {usable}.")
    return torch.device(name.lower())


def uses_bf16(device: torch.device) -> bool:
    """Whether the hardware has bf16. Emulated, it is many times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)


def precision(device: torch.device) -> AbstractContextManager[Any]:
    return torch.autocast(device.type, torch.bfloat16) if uses_bf16(device) else nullcontext()


def describe(device: torch.device) -> dict[str, object]:
    cpu = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return {
        "device": device.type,
        "processor": torch.cuda.get_device_name(device) if device.type == "cuda" else cpu,
        "precision": "bf16" if uses_bf16(device) else "fp32",
        "threads": torch.get_num_threads(),
    }
