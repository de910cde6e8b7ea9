"""A challenger against the champion in use, on the validation rows that neither has learnt from."""

import shutil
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
from ..split import load_split
from ..split.equal_rows import Keys, row_keys
from ..workspace import Workspace
from .record import Measure

LEARNT = "learnt.npy"
_ROUNDING = 1e-9


class Calls(NamedTuple):
    """What one model predicts, and the classes that it takes to be normal."""

    predicted: np.ndarray
    normal: list[str]


def measures(
    label: np.ndarray, incumbent: Calls, challenger: Calls, rare: list[str], tolerances: PromotionParams
) -> list[Measure]:
    """Every measure that these rows can give. A class that a model never knew counts against it."""

    def measure(name: str, rows: np.ndarray, scores: list[float], tolerance: float, better: int = 1) -> Measure:
        old, new = scores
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
        found.append(measure("false alarms", normal, scores, tolerances.false_alarms, better=-1))
    return found


class Contest:
    def __init__(self, workspace: Workspace, name: str, run: Path) -> None:
        self.run = run
        self.dataset, self.split = Dataset(workspace, name), load_split(workspace, name, "clean")
        if not self._is_current(ModelCard.read(run / "model")):
            raise RarewatchError(f"{run} was made from other data or another split. Run `rarewatch run`.")

    def keep(self, folder: Path) -> None:
        """Copy the challenger, with the keys of its training rows: they outlast any new split or order of the data."""
        held_out = (self.run / "validation.parquet").is_file()
        rows = self.split.train if held_out else np.union1d(self.split.train, self.split.validation)
        with replacing(folder) as draft:
            shutil.copytree(self.run / "model", draft / "model")
            np.save(draft / LEARNT, np.unique(self._keys(self.dataset.features)[rows]))

    def against(self, kept: Path, tolerances: PromotionParams) -> tuple[list[Measure], list[str]]:
        """The measures and notes on them, or no measures and why there can be none."""
        if not (self.run / "validation.parquet").is_file():
            return [], ["The challenger trained on the validation rows."]
        try:
            incumbent = load(kept / "model")
        except RarewatchError as error:
            return [], [str(error)]
        card, columns = incumbent.card, self.dataset.spec.columns
        features = card.spec.features
        if lost := [n for n in features if n not in columns or columns[n].type != card.spec.columns[n].type]:
            return [], [f"The champion needs columns that the data no longer has in that form: {', '.join(lost)}."]

        rows = pd.read_parquet(self.run / "validation.parquet", columns=["row", "label", "predicted"])
        if (kept / LEARNT).is_file():
            learnt = np.isin(self._keys(features)[rows["row"]], np.load(kept / LEARNT))
        elif self._is_current(card):
            learnt = np.zeros(len(rows), bool)
        else:
            return [], ["The champion was copied in by hand, so the rows that it trained on are not known."]
        if learnt.all():
            return [], ["The champion trained on every validation row."]
        rows = rows.loc[~learnt]

        table = pa.Table.from_pandas(self.dataset.read(features, rows["row"]), preserve_index=False)
        label, normal = rows["label"].to_numpy(), self.dataset.normal
        rare = [name for name in self.split.summary["rare"] if name not in normal]
        old = Calls(incumbent.verdicts(table)["predicted"].to_numpy(), card.spec.label.normal)
        notes = [f"Left out: {learnt.sum():,} validation rows that the champion trained on."] if learnt.any() else []
        present = set(label)
        if absent := [name for name in rare if name not in present]:
            notes.append(f"Not measured, for lack of rows: the recall of {', '.join(absent)}.")
        if unknown := sorted(present - set(card.classes)):
            notes.append(f"New since the champion was trained: {', '.join(unknown)}.")
        return measures(label, old, Calls(rows["predicted"].to_numpy(), normal), rare, tolerances), notes

    def _keys(self, features: list[str]) -> Keys:
        return row_keys(self.dataset.batches(features))

    def _is_current(self, card: ModelCard) -> bool:
        return (card.origin.data_hash, card.origin.split_hash) == (self.dataset.fingerprint, self.split.fingerprint)
