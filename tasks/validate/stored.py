"""What the validate stage writes: all that the report says about a dataset."""

from typing import Any, Literal

from ...errors import RarewatchError
from ..dataset import SourceFile
from ..files import read_json
from ..schema import Strict, parse
from ..workspace import Workspace


class Check(Strict):
    """One expectation's result over all rows, without the times and ids that would make equal runs differ."""

    expectation: str
    column: str | None
    should: str
    critical: bool
    passed: bool = True
    observed: str | None = None
    unexpected_rows: int = 0
    examples: list[str]

    @property
    def message(self) -> str:
        if not self.unexpected_rows:
            subject = f"column '{self.column}'" if self.column else "the table"
            return f"{subject} should {self.should}; found: {self.observed}"
        count = "1 value is" if self.unexpected_rows == 1 else f"{self.unexpected_rows:,} values are"
        return f"column '{self.column}' should {self.should}, and {count} not: {'; '.join(self.examples)}"


class ColumnPower(Strict):
    """What one column can tell by itself. Both scores are balanced accuracies."""

    column: str
    class_score: float
    attack_score: float | None
    singles_out: list[str]
    gives_away: bool


class Audit(Strict):
    missing: dict[str, int]
    empty_columns: list[str]
    constant_columns: list[str]
    distinct_counts: dict[str, int]
    conflicting_rows: int
    accuracy_ceiling: float
    macro_f1_ceiling: float
    strongest_columns: list[ColumnPower]


class Validation(Strict):
    format: Literal[1]
    title: str
    source: str | None
    citation: str | None
    terms: str | None
    generated: bool
    subset: bool
    published_rows: int | None
    fingerprint: str
    features: int
    normal: list[str]
    class_counts: dict[str, int]
    left_out: dict[str, str]
    files: list[SourceFile]
    first_rejected: list[dict[str, Any]]
    notes: list[str]
    audit: Audit
    checks: list[Check]

    @property
    def rows(self) -> int:
        return sum(self.class_counts.values())

    @property
    def notices(self) -> list[str]:
        """What a user should hear before trusting any score."""
        notices = [f"Beyond the spec: {check.message}." for check in self.checks if not check.passed]
        if self.audit.empty_columns:
            notices.append(f"No row has a value for {', '.join(self.audit.empty_columns)}.")
        if giveaways := [power.column for power in self.audit.strongest_columns if power.gives_away]:
            notices.append(
                f"One column is enough to give the class away: {', '.join(giveaways)}. If that would not hold in "
                "other traffic, give it `left_out` in the dataset's spec."
            )
        if not set(self.normal) & set(self.class_counts):
            notices.append(f"No row is normal ({', '.join(self.normal)}), so false alarms cannot be measured.")
        return notices


def load_validation(workspace: Workspace, name: str) -> Validation:
    path = workspace.validation(name)
    if not path.is_file():
        raise RarewatchError(f"{path} is missing: '{name}' has not been validated. Run `rarewatch run`.")
    return parse(Validation, read_json(path), path)
