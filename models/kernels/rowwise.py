"""Layer normalisation of a table's rows, and weighted sums of its rows, with their gradients."""

from typing import Any

import numpy as np

from .simd import LANES, inlined, kernel, load, pointer, store, total, zeros


@inlined
def _moments(x: Any, start: int, width: int, epsilon: float) -> Any:
    """A row's mean, and the reciprocal of its standard deviation."""
    zero, share = zeros(LANES), np.float32(1 / width)
    sums = squares = zero
    for channel in range(0, width, LANES):
        sums += load(x, start + channel, zero)
    mean = total(sums) * share
    for channel in range(0, width, LANES):
        centred = load(x, start + channel, zero) - mean
        squares += centred * centred
    return mean, np.float32(1) / np.sqrt(total(squares) * share + np.float32(epsilon))


@kernel
def normalise(table: Any, scale: Any, offset: Any, epsilon: float, moments: Any, out: Any) -> None:
    width, zero = table.shape[1], zeros(LANES)
    x, gamma, beta, y = pointer(table), pointer(scale), pointer(offset), pointer(out)
    for channel in range(0, width, LANES):
        store(y, channel, zero)
    for row in range(1, len(table)):
        mean, spread = _moments(x, row * width, width, epsilon)
        moments[row, 0], moments[row, 1] = mean, spread
        for channel in range(0, width, LANES):
            normal = (load(x, row * width + channel, zero) - mean) * spread
            store(y, row * width + channel, normal * load(gamma, channel, zero) + load(beta, channel, zero))


@kernel
def normalise_backward(table: Any, scale: Any, moments: Any, d_out: Any, gradients: Any) -> None:
    """Fills the table's gradient, and adds to those of the scale and the offset."""
    width, zero = table.shape[1], zeros(LANES)
    x, gamma, dy, share = pointer(table), pointer(scale), pointer(d_out), np.float32(1 / width)
    dx, d_gamma, d_beta = pointer(gradients[0]), pointer(gradients[1]), pointer(gradients[2])
    for channel in range(0, width, LANES):
        store(dx, channel, zero)
    for row in range(1, len(table)):
        start, mean, spread = row * width, moments[row, 0], moments[row, 1]
        sums = products = zero
        for channel in range(0, width, LANES):
            normal, gradient = (load(x, start + channel, zero) - mean) * spread, load(dy, start + channel, zero)
            store(d_gamma, channel, load(d_gamma, channel, zero) + gradient * normal)
            store(d_beta, channel, load(d_beta, channel, zero) + gradient)
            scaled = gradient * load(gamma, channel, zero)
            sums += scaled
            products += scaled * normal
        level, slope = total(sums) * share, total(products) * share * spread
        for channel in range(0, width, LANES):
            scaled = load(dy, start + channel, zero) * load(gamma, channel, zero)
            store(dx, start + channel, (scaled - level - (load(x, start + channel, zero) - mean) * slope) * spread)


@kernel
def mix(table: Any, index: Any, shares: Any, out: Any) -> None:
    """out[u] = Σ_j shares[u, j] * table[index[u, j]]"""
    (rows, terms), width, zero = index.shape, table.shape[1], zeros(LANES)
    x, sources, weights, y = pointer(table), pointer(index), pointer(shares), pointer(out)
    for u in range(rows):
        for channel in range(0, width, LANES):
            sums = zero
            for j in range(u * terms, (u + 1) * terms):
                sums += load(x, sources[j] * width + channel, zero) * weights[j]
            store(y, u * width + channel, sums)


@kernel
def mix_backward(index: Any, shares: Any, d_out: Any, d_table: Any) -> None:
    (rows, terms), width, zero = index.shape, d_table.shape[1], zeros(LANES)
    dy, sources, weights, dx = pointer(d_out), pointer(index), pointer(shares), pointer(d_table)
    for u in range(rows):
        for j in range(u * terms, (u + 1) * terms):
            for channel in range(0, width, LANES):
                at = sources[j] * width + channel
                store(dx, at, load(dx, at, zero) + load(dy, u * width + channel, zero) * weights[j])


@kernel
def add_rows(table: Any, other: Any, rows: Any, out: Any) -> None:
    width, zero = table.shape[1], zeros(LANES)
    x, extra, y = pointer(table), pointer(other), pointer(out)
    for u in range(len(rows)):
        for channel in range(0, width, LANES):
            at = u * width + channel
            store(y, at, load(x, at, zero) + load(extra, rows[u] * width + channel, zero))


@kernel
def corners(features: Any, values: Any, first: Any, last: Any) -> tuple[np.ndarray, np.ndarray]:
    """The two rows of a piecewise-linear embedding that each value lies between, and its share of each."""
    index, shares = np.empty((len(values), 2), np.int32), np.empty((len(values), 2), np.float32)
    for i in range(len(values)):
        low, high, whole = first[features[i]], last[features[i]], int(values[i])
        below = min(max(low + whole, low), high)  # nothing checks bounds after this
        index[i, 0], index[i, 1] = below, min(below + 1, high)
        shares[i, 0], shares[i, 1] = 1 - (values[i] - whole), values[i] - whole
    return index, shares
