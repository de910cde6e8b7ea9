"""How much each training row counts."""

import numpy as np
import pandas as pd

from ..base import Rows

# A class with this many rows is learnt well unaided, and more weight would only buy its recall with false alarms.
_AMPLE_ROWS = 2000


def distinct_rows(rows: Rows, balance: float) -> tuple[Rows, np.ndarray]:
    """Each labelled row once, and weights that average 1.

    A flood repeats one row thousands of times, and teaches little more for it. So equal rows together count by the
    square root of their number, which their labels share in proportion.
    """
    hashes = pd.util.hash_pandas_object(pd.DataFrame(rows.x), index=False)  # pyright: ignore
    _, group, group_sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    _, first, repeats = np.unique(group * (rows.y.max() + 1) + rows.y, return_index=True, return_counts=True)
    y, weights = rows.y[first], repeats / np.sqrt(group_sizes[group[first]])
    weights *= np.minimum(np.bincount(y, weights), _AMPLE_ROWS)[y] ** -balance
    return Rows(rows.x[first], y), weights / weights.mean()
