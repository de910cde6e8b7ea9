"""What was decided about a dataset's champion, and why."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from ..files import read_json, write_json
from ..schema import Strict, parse
from ..workspace import Workspace

DECISIONS = "promotion.json"
FALSE_ALARMS = "false alarms"


class Entrant(Strict):
    id: str
    model: str
    seed: int

    def __str__(self) -> str:
        return f"{self.model} (seed {self.seed}, id {self.id[:8]})"


class Measure(Strict):
    name: str
    rows: int
    incumbent: float
    challenger: float
    # What is left of the one in params.yaml, after what earlier promotions have lost and not won back.
    tolerance: float
    passed: bool

    @property
    def loss(self) -> float:
        return (self.incumbent - self.challenger) * (-1 if self.name == FALSE_ALARMS else 1)

    def __str__(self) -> str:
        return (
            f"{'ok' if self.passed else 'WORSE':5} {self.name}: {self.incumbent:.2%} -> {self.challenger:.2%} "
            f"on {self.rows:,} row{'s' * (self.rows != 1)} (tolerance {round(100 * self.tolerance, 3):g} points)"
        )


class Decision(Strict):
    outcome: Literal["promoted", "not promoted", "already in use", "restored"]
    challenger: Entrant
    incumbent: Entrant | None = None
    reason: str
    measures: list[Measure] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)

    @property
    def headline(self) -> str:
        verb = "is" if self.outcome == "already in use" else "was"
        return f"{self.challenger} {verb} {self.outcome}: {self.reason}."

    @property
    def lines(self) -> list[str]:
        before = self.incumbent and self.outcome != "already in use"
        role = "Still in use" if self.outcome == "not promoted" else "It replaces"
        return [
            self.headline,
            *([f"{role}: {self.incumbent}"] if before else []),
            *map(str, self.measures),
            *self.notes,
        ]


class Event(Strict):
    time: str
    decision: Decision


class Record(Strict):
    format: Literal[1] = 1
    # The last is in use, and a rollback goes to the one before it.
    line: list[Entrant] = Field(default_factory=list)
    # The models that were rolled back, which no run promotes again: by id, the hash of its weights, if they went too.
    withdrawn: dict[str, str | None] = Field(default_factory=dict)
    # By a champion's id and then by measure: how far it is below the best that its line has reached.
    shortfall: dict[str, dict[str, float]] = Field(default_factory=dict)
    # A hash of the challengers and the tolerances that the pipeline last judged, and what it decided.
    case: str | None = None
    verdict: Decision | None = None
    log: list[Event] = Field(default_factory=list)

    @property
    def in_use(self) -> Entrant | None:
        return self.line[-1] if self.line else None


class Decisions(Strict):
    format: Literal[1] = 1
    datasets: dict[str, Decision]


def record_path(workspace: Workspace, dataset: str) -> Path:
    return workspace.champion_history(dataset) / "record.json"


def read_record(workspace: Workspace, dataset: str) -> Record:
    path = record_path(workspace, dataset)
    return parse(Record, read_json(path), path) if path.is_file() else Record()


def read_decisions(workspace: Workspace) -> dict[str, Decision]:
    """What became of each challenger in the current reports."""
    path = workspace.reports / DECISIONS
    return parse(Decisions, read_json(path), path).datasets if path.is_file() else {}


def write_decisions(workspace: Workspace, decisions: dict[str, Decision]) -> None:
    write_json(workspace.reports / DECISIONS, Decisions(datasets=decisions).model_dump())
