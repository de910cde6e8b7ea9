"""Indexes: which table rows each output row reads.

Flow records are full of zeros and repeats, and a convolution gives equal windows equal activations. So equal windows
of a batch can share one table row; a batch's *places* say which row each position of each sequence has.
"""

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
    """The places where no two positions share a row."""
    return np.arange(1, rows * length + 1, dtype=np.int32).reshape(rows, length)


def causal(places: np.ndarray, taps: int, dilation: int) -> np.ndarray:
    """(taps, rows, length): the table rows under a causal kernel at each position, oldest first."""
    windows = np.zeros((taps, *places.shape), np.int32)
    for tap in range(taps):
        lag = (taps - 1 - tap) * dilation
        windows[tap, :, lag:] = places[:, : max(0, places.shape[1] - lag)]
    return windows


def share(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An index with hardly a repeat, from int32 (taps, rows, length), and the places of the positions in it."""
    # Given a tuple, numba knows the number of taps when it compiles, and unrolls the loops over them.
    index, places = _share(windows.reshape(len(windows), -1), (0,) * len(windows))
    return index, places.reshape(windows.shape[1:])


@kernel
def _share(windows: Any, each_tap: Any) -> tuple[np.ndarray, np.ndarray]:
    # A hash slot belongs to the first window that wants it. The few that find another there keep rows of their own,
    # which costs less than probing: these loops have no branch to mispredict.
    u32, taps, count = np.uint32, len(each_tap), windows.shape[1]
    bits = min(int(np.log2(count)) + 1, 20)
    places, index = np.empty(count, np.int32), np.empty((count + TILE, taps), np.int32)
    owners = np.empty(1 << bits, np.int32)
    window, place, owner, kept = pointer(windows), pointer(places), pointer(owners), pointer(index)
    for position in range(count):
        digest = u32(0)
        for tap in range(taps):
            digest = u32(u32(digest + u32(window[tap * count + position])) * u32(0x9E3779B1))
            digest = u32(digest ^ (digest >> u32(15)))
        place[position] = digest >> u32(32 - bits)
    for position in range(count - 1, -1, -1):
        owner[place[position]] = position
    for position in range(count):
        twin, difference = owner[place[position]], 0
        for tap in range(taps):
            difference |= window[tap * count + twin] ^ window[tap * count + position]
        place[position] = twin + (difference != 0) * (position - twin)
    free = 1
    for position in range(count):
        twin = place[position]
        for tap in range(taps):
            kept[free * taps + tap] = window[tap * count + position]
        place[position] = free
        place[position] = place[twin]
        free += twin == position
    end = -(-free // TILE) * TILE
    index[0] = index[free:end] = 0
    return index[:end], places
