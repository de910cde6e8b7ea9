"""The rows that a fit is given. This code is part of every task's cache key."""

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..specs import LABEL
from .fit import Labelled


def training_rows(train: np.ndarray, validation: np.ndarray, validation_cut: bool) -> np.ndarray:
    return train if validation_cut else np.union1d(train, validation)


def read_rows(
    dataset: Dataset, train: np.ndarray, validation: np.ndarray, test: np.ndarray, validation_cut: bool
) -> tuple[Labelled, Labelled | None, pd.DataFrame]:
    def labelled(rows: np.ndarray) -> Labelled:
        frame = dataset.read([*dataset.features, LABEL], rows)
        return Labelled(frame.loc[:, dataset.features], frame.loc[:, LABEL])

    return (
        labelled(training_rows(train, validation, validation_cut)),
        labelled(validation) if validation_cut and len(validation) else None,
        dataset.read(dataset.features, test),
    )
