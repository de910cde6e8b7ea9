"""reports/changes.json: each dataset as it is, and as it was before its data last changed."""

from typing import Literal

from pydantic import Field

from ..files import read_json
from ..schema import Strict, parse
from ..workspace import Workspace

CHANGES = "changes.json"


class Scores(Strict):
    macro_f1: float | None
    rare_recall: float | None
    false_alarm_rate: float | None


class Snapshot(Strict):
    fingerprint: str
    files: dict[str, int]  # rows
    classes: dict[str, int]
    columns: dict[str, str]  # a feature's type, or "left out"
    scores: dict[str, dict[str, Scores]]  # by split, then model
    champion: str | None

    @property
    def rows(self) -> int:
        return sum(self.classes.values())


class Change(Strict):
    now: Snapshot
    before: Snapshot | None = None
    # For each feature, the largest first: the total variation distance of the new files' rows from the others.
    drift: dict[str, float] = Field(default_factory=dict)


class Changes(Strict):
    format: Literal[1] = 1
    selected: list[str] = Field(default_factory=list)
    # Those no longer selected stay, for the day when they are again.
    datasets: dict[str, Change] = Field(default_factory=dict)

    @property
    def current(self) -> dict[str, Snapshot]:
        return {name: self.datasets[name].now for name in self.selected}


def read_changes(workspace: Workspace) -> Changes:
    path = workspace.reports / CHANGES
    return parse(Changes, read_json(path), path) if path.is_file() else Changes()
