"""Why a detector gave one row its verdict, and which features it needs for each class of some rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import RarewatchError
from ..detector import Detector
from ..importance import Importance, class_importance
from ..reading.values import pc, quoted
from ..specs import LABEL
from .inputs import Inputs

_ORDERS = 32  # of the features, and as many again reversed
_MOST_STARTS = 8
_SAMPLE_PER_CLASS = 500


@dataclass(frozen=True)
class Driver:
    feature: str
    value: float | str | None
    usual: float | str | None
    effect: float


@dataclass(frozen=True)
class Explanation:
    """The drivers' effects add up to `probability - start`."""

    predicted: str
    score: float
    alert: bool
    # The row is predicted normal, and yet raised an alert.
    suspicious: bool
    # What is explained: the class, or "an attack" for a suspicious row.
    target: str
    probability: float
    compared_with: list[str]
    start: float
    drivers: list[Driver]


def find_row(inputs: Inputs, number: int, by_line: bool) -> pa.Table:
    """The row on that line, or else the row that is `number`th in the output of `predict`."""
    passed = 0
    for batch in inputs.batches():
        places = batch.in_place(pa.table({"index": np.arange(len(batch.table))}))
        numbers = places["line"].to_numpy() if by_line else passed + 1 + np.arange(len(places))
        for place in places.filter(numbers == number).to_pylist():
            if place["problem"]:
                raise RarewatchError(f"{batch.source}, line {place['line']:,}: {place['problem']}. Choose another row.")
            return batch.table.slice(place["index"], 1)
        passed += len(places)
    what = f"no row on line {number:,}" if by_line else f"only {passed:,} rows"
    raise RarewatchError(f"{inputs.sources[0].name} has {what}. `rarewatch predict` lists each row with its line.")


def find_by_id(inputs: Inputs, wanted: str) -> pa.Table:
    """The one row with this uid, flow id or the like. A stream's line numbers need not be its file's."""
    names = [field.name for field in inputs.shown if field.type == pa.string() and field.name != LABEL]
    found: list[tuple[str, pa.Table | str]] = []
    for batch in inputs.batches():
        hits = [pc.equal(batch.table[name], wanted).fill_null(False).to_numpy() for name in names]
        for index in np.flatnonzero(np.any(hits, axis=0))[:2]:
            found.append((f"{batch.source}, line {batch.lines[index]:,}", batch.table.slice(index, 1)))
        unread = (row for row in batch.rejected if wanted in row.identity.values())
        found += [(f"{batch.source}, line {row.line:,}", row.reason) for row in unread]
        if len(found) > 1:
            raise RarewatchError(f"Several rows have {quoted(wanted)}: {found[0][0]} and {found[1][0]}. Use --line.")
    if not found:
        raise RarewatchError(
            f"{inputs.sources[0].name} has no row with the id {quoted(wanted)}. Was the log rotated? Give its folder."
        )
    place, row = found[0]
    if isinstance(row, str):
        raise RarewatchError(f"{place}: {row}. Choose another row.")
    return row


def explain_row(detector: Detector, row: pa.Table) -> Explanation:
    """Shapley values, by sampled orders, on the way from typical rows of the other side to this one."""
    card, features = detector.card, detector.card.spec.features
    (verdict,) = detector.verdicts(row).to_dict("records")
    is_own = np.array(card.classes) == verdict["predicted"]
    suspicious = verdict["alert"] and card.is_normal[is_own].item()
    target = ~card.is_normal if suspicious else is_own
    other_side = card.is_normal != card.is_normal[target].any()
    typical = card.profile.typical
    others = [
        name for name in np.compress(other_side if other_side.any() else ~target, card.classes) if name in typical
    ]
    if not others:
        raise RarewatchError("The model had too few training rows to say what is typical. Train it on more.")
    starts = [typical[name] for name in others[:_MOST_STARTS]]
    rows = row.select(features)
    rows = pa.concat_tables([rows, pa.Table.from_pylist(starts, rows.schema)])

    random = np.random.default_rng(0)
    orders = np.array([random.permutation(len(features)) for _ in range(-(-_ORDERS // len(starts)) * len(starts))])
    turns = np.vstack([orders, len(features) - 1 - orders])  # (orders, features): when each takes the row's value
    start_of = 1 + np.arange(len(turns)) % len(starts)
    steps = np.arange(len(features) + 1)
    sources = np.where(turns[:, None] < steps[:, None], 0, start_of[:, None, None]).reshape(-1, len(features))
    mixed = pa.table({name: rows[name].take(sources[:, column]) for column, name in enumerate(features)})
    walks = detector.probabilities(mixed)[:, target].sum(axis=1).reshape(len(turns), -1)
    effects = np.take_along_axis(np.diff(walks), turns, axis=1).mean(axis=0)

    drivers = [
        Driver(name, row[name][0].as_py(), card.usual_row[name], float(effect))
        for name, effect in zip(features, effects, strict=True)
    ]
    return Explanation(
        **verdict,
        suspicious=suspicious,
        target="an attack" if suspicious else verdict["predicted"],
        probability=float(walks[0, -1]),
        compared_with=[str(name) for name in others[:_MOST_STARTS]],
        start=float(walks[:, 0].mean()),
        drivers=sorted(drivers, key=lambda driver: -abs(driver.effect)),
    )


def explain_classes(detector: Detector, inputs: Inputs) -> Importance:
    """On an even sample of the inputs' rows. A row without a label counts under its predicted class."""
    random, sample = np.random.default_rng(0), pd.DataFrame()
    for batch in inputs.batches():
        rows = batch.table.select(detector.card.spec.features).to_pandas()
        labels: Any = batch.table[LABEL].to_pandas() if LABEL in batch.table.column_names else None
        if labels is None or labels.hasnans:
            predicted = detector.verdicts(batch.table)["predicted"]
            labels = predicted if labels is None else labels.fillna(predicted)
        rows = rows.assign(**{LABEL: labels}).set_axis(random.random(len(rows)))
        sample = pd.concat([sample, rows]).sort_index().groupby(LABEL).head(_SAMPLE_PER_CLASS)
    labels = sample.pop(LABEL)
    if not labels.isin(detector.card.classes).any():
        raise RarewatchError(
            f"{inputs.sources[0].name} has no readable row of a class that the model knows. "
            "Give other rows, or explain one verdict with --id, --line or --row."
        )
    return class_importance(detector.estimator, detector.card.classes, sample, labels)
