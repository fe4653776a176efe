"""Which device trains, and how networks and pixels are put on it."""

import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from paretoscope.engine.errors import UserError


class Device(NamedTuple):
    kind: str
    """`cuda`, `mps` or `cpu`."""
    name: str
    advice: str = ""
    cards: int = 1


def _advice() -> str:
    if not shutil.which("nvidia-smi"):  # comes with NVIDIA's driver, on every system
        return ""
    if torch.version.cuda is None:
        return (
            "This computer has an NVIDIA card, but the installed PyTorch can only use the CPU. "
            "To use the card, run the command that pytorch.org/get-started gives for CUDA in "
            "Paretoscope's environment, with --force-reinstall added, and start again."
        )
    return (
        f"PyTorch cannot use this computer's NVIDIA card. It needs a driver for CUDA "
        f"{torch.version.cuda}: check that nvidia-smi lists the card, and update the driver."
    )


def find_device(wanted: str = "auto") -> Device:
    if wanted in ("auto", "cuda") and torch.cuda.is_available():
        return Device("cuda", torch.cuda.get_device_name(), cards=torch.cuda.device_count())
    if wanted in ("auto", "mps") and torch.backends.mps.is_available():
        return Device("mps", "Apple GPU")
    if wanted == "cpu":
        return Device("cpu", "CPU")
    if wanted == "auto":
        return Device("cpu", "CPU", _advice())
    way_out = _advice() if wanted == "cuda" else ""
    raise UserError(f"There is no {wanted} device here. {way_out or 'Use the device auto or cpu.'}")


def use_card(number: int) -> None:
    """Before this process first uses CUDA: show it one card alone. Numbers go round."""
    if count := torch.cuda.device_count():
        listed = os.environ.get("CUDA_VISIBLE_DEVICES")
        cards = listed.split(",")[:count] if listed else list(map(str, range(count)))
        os.environ["CUDA_VISIBLE_DEVICES"] = cards[number % len(cards)]


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 on cards that have it. It has float32's range, so the loss needs no scaling."""
    has_it = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if has_it else torch.float32


def mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    if fast_dtype(device) == torch.bfloat16:
        return torch.autocast("cuda", torch.bfloat16, cache_enabled=False)  # as graphs need
    return nullcontext()


def placed(network: nn.Module, device: torch.device) -> nn.Module:
    moved: nn.Module = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return moved


def has_room(device: torch.device, size: int) -> bool:
    """Whether data of this many bytes should live on the device, leaving most for training."""
    return device.type == "cuda" and size < torch.cuda.mem_get_info(device)[0] / 3


def shared(array: NDArray[Any]) -> Tensor:
    """A tensor on the array's own memory, which may be a read-only map of a file."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")
        return torch.from_numpy(array)


def as_input(pixels: Tensor, device: torch.device) -> Tensor:
    """N×H×W×C stored pixels as a network takes them: float32 N×C×H×W, channels last."""
    return pixels.to(device).contiguous().float().permute(0, 3, 1, 2)


@contextmanager
def one_thread_each() -> Iterator[None]:
    """For work that is already spread over the cores, where PyTorch's own threads only contend."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
