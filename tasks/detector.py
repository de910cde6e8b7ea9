"""A trained detector, loaded from its model folder."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..models.base import Estimator
from ..models.catalog import estimator_class
from .model_card import ModelCard, damaged


@dataclass(frozen=True)
class Detector:
    card: ModelCard
    estimator: Estimator

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`predicted`, `score` and `alert` for each row, under the frame's own index."""
        return self.card.verdicts(self.estimator.predict_proba(frame)).set_axis(frame.index)


def load(path: str | Path) -> Detector:
    """Load a model folder. Nothing in it is ever run as code."""
    folder = Path(path)
    card = ModelCard.read(folder)
    try:
        return Detector(card, estimator_class(card.estimator).restore(card.state, folder))
    except Exception as error:
        raise damaged(folder, str(error).rstrip(".")) from None
