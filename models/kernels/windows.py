"""Indexes: which table rows each output row reads.

Flow records are full of zeros and repeats, and a convolution gives equal windows equal activations. So equal windows
of a batch can share one table row; a batch's *places*, (length, rows), say which one each position has.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .simd import inlined, kernel, pointer

TILE = 8  # the convolution works on this many rows at a time


def as_index(windows: np.ndarray) -> np.ndarray:
    """Puts the padding row first, and fills the last tile with more of them. Window i becomes row i + 1."""
    index = np.zeros((-(-(len(windows) + 1) // TILE) * TILE, windows.shape[1]), windows.dtype)
    index[1 : len(windows) + 1] = windows
    return index


def consecutive(length: int, rows: int) -> np.ndarray:
    """The places where no two positions share a row."""
    return np.arange(1, length * rows + 1, dtype=np.int32).reshape(length, rows)


class Taps(NamedTuple):
    """A window at each position, without copies: position p's holds `values[start + p]` for each start."""

    values: np.ndarray  # flat int32
    starts: tuple[int, ...]  # a tuple, so that numba knows how many there are, and unrolls the loops over them
    shape: tuple[int, ...]

    @classmethod
    def causal(cls, places: np.ndarray, taps: int, dilation: int) -> "Taps":
        """The table rows under a causal kernel, oldest first."""
        step = dilation * places.shape[1]
        padded = np.concatenate([np.zeros((taps - 1) * step, np.int32), places.ravel()])
        return cls(padded, tuple(tap * step for tap in range(taps)), places.shape)

    def shared(self, run: int) -> tuple[np.ndarray, np.ndarray]:
        """An index with hardly a repeat within each `run` of positions, and the places of the positions in it."""
        count = math.prod(self.shape)
        index, places = _share(self.values, self.starts, count, min(run, count))
        return index, places.reshape(self.shape)


@lru_cache(maxsize=16)
def unshared_index(length: int, rows: int, taps: int, dilation: int) -> np.ndarray:
    """A causal layer's index, from consecutive places to consecutive places."""
    values, starts, _ = Taps.causal(consecutive(length, rows), taps, dilation)
    return as_index(np.column_stack([values[start : start + length * rows] for start in starts]))


@kernel
def origins(first: Any, second: Any) -> np.ndarray:
    """For each output of two causal layers, the input row at its own position: the last tap of its last tap."""
    rows = np.empty(len(second), np.int32)
    for u in range(len(second)):
        rows[u] = first[second[u, -1], -1]
    return rows


@inlined
def _find_twins(window: Any, starts: Any, first: int, count: int, bits: int, owner: Any, twin: Any) -> None:
    """For each of a run of positions, an earlier one with the same window, or else itself.

    A hash slot starts with the first window that wants it, and one that finds another there takes it over. That
    misses a few repeats, but costs less than probing: the one branch is rarely taken.
    """
    u32 = np.uint32
    for i in range(count):
        digest = u32(0)
        for tap in range(len(starts)):
            digest = u32(u32(digest + u32(window[starts[tap] + first + i])) * u32(0x9E3779B1))
            digest = u32(digest ^ (digest >> u32(15)))
        twin[i] = digest >> u32(32 - bits)
    for i in range(count - 1, -1, -1):
        owner[twin[i]] = i
    for i in range(count):
        candidate, difference = np.int64(owner[twin[i]]), 0
        for tap in range(len(starts)):
            difference |= window[starts[tap] + first + candidate] ^ window[starts[tap] + first + i]
        if difference:
            owner[twin[i]] = candidate = i
        twin[i] = candidate


@kernel
def _share(values: Any, starts: Any, count: int, run: int) -> tuple[np.ndarray, np.ndarray]:
    taps, free, bits = len(starts), 1, int(np.log2(run)) + 2
    places, index = np.empty(count, np.int32), np.empty((count + TILE, taps), np.int32)
    owners, twins = np.empty(1 << bits, np.int32), np.empty(run, np.int32)
    window, place, kept = pointer(values), pointer(places), pointer(index)
    for first in range(0, count, run):
        size, twin = min(run, count - first), pointer(twins)
        _find_twins(window, starts, first, size, bits, pointer(owners), twin)
        for i in range(size):
            for tap in range(taps):
                kept[free * taps + tap] = window[starts[tap] + first + i]
            place[first + i] = free
            place[first + i] = place[first + twin[i]]
            free += twin[i] == i
    end = -(-free // TILE) * TILE
    index[0] = index[free:end] = 0
    return index[:end], places
