"""From a trial's saved predictions to its part of the record."""

from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...models.fctcnn import FCTCNN
from ..dataset import Dataset
from ..detector import load
from ..evaluate import Confusion
from ..evaluate.curves import sweep
from ..params import Params
from ..report.comparison import Comparison, load_comparison
from ..report.results import ModelResult
from ..validate import load_validation
from ..workspace import Workspace
from .record import Binary, Figures, Level, Outcome, Score, Timing
from .study import Trial

_DIGITS = 6
_ROC_STEPS = 20
_OVERALL = (
    "accuracy",
    "weighted_precision",
    "weighted_recall",
    "weighted_f1",
    "macro_f1",
    "macro_f1_supported",
    "false_alarm_rate",
    "alert_false_alarm_rate",
    "unseen_alert_rate",
)


def measure(side: Workspace, trial: Trial, params: Params) -> tuple[Outcome, dict[str, Timing]]:
    comparison = load_comparison(side, params, trial.dataset, load_validation(side, trial.dataset), trial.split)
    models = sorted(comparison.models, key=lambda model: trial.models.index(model.name))
    outcome = Outcome(
        dataset=trial.dataset,
        split=trial.split,
        seeds=list(trial.seeds),
        data_hash=comparison.data.fingerprint[:16],
        split_hash=comparison.fingerprint[:16],
        subset=comparison.data.subset,
        class_rows=comparison.data.class_counts,
        test_rows=comparison.support,
        unseen_rows=comparison.unseen_rows,
        rare=comparison.rare,
        cap=trial.sides.max_rows_per_class if comparison.sides["counts"]["thinned"] else None,
        models={model.name: _score(side, trial, params, comparison, model) for model in models},
    )
    return outcome, {model.name: _timing(model) for model in models if model.name in trial.chains}


def _score(side: Workspace, trial: Trial, params: Params, comparison: Comparison, model: ModelResult) -> Score:
    def overall(figures: Figures) -> Figures:
        return _rounded({key: figures[key] for key in _OVERALL if key in figures})

    def by_class(classes: dict[str, Figures], key: str) -> Figures:
        return _rounded({name: figures[key] for name, figures in classes.items()})

    lead = comparison.bootstrap.lead(model.name, trial.baseline) if trial.baseline else None
    return Score(
        description=model.first.record["description"],
        entry=params.model[model.name],
        train_rows=model.first.record["train_rows"],
        mean=overall(model.mean) | _rounded({"rare_recall": model.mean_recall(comparison.rare)}),
        std=overall(model.spread),
        recall=by_class(model.per_class, "recall"),
        recall_std=by_class(model.per_class_spread, "recall"),
        f1=by_class(model.per_class, "f1"),
        lead=(round(lead.low, _DIGITS), round(lead.high, _DIGITS)) if lead else None,
        confusion=model.first.evaluation.confusion.counts.tolist() if model.name in trial.confusion else None,
        chain=_chain(side, trial, model.name) if model.name in trial.chains else None,
    )


def _timing(model: ModelResult) -> Timing:
    return Timing(
        device=model.first.record["device"],
        fit_seconds=round(model.seconds["fit_seconds"] or 0, 2),
        score_seconds=round(model.seconds["score_seconds"] or 0, 3),
        part_seconds=[round(seconds, 2) for seconds in model.first.record["part_seconds"]],
    )


def _chain(side: Workspace, trial: Trial, model: str) -> list[Level]:
    folder, dataset = side.run(trial.dataset, trial.split, model, trial.seeds[0]), Dataset(side, trial.dataset)
    predictions, chain = pd.read_parquet(folder / "predictions.parquet"), cast(FCTCNN, load(folder).estimator)
    own = chain.level_proba(dataset.read(dataset.features, predictions["row"]))
    return levels(chain.chain_.tolist(), own, predictions)


def levels(chain: list[str], own: np.ndarray, predictions: pd.DataFrame) -> list[Level]:
    """Each class both ways. `own` is each level's probability of its class, for every row of `predictions`."""
    depth = pd.Index(chain).get_indexer(pd.Index(predictions["label"]))
    found = []
    for position, name in enumerate(chain):
        level = min(position, len(chain) - 2)
        belongs, is_own = depth >= level, depth == position
        score = own[belongs, level]
        claimed = score >= 0.5
        if position > level:
            score, claimed = -score, ~claimed
        predicted = (predictions["predicted"] == name).to_numpy()
        end_to_end = _binary(is_own, predicted, predictions[f"p_{name}"].to_numpy())
        found.append(Level(name=name, end_to_end=end_to_end, per_level=_binary(is_own[belongs], claimed, score)))
    return found


def _binary(actual: NDArray[np.bool_], claimed: NDArray[np.bool_], score: np.ndarray) -> Binary | None:
    if not actual.any():
        return None
    confusion, curve = Confusion.of((~actual).astype(int), (~claimed).astype(int), 2), sweep(actual, score)
    figures: Figures = {key: float(getattr(confusion, key)[0]) for key in ("precision", "recall", "f1")}
    against_others = {"mcc": confusion.mcc, "kappa": confusion.kappa, "specificity": float(confusion.specificity[0])}
    # With no other rows there is no curve, and these mean nothing.
    figures |= against_others | {"auc": curve.auc} if curve else dict.fromkeys([*against_others, "auc"])
    drawn = curve.thinned(_ROC_STEPS) if curve else None
    return Binary(
        figures=_rounded(figures),
        counts=confusion.counts.tolist(),
        false_rate=drawn.false_rate.round(5).tolist() if drawn else [],
        recall=drawn.recall.round(3).tolist() if drawn else [],
    )


def _rounded(figures: Figures) -> Figures:
    return {key: None if value is None else round(value, _DIGITS) for key, value in figures.items()}
