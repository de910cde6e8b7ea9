"""FCTCNN's tables and figures, per level as published and end to end as a user meets them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from ..params import SplitParams
from ..report.charts import Axis, LineChart, Series, axis_from_zero, false_rate_axis, line, share_axis
from ..report.wording import NOT_MEASURED, decimal, duration, listed
from ..schema import Strict, read_yaml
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
    recipe,
    seeds,
)
from .imbalance import BASELINE, VARIANTS, remedies_table
from .record import Binary, Level, Outcome, Record, Score, Timing
from .selection import Selection
from .study import Study, Trial

_CHAINS = ("fctcnn-paper", "fctcnn")
_ABLATION = (BASELINE, "flat-focal", "chain", "fctcnn")
_FIGURES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "mcc": "MCC", "kappa": "Kappa"}
_FIGURES |= {"specificity": "Specificity", "auc": "AUC"}
_F1 = list(_FIGURES).index("f1")
_WAYS = {"end to end": "end_to_end", "per level": "per_level"}
_TOLERANCE = 1.0  # points of a class's F1

Scores = dict[str, list[float | None]]


class Source(Strict):
    """One of the paper's datasets, as fctcnn.yaml explains."""

    title: str
    table: int
    edition: str
    files: list[str]
    cap: int | None
    comparators: list[str]
    seconds: float
    remark: str | None = None
    rows: dict[str, int | None]
    scores: Scores
    quoted: dict[str, Scores] = {}  # noqa: RUF012


SOURCES = {name: Source(**source) for name, source in read_yaml(Path(__file__).with_suffix(".yaml")).items()}


def _trials(full: bool, datasets: Sequence[str]) -> list[Trial]:
    return [
        Trial(
            name,
            name,
            "paper",
            list(dict.fromkeys([*_CHAINS, *_ABLATION, *source.comparators])),
            # The paper has no validation rows, and a cap would not thin them.
            sides=SplitParams(validation_share=0.01, max_rows_per_class=None if full else source.cap),
            selection=Selection(files=source.files, classes=list(source.rows)),
            baseline=BASELINE,
            confusion=_CHAINS,
            chains=_CHAINS,
        )
        for name, source in SOURCES.items()
    ]


def _document(record: Record) -> Iterator[Block]:
    yield Paragraph(
        "The paper's per-class figures read as those of one level, on the rows that truly belong there. A user's "
        "rows must first pass every earlier level, and meet the mistakes of all of them. So each class is given both "
        "ways, end to end first."
    )
    yield _overview(record)
    if record.size == "standard" and any(incomparable(record, o, SOURCES[n].rows) for n, o in record.trials.items()):
        yield Paragraph(
            "Where the rows are not the paper's, a low figure for `fctcnn-paper` is no evidence against the paper. Its "
            "recipe counts epochs, so the first level makes about 27,000 updates on its UNSW-NB15 file, and 500 on "
            "10,000 rows. A cap also turns the normal rows into a minority. Both can leave that level calling nearly "
            "every row an attack. `fctcnn` is the same chain with our encoding and schedule, which suit few rows."
        )
    for name, source in SOURCES.items():
        yield Heading(source.title)
        if outcome := record.trials.get(name):
            yield _verdict(record, outcome, source)
            for model in _CHAINS:
                yield from _chain(outcome, model, record.timings[name][model], source)
            yield remedies_table("What the chain and the focal loss add to one flat node", outcome, _ABLATION)
            if source.comparators:
                yield _comparators(outcome, source)
        else:
            yield from not_run(record, [name])
            yield Paragraph(f"The paper used {source.edition}.")
            yield _published_table(f"Table {source.table}, as published", {"published": source.scores})
        if source.quoted:
            quoted = {f"{model}, quoted": scores for model, scores in source.quoted.items()}
            yield _published_table(f"What Table {source.table} quotes from others", quoted)
        if source.remark:
            yield Paragraph(source.remark)


def _mean_f1(score: Score, way: str) -> str:
    return figure(mean(found.figures["f1"] or 0 for level in score.chain or [] if (found := getattr(level, way))))


def _overview(record: Record) -> Table:
    rows = []
    for name, outcome in record.trials.items():
        source = SOURCES[name]
        ours = [_mean_f1(outcome.models[model], way) for model in _CHAINS for way in _WAYS.values()]
        published = as_published([mean(row[_F1] or 0 for row in source.scores.values())])
        comparable = "no" if incomparable(record, outcome, source.rows) else "yes"
        rows.append([source.title, f"{outcome.models[_CHAINS[0]].train_rows:,}", *ours, *published, comparable])
    first = next(iter(record.trials.values()))
    columns = [f"{model}, {way}" for model in _CHAINS for way in _WAYS]
    recipes = "; ".join(f"{recipe(first.models[model])} for {model}" for model in _CHAINS)
    return Table(
        "Mean F1 of the classes",
        ["Dataset", "Training rows", *columns, "Published", "Comparable"],
        rows,
        f"{seeds(first)} The `paper` split; each dataset's tables give its rows. Recipe: {recipes}. "
        "The published column is our mean of the paper's per-class F1, which is per level.",
    )


