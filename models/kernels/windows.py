"""Indexes: which table rows each output row reads."""

from typing import Any

import numpy as np

from .simd import kernel, pointer

TILE = 8  # the convolution works on this many rows at a time


def as_index(windows: np.ndarray) -> np.ndarray:
    """Puts the padding row first, and fills the last tile with more of them. Window i becomes row i + 1."""
    index = np.zeros((-(-(len(windows) + 1) // TILE) * TILE, windows.shape[1]), windows.dtype)
    index[1 : len(windows) + 1] = windows
    return index


def consecutive(rows: int, length: int) -> np.ndarray:
    """The table row of each position, where no two positions share one."""
    return np.arange(1, rows * length + 1, dtype=np.int32).reshape(rows, length)


@kernel
def causal(places: Any, taps: int, dilation: int) -> np.ndarray:
    """For each position of each sequence, the table rows under a causal kernel, oldest first."""
    rows, length = places.shape
    windows = np.zeros((rows * length, taps), np.int32)
    source, target = pointer(places), pointer(windows)
    for row in range(rows):
        for tap in range(taps):
            lag = (taps - 1 - tap) * dilation
            for at in range(row * length + lag, (row + 1) * length):
                target[at * taps + tap] = source[at - lag]
    return windows


@kernel
def distinct(keys: Any) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row of an int32 matrix first occurs, and each row's number among those, from 1."""
    rows, width = keys.shape
    bits = int(np.log2(rows)) + 2
    slots, firsts, numbers = np.zeros(1 << bits, np.int32), np.empty(rows, np.int32), np.empty(rows, np.int32)
    key, found = pointer(keys), 0
    for row in range(rows):
        digest = 0
        for at in range(row * width, (row + 1) * width):
            digest = (digest + key[at]) * 0x2545F4914F6CDD1D
        slot = digest >> (64 - bits)
        while True:
            slot &= (1 << bits) - 1
            if not slots[slot]:
                firsts[found] = row
                found += 1
                slots[slot] = found
                break
            first, difference = firsts[slots[slot] - 1], 0
            for j in range(width):
                difference |= key[row * width + j] ^ key[first * width + j]
            if not difference:
                break
            slot += 1
        numbers[row] = slots[slot]
    return firsts[:found], numbers
