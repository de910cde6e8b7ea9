"""What a study measured. Its page, and docs/results.md, are made from these files alone."""

import json
import re
from pathlib import Path
from typing import Literal, Self

from ..files import read_json, write_text
from ..params import ModelEntry
from ..schema import Strict, parse
from ..workspace import Workspace

METRICS = "metrics.json"
TIMINGS = "timings.json"

Size = Literal["quick", "standard", "full"]
Figures = dict[str, float | None]


class Binary(Strict):
    """One class against the other rows."""

    figures: Figures
    counts: list[list[int]]  # true down, predicted across; the class comes first
    false_rate: list[float]  # the ROC curve
    recall: list[float]


class Level(Strict):
    """A class of an FCTCNN chain. The last class shares its level with the one before it."""

    name: str
    end_to_end: Binary | None  # None: it has no test rows
    per_level: Binary | None


class Score(Strict):
    description: str
    entry: ModelEntry
    train_rows: int
    mean: Figures
    std: Figures
    recall: Figures  # by class
    recall_std: Figures
    f1: Figures
    lead: tuple[float, float] | None = None  # the 95% interval of its macro-F1 over the trial's baseline
    # Of the first seed.
    confusion: list[list[int]] | None = None
    chain: list[Level] | None = None


class Outcome(Strict):
    dataset: str
    split: str
    seeds: list[int]
    data_hash: str
    split_hash: str
    subset: bool
    class_rows: dict[str, int]
    test_rows: dict[str, int]  # in the order of a confusion matrix
    unseen_rows: int
    rare: list[str]
    cap: int | None  # None where no row was dropped
    models: dict[str, Score]


class Timing(Strict):
    device: str
    fit_seconds: float
    score_seconds: float
    part_seconds: list[float]


class Record(Strict):
    format: Literal[1]
    study: str
    size: Size
    trials: dict[str, Outcome]
    not_run: dict[str, str]  # by trial: why, and what to do about it
    # Of the chains, in a file of their own, so that the same inputs give the same metrics file.
    timings: dict[str, dict[str, Timing]]

    @property
    def command(self) -> str:
        return f"rarewatch study {self.study}" + ("" if self.size == "standard" else f" --{self.size}")

    def write(self, folder: Path) -> None:
        stored = self.model_dump(mode="json", exclude_defaults=True)
        write_text(folder / TIMINGS, _compact({"format": self.format, "timings": stored.pop("timings")}))
        write_text(folder / METRICS, _compact(stored))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return parse(cls, read_json(folder / TIMINGS) | read_json(folder / METRICS), folder / METRICS)


def report_folder(workspace: Workspace, study: str, size: Size = "standard") -> Path:
    return workspace.reports / "studies" / (study if size == "standard" else f"{study}-{size}")


def _compact(value: object) -> str:
    """Indented JSON, in which a list or mapping of plain numbers takes one line."""
    text = json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False)
    innermost = r'[\[{]\n(?: *(?:"[^\n]*": )?(?:[-+.\de]+|null),?\n)+ *[\]}]'
    return re.sub(innermost, lambda found: re.sub(r"\n *", "", found[0].replace(",\n", ", \n")), text) + "\n"
