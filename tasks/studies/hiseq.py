"""HiSeq-TCN's tables and figures."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..params import ModelEntry, SplitParams
from ..report.charts import Axis, LineChart, Series, line, radar_of, share_axis
from ..report.wording import listed, points
from ..schema import read_yaml
from .blocks import (
    Block,
    Gallery,
    Heading,
    Matrix,
    Paragraph,
    Published,
    Table,
    as_published,
    figure,
    incomparable,
    method,
    not_run,
    overall,
    recall,
)
from .record import Outcome, Record, Score
from .study import FIVE_SEEDS, PAPERS_SEED, Study, Trial, variant

PUBLISHED = read_yaml(Path(__file__).with_suffix(".yaml"))
HISEQ = "hiseq-tcn-paper"
TOLERANCE = 0.0015  # of accuracy, within which a figure counts as reproduced

_BASELINES = ("svm", "dnn", "lstm")
_MODELS = (*_BASELINES, HISEQ)
_WEIGHTED = ("R2L", "U2R")
_TABLE_4 = {
    "Accuracy": "accuracy",
    "Precision": "weighted_precision",
    "Recall": "weighted_recall",
    "F1": "weighted_f1",
}


def _name(recipe: str, setting: str) -> str:
    """The model of a row of Table 5 or 6. The default layout and weights are the default entries."""
    base = HISEQ if recipe == "paper" else "hiseq-tcn"
    return base if setting in ("16-32-16", "1:1") else f"{base}-{setting.replace(':', '-to-').replace('.', '_')}"


def _variants() -> Iterator[tuple[str, ModelEntry]]:
    layouts = {row: {"channels": [int(width) for width in row.split("-")]} for row in PUBLISHED["table_5"]}
    weights = {
        row: {"class_weights": dict(zip(_WEIGHTED, map(float, row.split(":")), strict=True))}
        for row in PUBLISHED["table_6"]
    }
    for recipe in ("paper", "fast"):
        for row, params in (layouts | weights).items():
            if (name := _name(recipe, row)) not in (HISEQ, "hiseq-tcn"):
                yield name, variant("HiSeqTCN", validation_cut=recipe == "fast", recipe=recipe, **params)


def _trials(full: bool, datasets: Sequence[str]) -> list[Trial]:
    seeds = FIVE_SEEDS if full else (PAPERS_SEED,)
    # With the paper's recipe, these two tables would take twice as long as all else.
    recipe = "paper" if full else "fast"
    edge = SplitParams(max_rows_per_class=None if full else 20_000)
    best_weights = Trial("best-weights", "nsl-kdd", "paper", [HISEQ, _name("paper", "2:4")])
    return [
        Trial("comparison", "nsl-kdd", "paper", _MODELS, FIVE_SEEDS, confusion=_MODELS),
        Trial("layouts", "nsl-kdd", "paper", [_name(recipe, row) for row in PUBLISHED["table_5"]]),
        Trial("weights", "nsl-kdd", "paper", [_name(recipe, row) for row in PUBLISHED["table_6"]]),
        *([] if full else [best_weights]),
        Trial("official", "nsl-kdd", "official", _MODELS, seeds),
        Trial("edge-iiotset", "edge-iiotset", "paper", _MODELS, seeds, edge),
    ]


def _document(record: Record) -> Iterator[Block]:
    yield from not_run(record, ["comparison"])
    if comparison := record.trials.get("comparison"):
        why_not = incomparable(record, comparison, PUBLISHED["rows"])
        yield from [Paragraph(f"Not comparable with the paper: {why_not}.", True)] if why_not else _verdicts(comparison)
        yield from _comparison(comparison)
        yield Heading("Channel layouts")
        yield from _layouts(record.trials["layouts"])
        yield Heading("Class weights")
        for name in ("best-weights", "weights"):
            if name in record.trials:
                yield from _weights(record.trials[name], comparable=not why_not)
        yield _weights_figure(record.trials["weights"])
    for name, title, appendix in (("official", "The official split", "A"), ("edge-iiotset", "Edge-IIoTset", "B")):
        yield Heading(title)
        yield from not_run(record, [name])
        if outcome := record.trials.get(name):
            columns = {"Accuracy": "accuracy", "Weighted F1": "weighted_f1", "Macro-F1": "macro_f1"}
            columns |= {"Rare recall": "rare_recall", "False alarms": "false_alarm_rate"}
            rows = [[model, *(overall(s, key) for key in columns.values())] for model, s in outcome.models.items()]
            note = f"The paper's own figures are in its Appendix {appendix}, which our copy lacks."
            yield Table("HiSeq-TCN and the baselines", ["Model", *columns], rows, f"{method(outcome)} {note}")


def _accuracy(score: Score) -> float:
    return score.mean["accuracy"] or 0


def _verdicts(outcome: Outcome) -> Iterator[Paragraph]:
    ours, theirs = outcome.models[HISEQ], PUBLISHED["table_3"][HISEQ]
    gaps = {name: _accuracy(score) - PUBLISHED["table_3"][name][0] / 100 for name, score in outcome.models.items()}
    verdict = "reproduces" if abs(gaps[HISEQ]) <= TOLERANCE else "does not reproduce"
    yield Paragraph(
        f"HiSeq-TCN's accuracy {verdict} to within {points(TOLERANCE)} points: {overall(ours, 'accuracy')}% here, and "
        f"{theirs[0]}% as published."
    )
    off = [
        f"{name} ({figure(share)} against {published:.2f}, on {outcome.test_rows[name]:,} rows)"
        for name, published in zip(PUBLISHED["rows"], theirs[1:], strict=True)
        if abs(100 * (share := ours.recall[name] or 0) - published) > 1
    ]
    if off:
        yield Paragraph(
            f"Its recall is more than a point from the published one for {listed(off)}. The likely cause is that the "
            "paper's random test rows are not ours, which matters most for a small class; nor does it give its "
            "dropout, kernel size or encoding of text."
        )
    if below := [f"{name} ({points(gaps[name], '+')})" for name in _BASELINES if gaps[name] < -TOLERANCE]:
        yield Paragraph(
            f"We fall short of the published accuracy for {listed(below)}. The likely cause is a smaller model or a "
            "shorter training: the paper gives no settings for its baselines."
        )
    if apart := [f"{name} ({points(gaps[name], '+')})" for name in _BASELINES if gaps[name] > TOLERANCE]:
        ahead = [name for name in _BASELINES if _accuracy(outcome.models[name]) > _accuracy(ours)]
        ranking = f" So the paper's ranking does not hold: HiSeq-TCN is behind {listed(ahead)}." if ahead else ""
        yield Paragraph(
            f"The baselines do not reproduce: we score higher with {listed(apart)}.{ranking} The paper gives no "
            "settings for its baselines. The likely cause is that ours read each number by its rank, where min-max "
            "scaling squeezes heavy-tailed byte counts to nearly zero."
        )


def _comparison(outcome: Outcome) -> Iterator[Block]:
    def beside(table: str, ours: dict[str, list[str]]) -> list[list[str]]:
        pairs = (
            ([model, "here", *cells], ["", Published("published"), *as_published(PUBLISHED[table][model])])
            for model, cells in ours.items()
        )
        return [row for pair in pairs for row in pair]

    classes, models = list(PUBLISHED["rows"]), outcome.models
    recalls = {model: [overall(s, "accuracy"), *(recall(s, name) for name in classes)] for model, s in models.items()}
    weighted = {model: [overall(score, key) for key in _TABLE_4.values()] for model, score in models.items()}
    yield Heading("Against the baselines")
    yield Table(
        "Table 3: accuracy, and the recall of each class",
        ["Model", "", "Accuracy", *classes],
        beside("table_3", recalls),
        f"{method(outcome)} The paper's columns for DoS and Probe are swapped back.",
        labels=2,
    )
    caption = "Table 4: averages weighted by class size"
    yield Table(caption, ["Model", "", *_TABLE_4], beside("table_4", weighted), method(outcome), labels=2)
    here = {model: [score.recall.get(name) or 0 for name in classes] for model, score in models.items()}
    published = {model: [value / 100 for value in row[1:]] for model, row in PUBLISHED["table_3"].items()}
    radars = {"Figure 3: recall of each class, here": here, "The same, as published": published}
    yield Gallery({title: radar_of(classes, of, range(len(of))) for title, of in radars.items()}, "From Table 3.")
    yield Gallery(
        {f"Figure 4: {model}": Matrix(list(outcome.test_rows), s.confusion or []) for model, s in models.items()},
        f"Confusion matrices of seed {outcome.seeds[0]}: true classes down, predicted across.",
    )


def _other_recipe(outcome: Outcome) -> str:
    if HISEQ in outcome.models:
        return ""
    return " Not comparable with the published figures, whose recipe takes far longer: `--full` runs it."


def _rows_of(outcome: Outcome, table: str) -> dict[str, Score]:
    recipe = "paper" if HISEQ in outcome.models else "fast"
    return {row: outcome.models[name] for row in PUBLISHED[table] if (name := _name(recipe, row)) in outcome.models}


def _layouts(outcome: Outcome) -> Iterator[Block]:
    scores = _rows_of(outcome, "table_5")
    rows = [
        [layout, overall(score, "accuracy"), *as_published([PUBLISHED["table_5"][layout]]), overall(score, "macro_f1")]
        for layout, score in scores.items()
    ]
    columns = ["Channels", "Accuracy", "Published", "Macro-F1"]
    yield Table("Table 5", columns, rows, method(outcome) + _other_recipe(outcome))
    accuracies = [_accuracy(score) for score in scores.values()]
    yield Paragraph(
        f"The four layouts span {points(max(accuracies) - min(accuracies))} points of accuracy here, and 0.05 in the "
        "paper. With one seed each, neither is enough to rank them."
    )


def _weights(outcome: Outcome, comparable: bool) -> Iterator[Block]:
    scores, rows = _rows_of(outcome, "table_6"), []
    for weights, score in scores.items():
        published = as_published(PUBLISHED["table_6"][weights])
        pairs = zip((recall(score, name) for name in _WEIGHTED), published, strict=True)
        others = (overall(score, key) for key in ("accuracy", "macro_f1", "false_alarm_rate"))
        rows.append([weights, *(cell for pair in pairs for cell in pair), *others])
    columns = ["R2L:U2R", "R2L recall", "Published", "U2R recall", "Published", "Accuracy", "Macro-F1", "False alarms"]
    caption = "Table 6" if len(scores) == len(PUBLISHED["table_6"]) else "Part of Table 6, with the paper's recipe"
    yield Table(caption, columns, rows, method(outcome) + _other_recipe(outcome))
    changes = [(scores["2:4"].recall.get(name) or 0) - (scores["1:1"].recall.get(name) or 0) for name in _WEIGHTED]
    text = f"From 1:1 to 2:4, the recall of R2L moves by {points(changes[0], '+')} points and that of U2R by "
    text += f"{points(changes[1], '+')}."
    if comparable and HISEQ in outcome.models:
        text += (
            " The paper has +3.60 and +6.00, so the direction "
            f"{'holds' if min(changes) > 0 else 'does not reproduce'}. The likely cause of a difference in size is "
            f"chance: each row is one seed, and one of U2R's {outcome.test_rows['U2R']} test rows is two points."
        )
    yield Paragraph(text)


def _weights_figure(outcome: Outcome) -> Gallery:
    published, scores = PUBLISHED["table_6"], _rows_of(outcome, "table_6")
    here = {name: [score.recall.get(name) or 0 for score in scores.values()] for name in _WEIGHTED}
    theirs = {name: [row[at] / 100 for row in published.values()] for at, name in enumerate(_WEIGHTED)}
    lowest = min(min(shares) for shares in (*here.values(), *theirs.values()))
    x = Axis("Weights of R2L and U2R", {float(at): weights for at, weights in enumerate(scores)})
    y = share_axis("Recall", next(low for low in (0.75, 0.5, 0) if low <= lowest))
    series = [
        # Styles from 8 up are the same colours, dashed.
        Series(f"{name}, {source}", dashes + colour, line(x, list(x.ticks), y, shares[name]))
        for colour, name in enumerate(_WEIGHTED)
        for source, shares, dashes in (("here", here, 0), ("published", theirs, 8))
    ]
    title = "Figure 5: recall of the rare classes, by their weights"
    return Gallery({title: LineChart(x, y, series)}, "From Table 6." + _other_recipe(outcome))


STUDY = Study("hiseq", "HiSeq-TCN reproduced", _trials, _document, dict(_variants()))
