"""The CSV files behind `dvc plots`."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from .answer import marks
from .comparison import Comparison

_CURVES = {"detection": ["false_alarm_rate", "detection_rate"], "learning": ["epoch", "train_loss"]}


def write_plots(folder: Path, comparisons: list[Comparison]) -> None:
    # dvc.yaml names each of these, and DVC complains of one that is absent.
    for kind in ("recall", *_CURVES):
        (folder / kind).mkdir(parents=True)
    scores = [(f"{_name(each)} {model.name}", model.macro_f1) for each in comparisons for model in each.models]
    _write(folder / "macro_f1.csv", ["run", "macro_f1"], sorted(scores))
    for each in comparisons:
        recalls = [
            (f"{name}: {model.name}", recall)
            for model in each.models
            for name, figures in model.per_class.items()
            if (recall := figures["recall"]) is not None
        ]
        _write(folder / "recall" / f"{_name(each)}.csv", ["class", "recall"], sorted(recalls))
        for model in each.models:
            file = f"{_name(each)}.{model.name}.csv"
            if curve := model.first.evaluation.attack_curve:
                points = zip(curve.false_rate, curve.recall, strict=True)
                _write(folder / "detection" / file, _CURVES["detection"], points)
            if history := model.first.record["history"]:
                _write(folder / "learning" / file, _CURVES["learning"], _end_to_end(history))
    # Git keeps no empty folder, and `dvc plots diff` would miss it.
    for kind, header in _CURVES.items():
        if not any((folder / kind).iterdir()):
            _write(folder / kind / "none.csv", header, [])


def _end_to_end(history: list[dict[str, Any]]) -> Iterator[tuple[int, float]]:
    """The parts of a model one after another, since a plot file is one line."""
    done = 0
    for _, grouped in groupby(history, key=lambda row: row["part"]):
        rows = list(grouped)
        yield from ((done + row["epoch"], row["train_loss"]) for row in rows)
        done += rows[-1]["epoch"]


def _name(comparison: Comparison) -> str:
    return ".".join([comparison.dataset, *marks(comparison.data), comparison.split])


def _write(path: Path, header: list[str], rows: Iterable[Sequence[str | float]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *([_cell(value) for value in row] for row in rows)])


def _cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.6g}"
    # DVC copies cells unescaped into a script element, and a spreadsheet runs a cell that starts like a formula.
    text = " ".join(value.replace("<", "‹").replace(">", "›").split())
    return text if text[:1].isalnum() else f"'{text}"
