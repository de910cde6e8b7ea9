"""A challenger against the champion in use, on the validation rows that neither has learnt from."""

import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import RarewatchError
from ..dataset import Dataset
from ..detector import load
from ..evaluate import macro_f1
from ..files import replacing
from ..model_card import ModelCard
from ..params import PromotionParams
from ..specs import LABEL
from ..split import load_split
from ..split.equal_rows import Keys, row_keys
from ..workspace import Workspace
from .record import FALSE_ALARMS, Measure

LEARNT = "learnt.npy"
_ROUNDING = 1e-9


class Calls(NamedTuple):
    """What one model predicts, and the classes that it takes to be normal."""

    predicted: np.ndarray
    normal: list[str]


def measures(
    label: np.ndarray,
    incumbent: Calls,
    challenger: Calls,
    rare: list[str],
    tolerances: PromotionParams,
    shortfall: Mapping[str, float],
) -> list[Measure]:
    """Every measure that these rows can give. A class that a model never knew counts against it.

    The incumbent's `shortfall` comes off each tolerance, so that small losses cannot add up over many promotions.
    """

    def measure(name: str, rows: np.ndarray, scores: list[float], tolerance: float, better: int = 1) -> Measure:
        (old, new), tolerance = scores, max(tolerance - shortfall.get(name, 0), 0)
        passed = better * (old - new) <= tolerance + _ROUNDING
        return Measure(name=name, rows=rows.sum(), incumbent=old, challenger=new, tolerance=tolerance, passed=passed)

    both = incumbent, challenger
    scores = [macro_f1(label, calls.predicted) for calls in both]
    found = [measure("macro-F1", np.ones(len(label), bool), scores, tolerances.macro_f1)]
    for name in rare:
        if (own := label == name).any():
            scores = [float(np.mean(calls.predicted[own] == name)) for calls in both]
            found.append(measure(f"recall of {name}", own, scores, tolerances.rare_recall))
    if (normal := np.isin(label, challenger.normal)).any():
        scores = [float(np.mean(~np.isin(calls.predicted[normal], calls.normal))) for calls in both]
        found.append(measure(FALSE_ALARMS, normal, scores, tolerances.false_alarms, better=-1))
    return found


class _Defence(NamedTuple):
    """The champion's calls on the validation rows that it has not learnt from, or None and why there are none."""

    calls: Calls | None
    notes: list[str]
    fair: np.ndarray = np.empty(0, bool)


class Contest:
    """`champion` is the kept folder of the one in use. It scores the rows once, for any number of challengers."""

    def __init__(self, workspace: Workspace, name: str, champion: Path | None) -> None:
        self.dataset, self.split = Dataset(workspace, name), load_split(workspace, name, "clean")
        self._champion = champion

    def require_current(self, run: Path) -> None:
        if not self._is_current(ModelCard.read(run / "model")):
            raise RarewatchError(f"{run} was made from other data or another split. Run `rarewatch run`.")

    def keep(self, run: Path, folder: Path) -> None:
        """Copy a challenger, with the keys of its training rows: they outlast any new split or order of the data."""
        held_out = (run / "validation.parquet").is_file()
        rows = self.split.train if held_out else np.union1d(self.split.train, self.split.validation)
        with replacing(folder) as draft:
            shutil.copytree(run / "model", draft / "model")
            np.save(draft / LEARNT, np.unique(self._keys(self.dataset.features)[rows]))

    def measure(
        self, run: Path, tolerances: PromotionParams, shortfall: Mapping[str, float]
    ) -> tuple[list[Measure], list[str]]:
        """The measures and notes on them, or no measures and why there can be none."""
        if not (run / "validation.parquet").is_file():
            return [], ["The challenger trained on the validation rows."]
        old, notes, fair = self._defence
        if old is None:
            return [], notes
        rows = pd.read_parquet(run / "validation.parquet", columns=["label", "predicted"]).loc[fair]
        new = Calls(rows["predicted"].to_numpy(), self.dataset.normal)
        return measures(rows["label"].to_numpy(), old, new, self._rare, tolerances, shortfall), notes

    @property
    def _rare(self) -> list[str]:
        return [name for name in self.split.summary["rare"] if name not in self.dataset.normal]

    @cached_property
    def _defence(self) -> _Defence:
        if self._champion is None:
            return _Defence(None, [])
        try:
            incumbent = load(self._champion / "model")
        except RarewatchError as error:
            return _Defence(None, [str(error)])
        card, columns, rows = incumbent.card, self.dataset.spec.columns, self.split.validation
        features = card.spec.features
        if lost := [n for n in features if n not in columns or columns[n].type != card.spec.columns[n].type]:
            why = f"The champion needs columns that the data no longer has in that form: {', '.join(lost)}."
            return _Defence(None, [why])

        if (self._champion / LEARNT).is_file():
            learnt = np.isin(self._keys(features)[rows], np.load(self._champion / LEARNT))
        elif self._is_current(card):
            learnt = np.zeros(len(rows), bool)
        else:
            return _Defence(None, ["The champion was copied in by hand, so the rows that it trained on are not known."])
        if learnt.all():
            return _Defence(None, ["The champion trained on every validation row."])

        frame = self.dataset.read([*features, LABEL], rows[~learnt])
        present = set(frame[LABEL])
        notes = [f"Left out: {learnt.sum():,} validation rows that the champion trained on."] if learnt.any() else []
        if absent := [name for name in self._rare if name not in present]:
            notes.append(f"Not measured, for lack of rows: the recall of {', '.join(absent)}.")
        if unknown := sorted(present - set(card.classes)):
            notes.append(f"New since the champion was trained: {', '.join(unknown)}.")
        predicted = incumbent.verdicts(pa.Table.from_pandas(frame, preserve_index=False))["predicted"]
        return _Defence(Calls(predicted.to_numpy(), card.spec.label.normal), notes, ~learnt)

    def _keys(self, features: list[str]) -> Keys:
        return row_keys(self.dataset.batches(features))

    def _is_current(self, card: ModelCard) -> bool:
        return (card.origin.data_hash, card.origin.split_hash) == (self.dataset.fingerprint, self.split.fingerprint)
