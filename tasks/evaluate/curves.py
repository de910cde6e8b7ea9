"""What every threshold on a score would catch: ROC and precision-recall curves from one sort."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .confusion import Floats


@dataclass(frozen=True)
class Sweep:
    """One point a threshold, from flagging nothing to flagging everything."""

    false_rate: Floats
    recall: Floats
    precision: Floats

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])

    def thinned(self, steps: int = 40) -> "Sweep":
        """Enough of the points to draw it, on a linear or a logarithmic axis of false alarms."""
        travelled = self.recall + np.abs(np.diff(self.precision, prepend=1)).cumsum().clip(max=2)
        travelled += np.log10(self.false_rate.clip(min=1e-4)) / 4
        after = np.searchsorted(travelled, np.linspace(travelled[0], travelled[-1], steps))
        # Both ends of each jump, so that a corner is not cut.
        kept = np.unique(np.r_[after - 1, after, len(travelled)].clip(0, len(travelled) - 1))
        return Sweep(self.false_rate[kept], self.recall[kept], self.precision[kept])


def sweep(positive: NDArray[np.bool_], score: NDArray) -> Sweep | None:
    """None where the rows are all of one kind, so that there is nothing to rank."""
    if positive.all() or not positive.any():
        return None
    ranked = np.sort(score)
    first_of_value = np.flatnonzero(np.r_[True, ranked[1:] != ranked[:-1]])[::-1]
    flagged = len(ranked) - first_of_value
    caught = positive.sum() - np.searchsorted(np.sort(score[positive]), ranked[first_of_value])
    false = flagged - caught
    return Sweep(np.r_[0, false / false[-1]], np.r_[0, caught / caught[-1]], np.r_[1, caught / flagged])
