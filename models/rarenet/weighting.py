"""How much each training row counts."""

import numpy as np
import pandas as pd

from ..base import Rows


def distinct_rows(rows: Rows, balance: float) -> tuple[Rows, np.ndarray]:
    """Each labelled row once, and weights that average 1.

    A flood repeats one row thousands of times, and teaches little more for it: repeats count by their square root.
    """
    hashes = pd.util.hash_pandas_object(pd.DataFrame(rows.x).assign(label=rows.y), index=False)  # pyright: ignore
    _, first, repeats = np.unique(hashes, return_index=True, return_counts=True)
    y, weights = rows.y[first], np.sqrt(repeats)
    weights *= np.bincount(y, weights)[y] ** -balance
    return Rows(rows.x[first], y), weights / weights.mean()
