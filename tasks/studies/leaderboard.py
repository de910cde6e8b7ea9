"""The default models on every dataset."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import mean

from ..params import DEFAULT_SELECTION
from .blocks import Block, Heading, Paragraph, Table, figure, method, not_run, overall, recipes, seeds, with_best
from .record import Outcome, Record
from .study import FIVE_SEEDS, PAPERS_SEED, Study, Trial

_MODELS: list[str] = DEFAULT_SELECTION["models"]
_COMPARATORS = ("bilstm", "rnn", "autoencoder", "light-ensemble")
_DATASETS = ("nsl-kdd", "unsw-nb15", "cic-ids2017", "ton-iot-network", "bot-iot", "n-baiot")
_DATASETS += ("kdd99", "nf-bot-iot", "iot-23")
HEADLINES = {"macro_f1": "Macro-F1", "rare_recall": "Rare recall", "false_alarm_rate": "False alarms"}


def _trials(full: bool, datasets: Sequence[str]) -> list[Trial]:
    chosen = FIVE_SEEDS if full else (PAPERS_SEED,)
    return [
        *(Trial(f"{name}/clean", name, "clean", _MODELS, chosen) for name in dict.fromkeys([*_DATASETS, *datasets])),
        Trial("nsl-kdd/official", "nsl-kdd", "official", _MODELS, chosen),
        Trial("comparators", "nsl-kdd", "clean", _COMPARATORS, chosen),
    ]


def boards(record: Record) -> list[Outcome]:
    return [outcome for name, outcome in record.trials.items() if name != "comparators"]


def average(outcomes: Iterable[Outcome], model: str, key: str) -> float | None:
    """Over the splits that can measure it."""
    values = [value for outcome in outcomes if (value := outcome.models[model].mean.get(key)) is not None]
    return mean(values) if values else None


def ranking(record: Record) -> list[str]:
    outcomes = boards(record)
    return sorted(outcomes[0].models, key=lambda model: -(average(outcomes, model, "macro_f1") or 0))


def _label(outcome: Outcome) -> str:
    return outcome.dataset if outcome.split == "clean" else f"{outcome.dataset}, `{outcome.split}`"


def _document(record: Record) -> Iterator[Block]:
    outcomes, models = boards(record), ranking(record)
    how = f"{seeds(outcomes[0])} `clean` split unless named; rows as listed below. {recipes(outcomes[0].models)}"
    yield from not_run(record)
    yield Heading("Every model on every dataset")
    captions = {
        "macro_f1": "Macro-F1",
        "rare_recall": "Mean recall of the rare attacks: those under 5% of the training rows",
        "false_alarm_rate": "False alarms: normal rows that a model names as an attack",
    }
    for key, caption in captions.items():
        lines = {_label(outcome): [outcome.models[model].mean[key] for model in models] for outcome in outcomes}
        lines["Average"] = [average(outcomes, model, key) for model in models]
        mark = (lambda cells, _: cells) if key == "false_alarm_rate" else with_best
        rows = [[label, *mark(map(figure, values), values)] for label, values in lines.items()]
        yield Table(caption, ["Dataset", *models], rows, how)
    yield Paragraph(
        "Macro-F1 counts every class that has a test row. Where a class has one or two, a single row moves it by "
        "points, so read small differences as ties. `rarewatch run` on a dataset gives their intervals."
    )
    yield Heading("The rows")
    rows = [
        [
            _label(outcome),
            f"{sum(outcome.class_rows.values()):,}{' (a part)' * outcome.subset}",
            f"{outcome.models[models[0]].train_rows:,}",
            f"{outcome.cap:,}" if outcome.cap else "none",
            f"{sum(outcome.test_rows.values()):,}",
            str(len(outcome.class_rows)),
            f"{min(rows for rows in outcome.test_rows.values() if rows):,}",
        ]
        for outcome in outcomes
    ]
    columns = ["Dataset", "Rows", "Training", "Cap on a class", "Test", "Classes", "Fewest test rows of a class"]
    note = (
        "Scores on a part of a dataset do not compare with figures published for the whole. Only a built-in dataset "
        "can be marked as a part: kdd99, nf-bot-iot and iot-23 are added as own data, and may be parts too."
    )
    yield Table("What each split holds", columns, rows, note)
    if outcome := record.trials.get("comparators"):
        yield Heading("The papers' other comparators")
        keys = {"accuracy": "Accuracy", **HEADLINES}
        rows = [[model, *(overall(score, key) for key in keys)] for model, score in outcome.models.items()]
        note = f"{method(outcome)} The papers only name these, so each is our reading."
        yield Table("On nsl-kdd", ["Model", *keys.values()], rows, note)


STUDY = Study("leaderboard", "Leaderboard", _trials, _document)
