"""Dealing rows to the sides of a split: pure functions of arrays."""

from enum import IntEnum
from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import NDArray

from .equal_rows import Codes, Keys, shuffled

Sides = NDArray[np.int8]
_UNDEALT = -1


class Side(IntEnum):
    """The first three stand in the order in which a class reaches them."""

    TRAIN = 0
    TEST = 1
    VALIDATION = 2
    THINNED = 3  # on the training side, but over the row cap
    UNUSED = 4  # the split's rule cannot place it: no time, or not from one of the publisher's files


def deal_groups(
    keys: Keys, labels: Codes, batches: Codes, *, test_share: float, validation_share: float, seed: int
) -> Sides:
    """Deal groups of equal rows, class by class. A batch is dealt knowing only the batches before it.

    Shares count groups, not rows: where one group is 99% of a class, a share of rows would leave training no other.
    """
    shares = np.array([(1 - test_share) * (1 - validation_share), test_share, (1 - test_share) * validation_share])
    group_keys, groups = np.unique(keys, return_inverse=True)
    luck = shuffled(group_keys, seed)
    sides = np.full(len(group_keys), _UNDEALT, np.int8)
    classes = int(labels.max(initial=0)) + 1
    held = np.zeros((classes, len(shares)), np.int64)  # groups by class and side
    arrives = np.zeros(len(keys), bool)  # the first row of its class in its group
    arrives[np.unique(groups * classes + labels, return_index=True)[1]] = True
    sizes = np.zeros(len(group_keys), np.int64)

    for rows in _positions_by_value(batches).values():
        np.add.at(sizes, groups[rows], 1)
        rows = rows[arrives[rows]]
        arrivals = _positions_by_value(labels[rows])
        # A group with several labels goes where its rarest class needs it.
        for label in sorted(arrivals, key=lambda label: held[label].sum() + len(arrivals[label])):
            own = groups[rows[arrivals[label]]]
            dealt = sides[own] != _UNDEALT
            held[label] += np.bincount(sides[own[dealt]], minlength=len(shares))
            new = own[~dealt]
            quotas = _quotas(held[label], len(new), shares)
            sides[new[np.lexsort((luck[new], -sizes[new]))]] = _interleave(quotas)
            held[label] += quotas
    return sides[groups]


def stratified_sample(labels: Codes, share: float, seed: int) -> NDArray[np.bool_]:
    """A random `share` of each class, rounded by largest remainder. A class of two rows gives one and keeps one."""
    counts = np.bincount(labels)
    total = ceil(round(share * len(labels), 6))
    quotas, remainders = np.divmod(counts * total, len(labels))
    quotas[np.argsort(-remainders, kind="stable")[: total - quotas.sum()]] += 1
    return first_drawn(labels, np.minimum(np.maximum(quotas, 1), counts - 1), np.arange(len(labels)), seed)


def first_drawn(labels: Codes, quotas: Codes, positions: Codes, seed: int) -> NDArray[np.bool_]:
    """True for `quotas[label]` random rows of each label."""
    luck = shuffled(positions, seed)
    drawn = np.zeros(len(labels), bool)
    for label, rows in _positions_by_value(labels).items():
        drawn[rows[np.argsort(luck[rows])[: quotas[label]]]] = True
    return drawn


def _positions_by_value(values: Codes) -> dict[int, NDArray[np.intp]]:
    order = np.argsort(values, kind="stable")
    edges = [*np.flatnonzero(np.diff(values[order], prepend=-1)), len(values)]
    return {int(values[order[start]]): order[start:end] for start, end in pairwise(edges)}


def _quotas(held: Codes, new: int, shares: NDArray[np.floating]) -> Codes:
    """How many of `new` groups each side gets: empty sides first, then by Sainte-Laguë's rule."""
    open_sides = np.flatnonzero(shares)
    seats = held[open_sides, None] + np.arange(new)  # (side, new)
    turns = np.where(seats == 0, 0, (seats + 0.5) / shares[open_sides, None])
    winners = np.argsort(turns, axis=None, kind="stable")[:new] // max(new, 1)
    return np.bincount(open_sides[winners], minlength=len(shares))


def _interleave(quotas: Codes) -> Codes:
    """Each side's turns, spread evenly so that all get groups of every size. Training gets the largest."""
    turns = np.concatenate([(np.arange(quota) + 0.5) / max(quota, 1) for quota in quotas])
    turns[: min(quotas[Side.TRAIN], 1)] = 0
    return np.repeat(np.arange(len(quotas)), quotas)[np.argsort(turns, kind="stable")]
