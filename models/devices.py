"""Where a network trains."""

from typing import Literal

import torch

Device = Literal["auto", "cpu", "cuda"]


def choose_device(name: Device) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise ValueError("device is 'cuda', but PyTorch finds no CUDA GPU here. Use 'auto' or 'cpu'.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
