"""The report stage: everything under reports/."""

from typing import Any

from ..files import replacing, write_json, write_text
from ..params import Params
from ..validate import load_validation
from ..versions.snapshot import CHANGES
from ..workspace import Workspace
from . import FORMAT, SUMMARY, ResultTable
from .answer import answer, headline, marks
from .changes import find_changes
from .comparison import Comparison, load_comparison
from .page import render_page
from .plots import write_plots
from .results import ModelResult
from .wording import duration, percent, points, shortened


def write_reports(workspace: Workspace, params: Params) -> None:
    datasets = {name: load_validation(workspace, name) for name in params.datasets}
    comparisons = [
        load_comparison(workspace, params, name, data, split)
        for name, data in datasets.items()
        for split in params.splits
    ]
    changes = find_changes(workspace, comparisons)
    page = render_page(comparisons, params, changes)
    metrics, timings = {}, {}
    for each in comparisons:
        # In the order of params.yaml, so that a change of rank is no diff.
        models = sorted(each.models, key=lambda model: params.models.index(model.name))
        metrics.setdefault(each.dataset, {})[each.split] = {model.name: _metrics(each, model) for model in models}
        timings.setdefault(each.dataset, {})[each.split] = {model.name: _timings(model) for model in models}
    with replacing(workspace.reports / "plots") as folder:
        write_plots(folder, comparisons)
    write_json(workspace.reports / "metrics.json", metrics)
    write_json(workspace.reports / "timings.json", timings)
    write_json(workspace.reports / SUMMARY, {"format": FORMAT, "results": [_table(each) for each in comparisons]})
    write_json(workspace.reports / CHANGES, changes.model_dump())
    write_text(workspace.reports / "index.html", page)


def _metrics(comparison: Comparison, model: ModelResult) -> dict[str, Any]:
    return {
        **model.mean,
        "rare_recall": model.mean_recall(comparison.rare),
        "per_class": model.per_class,
        **({"std": model.spread} if model.spread else {}),
        **dict.fromkeys(marks(comparison.data), True),
    }


def _timings(model: ModelResult) -> dict[str, Any]:
    return {**model.seconds, "device": model.first.record["device"], "threads": model.first.record["threads"]}


def _table(comparison: Comparison) -> ResultTable:
    rarest = comparison.rarest_tested[:2]
    return {
        "dataset": comparison.dataset,
        "split": comparison.split,
        "title": comparison.data.title,
        "marks": marks(comparison.data),
        "headline": headline(comparison),
        "answer": list(answer(comparison)),
        "columns": [
            "Model",
            "Macro-F1",
            "Accuracy",
            *(f"{shortened(name, 16)} recall" for name in rarest),
            "False alarms",
            "Fit",
        ],
        "rows": [
            [
                model.name,
                percent(model.macro_f1, 2) + (f" ± {points(model.spread['macro_f1'] or 0)}" if model.spread else ""),
                percent(model.mean["accuracy"], 2),
                *(percent(model.per_class[name]["recall"]) for name in rarest),
                percent(model.mean["false_alarm_rate"], 2),
                duration(model.seconds["fit_seconds"]),
            ]
            for model in comparison.models
        ],
    }
