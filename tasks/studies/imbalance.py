"""Remedies for imbalance, each on the same network, rows and amount of training."""

from collections.abc import Iterable, Iterator, Sequence

from ..report.wording import listed
from .blocks import Block, Heading, Paragraph, Table, gain, method, not_run, overall, recall, with_best
from .record import Outcome, Record
from .study import FIVE_SEEDS, PAPERS_SEED, Study, Trial, variant

BASELINE = "flat"
VARIANTS = {
    BASELINE: variant("FlatNode"),
    "flat-weighted": variant("FlatNode", balanced=True),
    "flat-focal": variant("FlatNode", gamma=2.0),
    "flat-smote": variant("FlatNode", oversampler="smote"),
    "flat-adasyn": variant("FlatNode", oversampler="adasyn"),
    "chain": variant("FCTCNN", gamma=0.0),
}
_REMEDIES = {
    BASELINE: "No correction",
    "flat-weighted": "Class weights",
    "flat-focal": "Focal loss",
    "chain": "The chain",
    "fctcnn": "The chain with focal loss",
    "flat-smote": "SMOTE",
    "flat-adasyn": "ADASYN",
}
_FIGURES = {"Rare recall": "rare_recall", "False alarms": "false_alarm_rate", "Accuracy": "accuracy"}


def _trials(full: bool, datasets: Sequence[str]) -> list[Trial]:
    seeds = FIVE_SEEDS if full else (PAPERS_SEED,)
    names = ("nsl-kdd", "unsw-nb15") if full else ("nsl-kdd",)
    return [Trial(name, name, "clean", list(_REMEDIES), seeds, baseline=BASELINE) for name in names]


def remedies_table(caption: str, outcome: Outcome, models: Iterable[str], classes: Sequence[str] = ()) -> Table:
    scores = {model: outcome.models[model] for model in models}
    macro = with_best((overall(s, "macro_f1") for s in scores.values()), [s.mean["macro_f1"] for s in scores.values()])
    rows = [
        [
            _REMEDIES[model],
            macro_f1,
            gain(score, scores[BASELINE]),
            *(overall(score, key) for key in _FIGURES.values()),
            *(recall(score, name) for name in classes),
        ]
        for (model, score), macro_f1 in zip(scores.items(), macro, strict=True)
    ]
    columns = ["Remedy", "Macro-F1", "Gain (95% interval)", *_FIGURES, *(f"{name} recall" for name in classes)]
    return Table(caption, columns, rows, method(outcome, scores))


def _verdict(outcome: Outcome) -> str:
    plain, groups = outcome.models[BASELINE], dict[str, list[str]]()
    for model, score in outcome.models.items():
        if score.lead and model != BASELINE:
            low, high = score.lead
            verdicts = ["Better macro-F1" if low > 0 else "Worse macro-F1" if high < 0 else "Macro-F1 within noise"]
            if (score.mean["rare_recall"] or 0) > (plain.mean["rare_recall"] or 0):
                verdicts.append("Higher rare recall")
            if (score.mean["false_alarm_rate"] or 0) > 2 * (plain.mean["false_alarm_rate"] or 0):
                verdicts.append("Over twice the false alarms")
            name = _REMEDIES[model]
            for verdict in verdicts:
                groups.setdefault(verdict, []).append(name if name.isupper() else name.lower())
    return " ".join(f"{verdict}: {', '.join(names)}." for verdict, names in groups.items())


def _document(record: Record) -> Iterator[Block]:
    yield Paragraph(
        "Every row is FCTCNN's network, and sees about as many rows in training. All but the chains are one flat "
        "node with an output for each class. Class weights make the classes weigh the same; SMOTE and ADASYN make up "
        "training rows until they are the same size. The gain is in macro-F1, over no correction. Its interval comes "
        "from resampling the test rows, so with one seed it leaves out the luck of training."
    )
    yield from not_run(record)
    for name, outcome in record.trials.items():
        yield Heading(name)
        rarest = outcome.rare[:2]
        table = remedies_table("Each remedy", outcome, _REMEDIES, rarest)
        tested = [f"{outcome.test_rows[rare]:,} of {rare}" for rare in rarest]
        yield table
        yield Paragraph(_verdict(outcome) + (f" The test rows hold {listed(tested)}." if tested else ""))


STUDY = Study("imbalance", "Remedies for imbalance", _trials, _document, VARIANTS)
