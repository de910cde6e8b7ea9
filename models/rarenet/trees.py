"""Boosted trees as plain arrays, scored without branching (the idea of QuickScorer, Lucchese et al. 2015)."""

import sys
from dataclasses import dataclass

import numpy as np

LEAVES = 32  # a tree's leaves are the bits of one 32-bit word
_PLAIN_LIMIT = 100_000_000  # node tests; below this, loading the compiled kernel takes longer than it saves
_KERNEL = f"{str(__package__).rpartition('.')[0]}.kernels.trees"
_FEWEST_FOR_KERNEL = 8  # rows: it always works on a full block
_PLAIN_BLOCK = 1_000_000


@dataclass(frozen=True)
class Trees:
    """Leaves are numbered from the left. A row starts with all of them; each fork that would send it right strikes
    out those on that fork's left, and the first leaf that is left is its own. Unused forks strike out nothing.
    """

    feature: np.ndarray  # (trees, forks) int32
    threshold: np.ndarray  # (trees, forks) float32: a larger value goes right
    kept: np.ndarray  # (trees, forks) uint32: the leaves that going right leaves standing
    children: np.ndarray  # (trees, forks, 2) int8: a fork's number, or ~leaf. For export; scoring needs no paths
    value: np.ndarray  # (trees, leaves) float32
    output: np.ndarray  # (trees,) int32: the sum that each tree adds to

    @classmethod
    def blank(cls, count: int) -> "Trees":
        shape = (count, LEAVES)
        return cls(
            feature=np.zeros(shape, np.int32),
            threshold=np.zeros(shape, np.float32),
            kept=np.full(shape, 2**LEAVES - 1, np.uint32),
            children=np.full((*shape, 2), ~0, np.int8),
            value=np.zeros(shape, np.float32),
            output=np.zeros(count, np.int32),
        )

    def __add__(self, other: "Trees") -> "Trees":
        return Trees(**{name: np.concatenate([mine, getattr(other, name)]) for name, mine in vars(self).items()})

    def check(self, features: int, outputs: int) -> None:
        """The kernel reads these arrays unchecked."""
        blank = vars(Trees.blank(len(self.output)))
        if not (
            all((a.shape, a.dtype) == (blank[name].shape, blank[name].dtype) for name, a in vars(self).items())
            and ((self.feature >= 0) & (self.feature < features)).all()
            and ((self.output >= 0) & (self.output < outputs)).all()
            and (self.kept >> (LEAVES - 1)).all()  # no fork strikes out the last leaf
        ):
            raise ValueError("a tree points outside itself")

    def sums(self, x: np.ndarray, outputs: int) -> np.ndarray:
        """(rows, outputs). Both ways add the same numbers in the same order, so they agree to the bit."""
        if len(x) * self.kept.size <= _PLAIN_LIMIT and (_KERNEL not in sys.modules or len(x) < _FEWEST_FOR_KERNEL):
            blocks = np.array_split(x, 1 + len(x) * self.kept.size // _PLAIN_BLOCK)
            return np.concatenate([self.plain_sums(block, outputs) for block in blocks])
        from ..kernels.trees import tree_sums

        return tree_sums(x, self.feature, self.threshold, self.kept, self.value, self.output, outputs)

    def plain_sums(self, x: np.ndarray, outputs: int) -> np.ndarray:
        struck = np.bitwise_or.reduce((x[:, self.feature] > self.threshold) * ~self.kept, axis=2)  # (rows, trees)
        leaf = np.bitwise_count(struck & ~(struck + 1))  # the run of struck leaves from the left
        sums = np.zeros((outputs, len(x)), np.float32)
        np.add.at(sums, self.output, self.value[np.arange(len(self.value)), leaf].T)
        return sums.T