def _verdict(record: Record, outcome: Outcome, source: Source) -> Paragraph:
    if why_not := incomparable(record, outcome, source.rows):
        return Paragraph(f"Not comparable with the paper: {why_not}. It used {source.edition}.", caution=True)
    apart = [
        level.name
        for level in outcome.models[_CHAINS[0]].chain or []
        if level.per_level
        and abs(100 * (level.per_level.figures["f1"] or 0) - (source.scores[level.name][_F1] or 0)) > _TOLERANCE
    ]
    if not apart:
        return Paragraph("These are the paper's rows, and each class's F1 per level is within a point of the paper's.")
    return Paragraph(
        f"These are the paper's rows, but F1 per level does not reproduce to within a point for {listed(apart, 10)}. "
        "The likely causes: we leave out addresses, ports and times, which give the class away and which the paper's "
        "feature counts include; it gives neither its scaling nor its focal loss's α and γ; and its test rows are "
        "not ours."
    )


def _auc(area: float | None) -> str:
    return ">0.9999" if area and 0.99995 <= area < 1 else decimal(area)


def _cells(found: Binary | None) -> list[str]:
    figures = found.figures if found else {}
    return [(_auc if key == "auc" else figure)(figures.get(key)) for key in _FIGURES]


def _published_cells(row: Sequence[float | None]) -> list[str]:
    return [*as_published(row[:-1]), Published(_auc(row[-1]))]


def _chain(outcome: Outcome, model: str, timing: Timing, source: Source) -> Iterator[Block]:
    score, rows = outcome.models[model], []
    chain = score.chain or []
    for level in chain:
        name = f"{level.name} ({outcome.test_rows[level.name]:,})"
        rows += [[name, "end to end", *_cells(level.end_to_end)], ["", "per level", *_cells(level.per_level)]]
        if model == _CHAINS[0] and level.name in source.scores:
            rows.append(["", Published("published"), *_published_cells(source.scores[level.name])])
    caption = f"Table {source.table}: {model}, from root to leaf"
    columns = ["Class (test rows)", "", *_FIGURES.values()]
    yield Table(caption, columns, rows, method(outcome, [model]), labels=2, page_only=model != _CHAINS[0])
    yield Gallery(
        {f"ROC curves of {model}, {words}": _roc(chain, way) for words, way in _WAYS.items()},
        "Each class against all other rows, and against the rows of later classes alone.",
    )
    by_level = {
        f"Level {number}": Matrix([level.name, "later"], level.per_level.counts)
        for number, level in enumerate(chain[:-1], 1)
        if level.per_level
    }
    yield Gallery(
        {f"{model}, end to end": Matrix(list(outcome.test_rows), score.confusion or []), **by_level},
        "Confusion matrices: true classes down, predicted across.",
    )
    if seconds := timing.part_seconds:
        x = Axis("Level", {float(number): str(number) for number in range(1, max(len(seconds), 2) + 1)})
        y = axis_from_zero("Seconds", max(seconds) or 1)
        points = line(x, range(1, len(seconds) + 1), y, seconds)
        each = listed([f"{level.name} {duration(time)}" for level, time in zip(chain, seconds, strict=False)], 30)
        yield Gallery(
            {f"Time to train each level of {model}": LineChart(x, y, [Series(model, 0, points, points.split()[-1])])},
            f"{each}, on {'one CPU core' if timing.device == 'cpu' else timing.device}. Scoring the test rows takes "
            f"{duration(timing.score_seconds)}; the paper's Table 8 has {source.seconds} s on a GPU, but on its own "
            "rows and without saying what it timed, so the two do not compare.",
        )


def _roc(chain: list[Level], way: str) -> LineChart:
    x, y = false_rate_axis("Other rows flagged"), share_axis("Recall")
    series = [
        Series(level.name, style, line(x, found.false_rate, y, found.recall))
        for style, level in enumerate(chain)
        if (found := getattr(level, way)) and found.recall
    ]
    return LineChart(x, y, series)


def _comparators(outcome: Outcome, source: Source) -> Table:
    scores = {model: outcome.models[model] for model in (*_CHAINS, *source.comparators)}
    rows = [
        [
            name,
            *(figure(score.f1.get(name)) for score in scores.values()),
            *as_published(quoted[name][_F1] for quoted in source.quoted.values()),
        ]
        for name in source.rows
        if name in outcome.test_rows
    ]
    macro = [overall(score, "macro_f1") for score in scores.values()]
    note = f"The paper only names its comparators, so we ran our own reading of {listed(source.comparators)}."
    note += " The quoted figures are on other rows, and do not compare." * bool(source.quoted)
    return Table(
        "F1 against the paper's comparators, end to end",
        ["Class", *scores, *(f"{model}, quoted" for model in source.quoted)],
        [*rows, ["Mean", *macro, *[NOT_MEASURED] * len(source.quoted)]],
        f"{method(outcome, scores)} {note}",
    )


def _published_table(caption: str, models: dict[str, Scores]) -> Table:
    rows = [
        ["" if at else name, Published(model), *_published_cells(scores[name])]
        for name in next(iter(models.values()))
        for at, (model, scores) in enumerate(models.items())
    ]
    note = "From the paper, on its own rows. None of these was measured here."
    return Table(caption, ["Class", "", *_FIGURES.values()], rows, note, labels=2, page_only=True)


STUDY = Study("fctcnn", "FCTCNN beside its paper", _trials, _document, VARIANTS)
