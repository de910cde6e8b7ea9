"""A detector as one ONNX file, from raw columns to verdicts."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...errors import RarewatchError
from ...models.alerts import PROBABILITY_FLOOR
from ..detector import Detector
from ..model_card import ModelCard
from ..score.target import opened
from .encoding import encode
from .graph import Graph, Value
from .networks import fctcnn, hiseq
from .rarenet import rarenet, sigmoid

FORMAT = 1
PROBE_ROWS = 2_000
_TOLERANCE = 1e-3  # float32 sums in another order differ by a hundredth of this
_MODELS = {"HiSeqTCN": hiseq, "FCTCNN": fctcnn, "RareNet": rarenet}


def export(detector: Detector, target: Path | None) -> float:
    """Write the file, if it agrees with the Python model. Returns the largest difference in a probability."""
    card, origin, graph = detector.card, detector.card.origin, Graph()
    if card.estimator not in _MODELS:
        raise RarewatchError(
            f"{card.name} cannot be exported: only hiseq-tcn, fctcnn and rarenet can. "
            f"Name one of their runs, such as data/runs/{origin.dataset}/{origin.split}/rarenet/{origin.seed}."
        )
    encoded = encode(graph, detector.estimator.encoder_, card.spec)
    _add_verdicts(graph, _MODELS[card.estimator](graph, encoded, detector.estimator), card)
    about = {"format": FORMAT, "classes": card.classes, "threshold": card.alerts.threshold}
    metadata = {key: json.dumps(value) for key, value in (about | {"origin": origin.model_dump()}).items()}
    content = graph.model(card.name, metadata).SerializeToString()

    rows = probe_rows(card)
    expected, found = detector.probabilities(rows), run(content, rows)
    difference = np.abs(found["probabilities"] - expected).max()
    # From the graph's own probabilities, so that a row on a boundary cannot fail the check.
    verdicts = card.verdicts(found["probabilities"])
    same_rule = np.allclose(found["score"], verdicts["score"]) and all(
        np.array_equal(found[name], verdicts[name]) for name in ("predicted", "alert")
    )
    if not (difference <= _TOLERANCE and same_rule):
        how = f"by {difference:.2g}" if same_rule else "in its verdicts"
        raise RarewatchError(
            f"The ONNX graph of {card.name} differs from the model {how}, so nothing was written. "
            "This is a fault in rarewatch: please report it."
        )
    with opened(target) as file:
        file.write(content)
    return float(difference)


def run(content: bytes, rows: pa.Table) -> dict[str, Any]:
    """The outputs of an exported model, for rows that the reader has typed."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    columns = {each.name: rows[each.name] for each in session.get_inputs()}
    feed = {name: (c.fill_null("") if c.type == pa.string() else c).to_numpy() for name, c in columns.items()}
    return dict(zip(("probabilities", "predicted", "score", "alert"), session.run(None, feed), strict=True))


def probe_rows(card: ModelCard) -> pa.Table:
    """Typical rows with some values replaced: on and between the training quantiles, gaps and new categories."""
    random, columns = np.random.default_rng(0), {}
    typical = list(card.profile.typical.values())
    starts, replaced = random.integers(max(len(typical), 1), size=PROBE_ROWS), random.random(PROBE_ROWS) ** 2
    categories = card.categories
    for name in card.spec.features:
        if name in categories:
            choices = [*categories[name], None, "never seen"]
        else:
            edges = np.array(card.profile.spreads[name].edges)
            choices = [*edges, *(edges[1:] * 0.3 + edges[:-1] * 0.7), edges[0] - 1, edges[-1] * 2, None]
        usual = np.array([row[name] for row in typical] or [None], object)[starts]
        values = np.where(
            random.random(PROBE_ROWS) < replaced, random.choice(np.array(choices, object), PROBE_ROWS), usual
        )
        columns[name] = pa.array(values, pa.string() if name in categories else pa.float64())
    return pa.table(columns)


def _add_verdicts(graph: Graph, probabilities: Value, card: ModelCard) -> None:
    """`ModelCard.verdicts`, step for step."""
    best = graph.ArgMax(probabilities, axis=1, keepdims=0, dtype=np.int64)
    attack, normal = (
        (probabilities * side).sum(axis=1) + PROBABILITY_FLOOR for side in (~card.is_normal, card.is_normal)
    )
    score = sigmoid(graph, (graph.Log(attack) - graph.Log(normal)) * card.alerts.slope + card.alerts.intercept)
    threshold = card.alerts.threshold
    graph.output("probabilities", probabilities, len(card.classes))
    graph.output("predicted", graph.Gather(np.array(card.classes, object), best))
    graph.output("score", score)
    graph.output("alert", graph.Gather(~card.is_normal, best) if threshold is None else score > threshold)
