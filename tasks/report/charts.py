"""The geometry of the page's charts. templates/charts.html draws it as SVG."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor, log10
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..evaluate import Evaluation
from .comparison import Comparison
from .wording import setting_percent

# The plotting area, in SVG units. Whole numbers are fine enough, and keep the page small.
WIDTH, HEIGHT = 1000, 700
RADAR_RADIUS = 300
RADAR_MODELS = 4
RADAR_CLASSES = 12
MOST_MODELS_A_CHART = 6
MOST_CLASSES_DRAWN = 30


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: dict[float, str]  # ascending; the first and last are the axis's ends
    logarithmic: bool = False

    def place(self, values: ArrayLike) -> NDArray[np.floating]:
        """From 0 to 1 along the axis. A logarithmic one has no zero, so it draws smaller values at its start."""
        low, high = min(self.ticks), max(self.ticks)
        if self.logarithmic:
            return np.log(np.maximum(values, low) / low) / np.log(high / low)
        return np.subtract(values, low) / (high - low)


@dataclass(frozen=True)
class Series:
    name: str
    style: int
    points: str
    dot: str | None = None


@dataclass(frozen=True)
class LineChart:
    x: Axis
    y: Axis
    series: list[Series]
    x_rule: float | None = None


@dataclass(frozen=True)
class Radar:
    spokes: list[tuple[str, float, float]]  # a class and its direction
    series: list[Series]


def share_axis(title: str, low: float = 0) -> Axis:
    return Axis(title, {share: setting_percent(round(share, 4)) for share in np.linspace(low, 1, 6).tolist()})


def false_rate_axis(title: str, lowest: float = 1e-4) -> Axis:
    powers = range(floor(log10(lowest)), 1)
    return Axis(title, {10.0**power: setting_percent(10.0**power) for power in powers}, logarithmic=True)


def axis_from_zero(title: str, highest: float, *, whole: bool = False) -> Axis:
    magnitude = 10.0 ** floor(log10(highest / 5))
    step = next(size * magnitude for size in (1, 2, 5, 10) if size * magnitude >= highest / 5)
    step = max(step, 1) if whole else step
    return Axis(title, {tick * step: f"{tick * step:g}" for tick in range(ceil(highest / step) + 1)})


def _points(xs: Iterable[float], ys: Iterable[float]) -> str:
    return " ".join(point for point, _ in groupby(f"{x:z.0f},{y:z.0f}" for x, y in zip(xs, ys, strict=True)))


def line(x: Axis, xs: ArrayLike, y: Axis, ys: ArrayLike) -> str:
    return _points(WIDTH * x.place(xs), HEIGHT * (1 - y.place(ys)))


def detection_charts(comparison: Comparison) -> list[LineChart]:
    """Each model's curve, with a dot where its threshold landed. Many models get several charts with the same axes."""
    runs = {model.name: model.first.evaluation for model in comparison.models}
    most_missed = 1 - min(run.overall["alert_detection_rate"] or 0 for run in runs.values())
    x = false_rate_axis("False alarms: normal rows flagged", min(1e-4, comparison.budget))
    # Zoom in as far as keeps every dot well inside.
    y = share_axis("Attacks flagged", next((low for low in (0.99, 0.95, 0.9, 0.75) if 2 * most_missed <= 1 - low), 0))
    charts = []
    for styles in _styles(comparison):
        series = []
        for name, style in styles.items():
            reached = runs[name].overall
            if curve := runs[name].attack_curve:
                dot = line(x, [reached["alert_false_alarm_rate"] or 0], y, [reached["alert_detection_rate"] or 0])
                series.append(Series(name, style, line(x, curve.false_rate, y, curve.recall), dot))
        charts.append(LineChart(x, y, series, x_rule=comparison.budget))
    return charts


def _styles(comparison: Comparison) -> list[dict[str, int]]:
    """The models of each chart, best first. Where one holds them all, a model keeps its colour down the page."""
    names = [model.name for model in comparison.models]
    if len(names) <= MOST_MODELS_A_CHART:
        return [{name: sorted(names).index(name) for name in names}]
    groups = np.array_split(names, ceil(len(names) / MOST_MODELS_A_CHART))
    return [{str(name): style for style, name in enumerate(group)} for group in groups]


def roc_chart(evaluation: Evaluation) -> LineChart:
    return _class_chart(evaluation, false_rate_axis("Other rows flagged"), "false_rate", share_axis("Recall"), "recall")


def precision_recall_chart(evaluation: Evaluation) -> LineChart:
    return _class_chart(evaluation, share_axis("Recall"), "recall", share_axis("Precision"), "precision")


def _class_chart(evaluation: Evaluation, x: Axis, x_values: str, y: Axis, y_values: str) -> LineChart:
    series = [
        Series(name, style, line(x, getattr(curve, x_values), y, getattr(curve, y_values)))
        for style, name in enumerate(evaluation.per_class)
        if (curve := evaluation.class_curves.get(name))
    ]
    return LineChart(x, y, series)


def learning_charts(history: Sequence[dict[str, Any]]) -> dict[str, LineChart]:
    """One chart for each part of a model that trains by epochs."""
    charts = {}
    for part, grouped in groupby(history, key=lambda row: row["part"]):
        rows = list(grouped)
        losses = {
            name: np.array([(row["epoch"], row[key]) for row in rows if row[key] is not None])
            for name, key in (("training", "train_loss"), ("validation", "validation_loss"))
            if any(row[key] is not None for row in rows)
        }
        x = axis_from_zero("Epoch or round", max(rows[-1]["epoch"], 1), whole=True)
        y = axis_from_zero("Loss", max((values[:, 1].max() for values in losses.values()), default=0) or 1)
        series = []
        for style, (name, values) in enumerate(losses.items()):
            points = line(x, values[:, 0], y, values[:, 1])
            series.append(Series(name, style, points, dot=points.split()[-1]))
        charts[part] = LineChart(x, y, series)
    return charts


def radar(comparison: Comparison) -> Radar | None:
    """Recall for the best few models, on the classes that they find hardest. Too few classes make no shape."""
    best = comparison.models[:RADAR_MODELS]
    tested = [name for name, rows in comparison.support.items() if rows]
    if len(tested) < 3:
        return None
    hardest = sorted(tested, key=lambda name: sum(model.per_class[name]["recall"] or 0 for model in best))
    classes = [name for name in tested if name in hardest[:RADAR_CLASSES]]
    recalls = {model.name: [model.per_class[name]["recall"] or 0 for name in classes] for model in best}
    return radar_of(classes, recalls, [_styles(comparison)[0][model.name] for model in best])


def radar_of(classes: Sequence[str], recalls: dict[str, list[float]], styles: Iterable[int]) -> Radar:
    angles = np.linspace(0, 2 * np.pi, len(classes), endpoint=False)
    across, down = np.sin(angles), -np.cos(angles)
    series = []
    for (name, shares), style in zip(recalls.items(), styles, strict=True):
        reach = RADAR_RADIUS * np.array(shares)
        series.append(Series(name, style, _points(reach * across, reach * down)))
    return Radar(list(zip(classes, across.tolist(), down.tolist(), strict=True)), series)
