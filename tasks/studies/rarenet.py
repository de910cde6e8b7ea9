"""RareNet against the three tree baselines, over five seeds."""

from collections.abc import Iterator, Sequence

from ..evaluate import ENOUGH_ROWS
from .blocks import Block, Heading, Paragraph, Table, figure, not_run, overall, recipes, seeds, with_best
from .leaderboard import average
from .record import Outcome, Record
from .study import FIVE_SEEDS, Study, Trial

_MODELS = ("rarenet", "lightgbm", "lightgbm-balanced", "random-forest")
_OTHER_DATASETS = ("unsw-nb15", "ton-iot-network", "cic-ids2017", "nf-bot-iot", "kdd99")
_DESIGN = (
    "RareNet's design was chosen by cross-validation on these datasets' training sides, and by withholding kinds of "
    "attack from NSL-KDD's training file. These test sides had been scored by earlier designs before its class weights "
    "and its regularisation were settled. In the leaderboard, bot-iot, iot-23 and n-baiot played no part in its design."
)


def _trials(full: bool, datasets: Sequence[str]) -> list[Trial]:
    return [
        *(Trial(split, "nsl-kdd", split, _MODELS, FIVE_SEEDS) for split in ("paper", "official")),
        *(Trial(name, name, "clean", _MODELS, FIVE_SEEDS) for name in _OTHER_DATASETS),
    ]


def _row(label: str, outcome: Outcome, key: str) -> list[str]:
    cells = [overall(score, key) for score in outcome.models.values()]
    higher_is_better = key != "alert_false_alarm_rate"
    return [
        label,
        *(with_best(cells, [s.mean.get(key) for s in outcome.models.values()]) if higher_is_better else cells),
    ]


def _method(outcomes: dict[str, Outcome]) -> str:
    first = next(iter(outcomes.values()))
    rows = "; ".join(
        f"{name} {outcome.models['rarenet'].train_rows:,} and {sum(outcome.test_rows.values()):,}"
        for name, outcome in outcomes.items()
    )
    return f"{seeds(first)} Training and test rows: {rows}. {recipes(first.models)}"


def _document(record: Record) -> Iterator[Block]:
    yield Paragraph(
        "The seeds share one split, so the deviations leave out the luck of the split, which is larger where a class "
        "has a dozen test rows."
    )
    yield from not_run(record)
    rows = []
    if paper := record.trials.get("paper"):
        rows += [_row("`paper`: accuracy", paper, "accuracy"), _row("`paper`: macro-F1", paper, "macro_f1")]
    if official := record.trials.get("official"):
        unseen = f"`official`: alerts on the {official.unseen_rows:,} rows of unseen attacks"
        rows += [
            _row("`official`: macro-F1", official, "macro_f1"),
            _row(unseen, official, "unseen_alert_rate"),
            _row("`official`: alerts on normal rows, for a 1% budget", official, "alert_false_alarm_rate"),
        ]
    if splits := {f"`{each.split}`": each for each in record.trials.values() if each.dataset == "nsl-kdd"}:
        yield Heading("NSL-KDD")
        yield Table("The random and the official split", ["Figure", *_MODELS], rows, _method(splits))
    if official:
        yield Paragraph(
            "The official test file's normal traffic differs from the training file's, so a threshold set on "
            "validation rows overshoots its budget there."
        )
    if others := {name: outcome for name, outcome in record.trials.items() if name in _OTHER_DATASETS}:
        rows = [_row(name, outcome, "macro_f1_supported") for name, outcome in others.items()]
        for label, key in (("Average", "macro_f1_supported"), ("Average, with the smaller classes too", "macro_f1")):
            averages = [average(others.values(), model, key) for model in _MODELS]
            rows.append([label, *with_best(map(figure, averages), averages)])
        yield Heading("Other datasets")
        caption = f"Macro-F1 on the `clean` split, over the classes with {ENOUGH_ROWS} or more test rows"
        yield Table(caption, ["Dataset", *_MODELS], rows, _method(others))
    yield Paragraph(_DESIGN)


STUDY = Study("rarenet", "RareNet against the trees", _trials, _document)
