"""Named sets of runs, each with a report: the two papers' reproductions and our own comparisons."""

from importlib import import_module
from typing import TYPE_CHECKING

from ...errors import RarewatchError, did_you_mean

if TYPE_CHECKING:
    from .study import Study

# Each is a module of this package that defines `STUDY`.
STUDIES = {
    "hiseq": "HiSeq-TCN's Tables 3 to 6 and its figures, on NSL-KDD",
    "fctcnn": "FCTCNN's per-class tables, per level and end to end, and what its chain and loss add",
    "imbalance": "Class weights, focal loss, the chain, SMOTE and ADASYN, side by side",
    "leaderboard": "The default models on every dataset",
    "rarenet": "RareNet against the trees, over five seeds",
}


def find_study(name: str) -> "Study":
    if name not in STUDIES:
        raise RarewatchError(f"unknown study '{name}'. {did_you_mean(name, STUDIES)}")
    return import_module(f".{name}", __package__).STUDY
