"""All models on one dataset and split, loaded from their saved predictions."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...errors import RarewatchError
from ..evaluate import ENOUGH_ROWS, Bootstrap, Figures, class_codes, evaluate, true_alert_share
from ..files import read_json
from ..params import Params
from ..promotion.record import Decision, read_decisions
from ..split import load_split
from ..split.stored import Summary
from ..train.champion import RECORD
from ..validate import Validation
from ..workspace import Workspace
from .results import ModelResult, Run

# One flow in so many is an attack. Benchmarks hold far more attacks than real traffic does.
REALISTIC_ODDS = (100, 1_000, 10_000)


@dataclass(frozen=True)
class Comparison:
    dataset: str
    split: str
    data: Validation
    sides: Summary
    fingerprint: str
    budget: float
    classes: list[str]
    models: list[ModelResult]  # by test macro-F1, best first
    champion: ModelResult | None
    bootstrap: Bootstrap
    promotion: Decision | None = None
    validation_macro_f1: dict[str, float] = field(default_factory=dict)  # what the champion was chosen on

    @property
    def champion_title(self) -> str:
        """The best model on validation rows is the champion only once it is in use."""
        return "challenger" if self.promotion and self.promotion.outcome == "not promoted" else "champion"

    @property
    def best(self) -> ModelResult:
        return self.models[0]

    @property
    def reference(self) -> ModelResult:
        """The model against which the others are measured."""
        return self.champion or self.best

    @property
    def rivals(self) -> list[ModelResult]:
        """The models over which the best one's lead is within noise. An unsteady one need not be the runner-up."""
        return [model for model in self.models[1:] if self.bootstrap.lead(self.best.name, model.name).within_noise]

    @cached_property
    def support(self) -> dict[str, int]:
        return {name: self.sides["counts"]["test"].get(name, 0) for name in self.classes}

    @property
    def test_rows(self) -> int:
        return sum(self.support.values())

    @property
    def normal_test_rows(self) -> int:
        return sum(self.sides["counts"]["test"].get(name, 0) for name in self.data.normal)

    @property
    def unseen_rows(self) -> int:
        return sum(self.sides["unseen"].values())

    @property
    def barely_tested(self) -> list[str]:
        return [name for name, rows in self.support.items() if 0 < rows < ENOUGH_ROWS]

    @cached_property
    def rare(self) -> list[str]:
        """The rare attacks, rarest in training first."""
        return [name for name in reversed(self.sides["rare"]) if name not in self.data.normal]

    @property
    def rarest_tested(self) -> list[str]:
        """Up to three attacks to name in the answer: the rarest with enough test rows, else with any."""
        tested = [name for name in reversed(self.sides["counts"]["train"]) if self.support[name]]
        attacks = [name for name in tested if name in self.rare] or [n for n in tested if n not in self.data.normal][:1]
        return sorted(attacks, key=lambda name: name in self.barely_tested)[:3]

    def overshoots(self, model: ModelResult) -> bool:
        """Whether its alerts on normal test rows are over twice the budget."""
        return model.has_threshold and (model.mean["alert_false_alarm_rate"] or 0) > 2 * self.budget

    def true_alert_shares(self, model: ModelResult) -> dict[int, float | None]:
        detection, false_alarms = model.mean["alert_detection_rate"], model.mean["alert_false_alarm_rate"]
        if detection is None or false_alarms is None:
            return dict.fromkeys(REALISTIC_ODDS)
        # No false alarm among so many rows does not show that there are none.
        false_alarms = max(false_alarms, 1 / self.normal_test_rows)
        return {odds: true_alert_share(detection, false_alarms, 1 / odds) for odds in REALISTIC_ODDS}


def load_comparison(workspace: Workspace, params: Params, dataset: str, data: Validation, split: str) -> Comparison:
    sides = load_split(workspace, dataset, split)
    test = sides.rows.take(sides.test).to_pandas()
    classes = sorted(data.class_counts, key=lambda name: name not in data.normal)
    distinct, unseen = test["copies"].to_numpy() > 0, test["unseen"].notna().to_numpy()
    unseen_rows = test.groupby("unseen", observed=True).indices
    label, models = np.empty(0, int), []
    for model in params.models:
        runs = []
        for seed in params.seeds:
            folder = workspace.run(dataset, split, model, seed)
            if not ((folder / "predictions.parquet").is_file() and (folder / "run.json").is_file()):
                raise RarewatchError(f"{folder} holds no finished run. Train it with `rarewatch run`.")
            frame = pd.read_parquet(folder / "predictions.parquet")
            label, predicted = class_codes(frame["label"], classes), class_codes(frame["predicted"], classes)
            if not np.array_equal(frame["row"], sides.test) or min(label.min(), predicted.min()) < 0:
                raise RarewatchError(f"{folder} was made from other data or another split. Run `rarewatch run`.")
            evaluation = evaluate(frame, classes, data.normal, distinct=distinct, unseen=unseen)
            alert = frame["alert"].to_numpy()
            by_kind: Figures = {str(kind): float(alert[rows].mean()) for kind, rows in unseen_rows.items()}
            runs.append(Run(read_json(folder / "run.json"), evaluation, predicted.astype(np.int16), by_kind))
        models.append(ModelResult(model, runs))
    predicted_by_model = {model.name: np.stack([run.predicted for run in model.runs]) for model in models}
    choice = _champion_record(workspace, params, dataset)
    promotion = read_decisions(workspace).get(dataset)
    # Where the best on validation rows was held back, another may have been promoted.
    champion = promotion.challenger.model if promotion else choice.get("model")
    return Comparison(
        dataset=dataset,
        split=split,
        data=data,
        sides=sides.summary,
        fingerprint=sides.fingerprint,
        budget=params.alerts.false_alarm_budget,
        classes=classes,
        models=sorted(models, key=lambda model: (-model.macro_f1, model.name != champion)),
        champion=next((model for model in models if model.name == champion), None),
        bootstrap=Bootstrap(label, predicted_by_model, test["copies"].to_numpy()),
        promotion=promotion,
        validation_macro_f1=choice.get("validation_macro_f1", {}) if split == "clean" else {},
    )


def _champion_record(workspace: Workspace, params: Params, dataset: str) -> dict[str, Any]:
    path = workspace.runs / dataset / RECORD
    return read_json(path) if "clean" in params.splits and path.is_file() else {}
