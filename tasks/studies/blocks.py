"""The parts of a study's document, which page.py writes as HTML and publish.py as Markdown. `Backticks` mark code."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..report.charts import LineChart, Radar
from ..report.wording import NOT_MEASURED, listed, points
from .record import Outcome, Record, Score

NOT_RUN = "Not run: "


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    caution: bool = False


class Best(str):
    """A cell that stands out."""


class Published(str):
    """A cell whose figure is not ours."""


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    method: str  # its seeds, rows and recipe
    labels: int = 1  # how many columns hold words
    page_only: bool = False


@dataclass(frozen=True)
class Matrix:
    classes: Sequence[str]
    counts: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Gallery:
    """Figures by title. Only the page has them."""

    figures: dict[str, LineChart | Radar | Matrix]
    note: str


Block = Heading | Paragraph | Table | Gallery


def figure(share: float | None, spread: float | None = None) -> str:
    if share is None:
        return NOT_MEASURED
    text = ">99.99" if 0.99995 <= share < 1 else points(share)
    return text if spread is None else f"{text} ± {points(spread)}"


def overall(score: Score, key: str) -> str:
    return figure(score.mean.get(key), score.std.get(key))


def recall(score: Score, name: str) -> str:
    return figure(score.recall.get(name), score.recall_std.get(name))


def as_published(percentages: Iterable[float | None]) -> list[str]:
    return [Published(NOT_MEASURED if value is None else f"{value:.2f}") for value in percentages]


def with_best(cells: Iterable[str], values: Sequence[float | None]) -> list[str]:
    """Marks the cells whose value, as shown, is the highest."""
    best = figure(max((value for value in values if value is not None), default=0))
    return [Best(cell) if figure(value) == best else cell for cell, value in zip(cells, values, strict=True)]


def gain(score: Score, baseline: Score) -> str:
    """In macro-F1, with its interval."""
    if score is baseline or not score.lead:
        return ""
    low, high = (points(end, "+") for end in score.lead)
    return f"{points((score.mean['macro_f1'] or 0) - (baseline.mean['macro_f1'] or 0), '+')} ({low} to {high})"


def method(outcome: Outcome, models: Iterable[str] = ()) -> str:
    scores = {name: outcome.models[name] for name in models or outcome.models}
    trained = " or ".join(f"{rows:,}" for rows in sorted({score.train_rows for score in scores.values()}))
    capped = f" (capped at {outcome.cap:,} for each class that is not rare)" if outcome.cap else ""
    rows = f"{trained} training rows{capped} and {sum(outcome.test_rows.values()):,} test rows"
    return f"{seeds(outcome)} {outcome.dataset}, `{outcome.split}` split: {rows}. {recipes(scores)}"


def seeds(outcome: Outcome) -> str:
    if len(outcome.seeds) == 1:
        return f"Seed {outcome.seeds[0]}."
    return f"Mean ± standard deviation over seeds {listed([str(seed) for seed in outcome.seeds])}."


def recipes(scores: dict[str, Score]) -> str:
    groups: dict[str, list[str]] = {}
    for name, score in scores.items():
        groups.setdefault(recipe(score), []).append(name)
    if len(groups) == 1:
        return f"Recipe: {next(iter(groups))}."
    return f"Recipe: {'; '.join(f'{words} for {listed(names, limit=12)}' for words, names in groups.items())}."


def recipe(score: Score) -> str:
    params = score.entry.params
    words = "the paper's" if params.get("recipe") == "paper" else "our defaults"
    if score.entry.estimator in ("HiSeqTCN", "FCTCNN", "FlatNode") and params.get("recipe") != "paper":
        words = "`fast`"
    return f"{words}, cut to {params['epochs']} epochs" if params.get("epochs") else words


def not_run(record: Record, trials: Iterable[str] = ()) -> Iterator[Paragraph]:
    for reason in dict.fromkeys(record.not_run[name] for name in trials or record.not_run if name in record.not_run):
        yield Paragraph(NOT_RUN + reason, caution=True)


def incomparable(record: Record, outcome: Outcome, paper_rows: dict[str, int | None]) -> str | None:
    """Why these figures cannot be held against the paper's, if so. None stands for a count that it does not give."""
    ours, reasons = outcome.class_rows, []
    if absent := [name for name in paper_rows if name not in ours]:
        reasons.append(f"no row is of {listed(absent)}")
    if differing := [name for name, rows in ours.items() if paper_rows.get(name, 0) not in (None, rows)]:
        counts = [f"{name} has {ours[name]:,}, not {paper_rows.get(name, 0):,}" for name in differing[:2]]
        reasons.append(f"the rows are not the paper's ({'; '.join(counts)}{'; …' * (len(differing) > 2)})")
    if outcome.cap:
        reasons.append("the training rows are capped")
    if record.size == "quick":
        reasons.append("this is the quick variant")
    return "; ".join(reasons) or None
