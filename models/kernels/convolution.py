"""Convolution through an index: out[u] = bias + Σ_tap table[index[u, tap]] @ weight[tap], and its gradients.

Each product is worked on a tile of eight rows by one vector of channels, whose sums stay in registers. Every output
adds its terms in one fixed order, so a row's result does not depend on the rows around it.
"""

from typing import Any

import numpy as np

from .simd import LANES, WIDE, inlined, kernel, load, pointer, store, where_positive, zeros
from .windows import TILE

_BLOCK = 128  # rows whose gradient stays in cache while all three of its products use it


@kernel
def _aligned(size: int, cleared: bool) -> Any:
    """A flat array that starts on a cache line, so that no vector straddles two."""
    spare = np.zeros(size + 16, np.float32) if cleared else np.empty(size + 16, np.float32)
    start = -(np.int64(spare.ctypes.data) // 4) % 16
    return spare[start : start + size]


@kernel
def _copy(source: Any, target: Any) -> None:
    """Between views of a weight: torch keeps it as (outputs, inputs, taps), and each product wants its own order."""
    for i in range(min(source.shape[0], target.shape[0])):
        for j in range(min(source.shape[1], target.shape[1])):
            for k in range(min(source.shape[2], target.shape[2])):
                target[i, j, k] = source[i, j, k]


@inlined
def _eight(value: Any) -> Any:
    return value, value, value, value, value, value, value, value


@inlined
def _add_products(sums: Any, vector: Any, numbers: Any, starts: Any, offset: int) -> Any:
    return (
        sums[0] + vector * numbers[starts[0] + offset],
        sums[1] + vector * numbers[starts[1] + offset],
        sums[2] + vector * numbers[starts[2] + offset],
        sums[3] + vector * numbers[starts[3] + offset],
        sums[4] + vector * numbers[starts[4] + offset],
        sums[5] + vector * numbers[starts[5] + offset],
        sums[6] + vector * numbers[starts[6] + offset],
        sums[7] + vector * numbers[starts[7] + offset],
    )


@inlined
def _row_starts(index: Any, at: int, taps: int, width: int) -> Any:
    """Where in the table one tap of eight consecutive windows reads."""
    return (
        index[at] * width,
        index[at + taps] * width,
        index[at + 2 * taps] * width,
        index[at + 3 * taps] * width,
        index[at + 4 * taps] * width,
        index[at + 5 * taps] * width,
        index[at + 6 * taps] * width,
        index[at + 7 * taps] * width,
    )


@inlined
def _forward(table: Any, index: Any, weight: Any, bias: Any, relu: bool, out: Any, zero: Any, lanes: int) -> None:
    taps, inputs, outputs = weight.shape
    rows, width = len(index), table.shape[1]
    x, windows, w, b, y = pointer(table), pointer(index), pointer(weight), pointer(bias), pointer(out)
    for first in range(0, rows, TILE):
        for channel in range(0, outputs, lanes):
            sums = _eight(load(b, channel, zero))
            for tap in range(taps):
                starts = _row_starts(windows, first * taps + tap, taps, width)
                for k in range(inputs):
                    sums = _add_products(sums, load(w, (tap * inputs + k) * outputs + channel, zero), x, starts, k)
            for i in range(TILE):
                store(y, (first + i) * outputs + channel, where_positive(sums[i], sums[i]) if relu else sums[i])
    for channel in range(0, outputs, lanes):
        store(y, channel, zero)


@kernel
def forward(table: Any, index: Any, weight: Any, bias: Any, relu: bool) -> Any:
    outputs, inputs, taps = weight.shape
    width = outputs + -outputs % LANES
    by_tap = _aligned(taps * inputs * width, width > outputs).reshape(taps, inputs, width)
    _copy(weight.transpose(1, 2, 0), by_tap.transpose(1, 0, 2))
    padded, out = _aligned(width, True), _aligned(len(index) * width, False).reshape(len(index), width)
    for channel in range(outputs):
        padded[channel] = bias[channel]
    if width % WIDE:
        _forward(table, index, by_tap, padded, relu, out, zeros(LANES), LANES)
    else:
        _forward(table, index, by_tap, padded, relu, out, zeros(WIDE), WIDE)
    return out


@inlined
def _weight_gradient(table: Any, index: Any, block: Any, d_weight: Any, zero: Any, lanes: int) -> None:
    taps, inputs, outputs = d_weight.shape
    rows, width, stride = len(index), table.shape[1], block.shape[1]
    x, windows, g, dw = pointer(table), pointer(index), pointer(block), pointer(d_weight)
    tiled = inputs - inputs % TILE
    for channel in range(0, outputs, lanes):
        for tap in range(taps):
            for k in range(0, tiled, TILE):
                sums = _eight(zero)
                for u in range(rows):
                    start = windows[u * taps + tap] * width + k
                    sums = _add_products(sums, load(g, u * stride + channel, zero), x, (0, 1, 2, 3, 4, 5, 6, 7), start)
                for i in range(TILE):
                    at = (tap * inputs + k + i) * outputs + channel
                    store(dw, at, load(dw, at, zero) + sums[i])
            for k in range(tiled, inputs):
                at = (tap * inputs + k) * outputs + channel
                single = load(dw, at, zero)
                for u in range(rows):
                    single += load(g, u * stride + channel, zero) * x[windows[u * taps + tap] * width + k]
                store(dw, at, single)


@inlined
def _table_gradient(index: Any, block: Any, transposed: Any, d_table: Any, zero: Any, lanes: int) -> None:
    taps, outputs, width = transposed.shape
    s = block.shape[1]
    windows, g, w, dx = pointer(index), pointer(block), pointer(transposed), pointer(d_table)
    starts = (0, s, 2 * s, 3 * s, 4 * s, 5 * s, 6 * s, 7 * s)
    for tap in range(taps):
        for channel in range(0, width, lanes):
            for first in range(0, len(index), TILE):
                sums = _eight(zero)
                for k in range(outputs):
                    vector = load(w, (tap * outputs + k) * width + channel, zero)
                    sums = _add_products(sums, vector, g, starts, first * s + k)
                for i in range(TILE):
                    at = windows[(first + i) * taps + tap] * width + channel
                    store(dx, at, load(dx, at, zero) + sums[i])


@kernel
def backward(table: Any, index: Any, weight: Any, out: Any, gain: float, d_out: Any, to_table: bool) -> Any:
    """The gradients of the table (empty unless `to_table`), the weight and the bias.

    A `gain` other than 0 says that `out` went through ReLU, and was then scaled by it or dropped.
    """
    (_, inputs, taps), width, outputs, zero = weight.shape, table.shape[1], out.shape[1], zeros(LANES)
    stride = outputs + LANES  # a power of two would crowd a few cache sets
    block = _aligned(_BLOCK * stride, False).reshape(_BLOCK, stride)
    transposed = _aligned(taps * outputs * width, True).reshape(taps, outputs, width)
    _copy(weight.transpose(0, 2, 1), transposed.transpose(1, 0, 2))
    d_table = _aligned(table.size * to_table, True).reshape(len(table) * to_table, width)
    d_weight, d_bias = _aligned(taps * inputs * outputs, True).reshape(taps, inputs, outputs), _aligned(outputs, True)
    y, dy, g, db = pointer(out), pointer(d_out), pointer(block), pointer(d_bias)
    for first in range(0, len(index), _BLOCK):
        windows = index[first : first + _BLOCK]
        for channel in range(0, outputs, LANES):
            sums = zero
            for u in range(len(windows)):
                at = (first + u) * outputs + channel
                gradient = load(dy, at, zero) if first + u else zero  # row 0 is a constant
                if gain:
                    gradient = where_positive(load(y, at, zero), gradient * gain)
                store(g, u * stride + channel, gradient)
                sums += gradient
            store(db, channel, load(db, channel, zero) + sums)
        if outputs % WIDE:
            _weight_gradient(table, windows, block, d_weight, zero, LANES)
        else:
            _weight_gradient(table, windows, block, d_weight, zeros(WIDE), WIDE)
        if to_table and width % WIDE:
            _table_gradient(windows, block, transposed, d_table, zero, LANES)
        elif to_table:
            _table_gradient(windows, block, transposed, d_table, zeros(WIDE), WIDE)
    as_torch = np.empty_like(weight)
    _copy(d_weight.transpose(1, 0, 2), as_torch.transpose(1, 2, 0))
    return d_table, as_torch, d_bias[: len(weight)]


@kernel
def drop(values: Any, rate: float, seed: int) -> None:
    """Dropout in place. The mask is a hash of each value's position, so it is made a vector at a time."""
    u32 = np.uint32
    threshold, gain = u32(rate * 2**32), np.float32(1 / (1 - rate))
    for i in range(len(values)):
        bits = u32(u32(i) * u32(0x9E3779B1) + u32(seed))
        bits = u32(u32(bits ^ (bits >> u32(16))) * u32(0x85EBCA6B) + u32(seed >> 32))  # MurmurHash3's finaliser
        bits = u32(u32(bits ^ (bits >> u32(13))) * u32(0xC2B2AE35))
        values[i] *= gain if u32(bits ^ (bits >> u32(16))) >= threshold else np.float32(0)
