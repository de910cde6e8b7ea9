"""The running account of a scoring job."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ..evaluate import Confusion, Figures
from ..evaluate.confusion import share
from ..reading import Batch
from ..specs import LABEL


class Totals:
    """Counts in constant memory, however long the stream."""

    def __init__(self, normal: Collection[str]) -> None:
        self.unreadable = 0
        self.skipped = 0
        self.first_problem: str | None = None
        self._normal = normal
        self._counts: Counter[tuple[str | None, str, bool]] = Counter()  # by label, verdict and alert

    def add(self, batch: Batch, verdicts: pd.DataFrame) -> None:
        self.unreadable += len(batch.rejected)
        self.skipped += batch.skipped
        if batch.rejected and not self.first_problem:
            self.first_problem = f"{batch.source}, line {batch.rejected[0].line:,}: {batch.rejected[0].reason}"
        labels = batch.table[LABEL].to_pandas() if LABEL in batch.table.column_names else None
        groups: Any = verdicts.assign(label=labels).value_counts([LABEL, "predicted", "alert"], dropna=False)
        for (label, predicted, alert), rows in groups.items():
            self._counts[label if isinstance(label, str) else None, predicted, alert] += rows

    @property
    def scored(self) -> int:
        return self._counts.total()

    @property
    def alerts(self) -> int:
        return sum(rows for (_, _, alert), rows in self._counts.items() if alert)

    @property
    def suspicious(self) -> int:
        """Alerts on rows that are predicted normal."""
        return sum(rows for (_, predicted, alert), rows in self._counts.items() if alert and predicted in self._normal)

    @property
    def labelled(self) -> int:
        return sum(rows for (label, _, _), rows in self._counts.items() if label is not None)

    def figures(self) -> tuple[Figures, dict[str, Figures]]:
        """Over the labelled rows: overall, and for each class that has any."""
        names = {name for key in self._counts for name in key[:2] if name is not None}
        codes = {name: code for code, name in enumerate(sorted(names, key=lambda n: (n not in self._normal, n)))}
        counts = np.zeros((len(codes), len(codes), 2), int)
        for (label, predicted, alert), rows in self._counts.items():
            if label is not None:
                counts[codes[label], codes[predicted], int(alert)] += rows
        confusion, alerts = Confusion(counts.sum(axis=2)), counts[:, :, 1].sum(axis=1)
        by_class = {
            "support": confusion.support,
            "precision": confusion.precision,
            "recall": confusion.recall,
            "f1": confusion.f1,
            "alert_rate": share(alerts, confusion.support),
        }
        return {"accuracy": confusion.accuracy, "macro_f1": confusion.macro_f1}, {
            name: {figure: float(values[code]) for figure, values in by_class.items()}
            for name, code in codes.items()
            if confusion.support[code]
        }
