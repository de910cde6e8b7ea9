"""A split on disk: the side of each row, and a summary for the report."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ...errors import RarewatchError
from ..files import read_json, replacing, write_json
from ..workspace import Workspace
from .dealing import Side
from .equal_rows import Conflicts

FORMAT = 1


class Summary(TypedDict):
    counts: dict[str, dict[str, int]]  # by side, then class
    rare: list[str]
    unseen: dict[str, int]  # test rows of each kind of attack that the training side lacks
    distinct_test_rows: int
    overlap: dict[str, int]  # by class, the test rows whose features are also on the training side
    test_conflicts: Conflicts


@dataclass(frozen=True)
class Split:
    """`rows` has a line for each row of the dataset: `side`, and for test rows `copies` and `unseen` (its kind)."""

    rows: pa.Table
    summary: Summary

    @cached_property
    def train(self) -> NDArray[np.intp]:
        return self._on(Side.TRAIN)

    @cached_property
    def validation(self) -> NDArray[np.intp]:
        return self._on(Side.VALIDATION)

    @cached_property
    def test(self) -> NDArray[np.intp]:
        return self._on(Side.TEST)

    @cached_property
    def fingerprint(self) -> str:
        return sha256(self.rows["side"].to_numpy().tobytes()).hexdigest()

    def _on(self, side: Side) -> NDArray[np.intp]:
        return np.flatnonzero(self.rows["side"].to_numpy() == side)

    def save(self, folder: Path) -> None:
        with replacing(folder) as draft:
            draft.mkdir()
            pq.write_table(self.rows, draft / "rows.parquet", compression="zstd")
            write_json(draft / "split.json", {"format": FORMAT, **self.summary})


def load_split(workspace: Workspace, name: str, split: str) -> Split:
    folder = workspace.split(name, split)
    if not (folder / "split.json").is_file():
        raise RarewatchError(f"{folder} is missing. Make it with `rarewatch run --datasets {name} --splits {split}`.")
    summary = read_json(folder / "split.json")
    if summary.pop("format") != FORMAT:
        raise RarewatchError(f"{folder} is from another version of rarewatch. Remake it with `rarewatch run`.")
    return Split(pq.read_table(folder / "rows.parquet"), summary)
