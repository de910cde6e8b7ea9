"""A trained detector, loaded from its model folder."""

import logging
import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_list_like
from threadpoolctl import threadpool_limits

from ..errors import RarewatchError, did_you_mean
from ..models.catalog import estimator_class
from ..models.preprocessing import Encoder
from ..models.rarenet.blend import Blend
from .model_card import CARD, ModelCard, damaged, stamp
from .reading import Batch, Reader
from .reading.memory import InMemory
from .reading.table import Table
from .reading.values import LETTERS
from .score.drift import notices_of
from .specs import Spec
from .train.own import own_file
from .workspace import Workspace

if TYPE_CHECKING:
    from ..models.base import Estimator

_BLOCK = 16_384  # rows held in encoded form at a time
_ATTEMPTS = 3
_TRUST = "RAREWATCH_TRUST_CODE"


@dataclass(frozen=True)
class LoadedRareNet:
    """RareNet without its scikit-learn class, since that import takes longer than all else in a small job."""

    encoder_: Encoder
    blend_: Blend

    def predict_proba(self, rows: pd.DataFrame) -> np.ndarray:
        blocks = (rows.iloc[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
        return np.concatenate([self.blend_.probabilities(self.encoder_.transform(block)) for block in blocks])


@dataclass(frozen=True, repr=False)
class Detector:
    card: ModelCard
    estimator: "Estimator | LoadedRareNet"

    def __repr__(self) -> str:
        return f"<Detector {self.card.name}>"

    @property
    def is_light(self) -> bool:
        """Whether it scores on one thread, and loads its fast path only once a batch is large."""
        return isinstance(self.estimator, LoadedRareNet)

    def predict(self, frame: Any, probabilities: bool = False) -> pd.DataFrame:
        """`predicted`, `score` and `alert` for each row, under the frame's own index, and on request each `p_<class>`.

        Columns and values are matched as they are in a file: by name, and however they are spelt. A Series, or a dict
        of single values, is one row. Unknown categories and a large shift are logged as warnings.
        """
        is_row = isinstance(frame, pd.Series) or (
            isinstance(frame, dict) and not any(map(is_list_like, frame.values()))
        )
        frame = pd.DataFrame([frame] if is_row else frame)
        rows = self._typed(frame)
        for notice in notices_of(self.card, rows):
            logging.getLogger("rarewatch").warning(notice)
        with self.own_threads() if len(rows) > _BLOCK // 4 else nullcontext():
            return self.verdicts(rows, probabilities).set_axis(frame.index)

    def own_threads(self) -> AbstractContextManager[object]:
        """A light model's matrix products are so small that, on a busy machine, BLAS's threads make them slower."""
        return threadpool_limits(1, "blas") if self.is_light else nullcontext()

    def warm_up(self, large_batches: bool = False) -> None:
        """Score a first row now, since that one waits for compiled code to load."""
        self.verdicts(self._typed(pd.DataFrame([self.card.usual_row] * (_BLOCK // 4 if large_batches else 1))))

    def _typed(self, frame: pd.DataFrame) -> pa.Table:
        batch = self.read(InMemory.of_frame(frame))
        for row in batch.rejected[:1]:
            raise RarewatchError(f"The frame, row {frame.index[row.line]}: {row.reason}. Mend it or make it NaN.")
        return batch.table

    def read(self, table: Table) -> Batch:
        (batch,) = self.reader.rows(table)
        return batch

    @cached_property
    def spec(self) -> Spec:
        """The training spec, in which a column of Zeek's T and F also takes true and false."""
        columns = dict(self.card.spec.columns)
        for name, known in self.card.categories.items():
            if {"T", "F"}.intersection(known) and not {"true", "false"}.intersection(known):
                columns[name] = columns[name].model_copy(update={"spellings": [*columns[name].spellings, *LETTERS]})
        return self.card.spec.model_copy(update={"columns": columns})

    @cached_property
    def reader(self) -> Reader:
        spec = self.spec
        return Reader({name: spec.columns[name] for name in spec.features}, headerless=spec.headerless)

    def probabilities(self, rows: pa.Table) -> np.ndarray:
        """For rows that the reader has typed."""
        if not len(rows):
            return np.empty((0, len(self.card.classes)))
        return self.estimator.predict_proba(rows.select(self.card.spec.features).to_pandas(use_threads=False))

    def verdicts(self, rows: pa.Table, probabilities: bool = False) -> pd.DataFrame:
        return self.card.verdicts(self.probabilities(rows), probabilities)


def find_model(model: str | PathLike[str]) -> Path:
    """The folder that `model` names: a model's, a run's, or in a workspace the champion of that dataset."""
    path = Path(model)
    for folder in (path, path / "model"):
        if (folder / CARD).is_file():
            return folder
    try:
        champions = Workspace.find().champions
    except RarewatchError:
        champions = None
    names = sorted(card.parent.name for card in champions.glob(f"[!.]*/{CARD}")) if champions else []
    if champions and str(model) in names:
        return champions / model
    if path.exists():
        raise RarewatchError(f"{path} is no model folder: it has no {CARD}. Name a run's folder or a dataset.")
    advice = did_you_mean(str(model), names) if names else "In a workspace, `rarewatch run --splits clean` picks one."
    raise RarewatchError(f"'{model}' is neither a model folder nor a dataset with a champion. {advice}")


def load(path: str | PathLike[str]) -> Detector:
    """Load a model folder, or in a workspace a dataset's champion by that name.

    Only a user's own model holds code. It loads from the current workspace's runs and champions, and from elsewhere
    only with RAREWATCH_TRUST_CODE=1.
    """
    folder = find_model(path)
    # A champion can be swapped between the reading of two of its files, which must not mix two models.
    for _ in range(_ATTEMPTS):
        before = stamp(folder)
        try:
            detector = _load(folder)
            if stamp(folder) == before:
                return detector
        except (RarewatchError, OSError):
            if stamp(folder) == before:
                raise
    raise RarewatchError(f"{folder} keeps changing while it is read. Try again.")


def _load(folder: Path) -> Detector:
    card = ModelCard.read(folder)
    if own_file(card.estimator):
        return Detector(card, _load_own(card, folder))
    try:
        if card.estimator != "RareNet":
            return Detector(card, estimator_class(card.estimator).restore(card.state, folder))
        encoder = Encoder.restore(card.state["encoder"])
        return Detector(card, LoadedRareNet(encoder, Blend.read(folder, encoder.width, card.is_normal)))
    except Exception as error:
        raise damaged(folder, str(error).rstrip(".")) from None


def _load_own(card: ModelCard, folder: Path) -> "Estimator":
    if os.getenv(_TRUST) != "1" and not _trained_here(folder):
        raise RarewatchError(
            f"{folder} holds Python code ({card.estimator}), and is no run or champion of the current workspace. "
            f"If you trust whoever made it, set {_TRUST}=1."
        )
    from ..models.own import wrapper

    return wrapper(card.estimator, card.state["params"]["source"]).restore(card.state, folder)


def _trained_here(folder: Path) -> bool:
    try:
        workspace = Workspace.find()
    except RarewatchError:
        return False
    homes = workspace.runs, workspace.champions, workspace.scratch
    return any(folder.resolve().is_relative_to(home.resolve()) for home in homes)
