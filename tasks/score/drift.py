"""Signs that the rows being scored are unlike those that the model learnt from."""

from collections import Counter

import numpy as np
import pyarrow as pa

from ..model_card import ModelCard
from ..profile import bin_counts
from ..reading.values import listed, pc

_LARGE_SHIFT = 0.5  # the share of a column's values that would have to move for it to look as in training
_FEWEST_ROWS = 50  # fewer can be that far off by chance
_SAMPLE_ROWS = 2_000  # of each batch
_EXAMPLES = 3


class Drift:
    """Counts in constant memory, however long the stream."""

    def __init__(self, card: ModelCard) -> None:
        self._spreads = card.profile.spreads
        self._categories = {name: pa.array(known, pa.string()) for name, known in card.categories.items()}
        self._bins = {name: np.zeros(len(spread.all_rows)) for name, spread in self._spreads.items()}
        self._unknown: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = {}

    def add(self, rows: pa.Table) -> None:
        for name, known in self._categories.items():
            if len(unknown := rows[name].filter(pc.invert(pc.is_in(rows[name], known)))):
                self._unknown[name] += len(unknown)
                examples = [*self._examples.get(name, ()), *unknown.fill_null("").unique()[:_EXAMPLES].to_pylist()]
                self._examples[name] = list(dict.fromkeys(examples))[:_EXAMPLES]
        step = 1 + len(rows) // _SAMPLE_ROWS
        for name, spread in self._spreads.items():
            self._bins[name] += step * bin_counts(rows[name].to_numpy()[::step], spread.edges)

    @property
    def shifts(self) -> dict[str, float]:
        """Total variation distances from all training rows or, since quiet traffic is no shift, the normal ones."""
        shifts = {}
        for name, counts in self._bins.items():
            if counts.sum() >= _FEWEST_ROWS:
                usual = [
                    shares for shares in (self._spreads[name].all_rows, self._spreads[name].normal_rows) if any(shares)
                ]
                shifts[name] = min(float(np.abs(counts / counts.sum() - shares).sum()) / 2 for shares in usual)
        return shifts

    def notices(self) -> dict[str, str]:
        """Sentences for the user, by what each is about."""
        notices = {
            f"unknown {name}": f"Unknown categories in {name!r}: {rows:,} row{'s' * (rows != 1)}, "
            f"such as {listed(self._examples[name])}."
            for name, rows in self._unknown.items()
        }
        shifts = self.shifts
        if large := sorted((name for name in shifts if shifts[name] > _LARGE_SHIFT), key=lambda name: -shifts[name]):
            notices["shift"] = (
                f"A large shift from the training data in {len(large)} of {len(shifts)} number columns: "
                f"{listed(large, most=5)}. Unless an attack explains it, check their units or retrain."
            )
        return notices


def notices_of(card: ModelCard, rows: pa.Table) -> list[str]:
    """For one batch on its own."""
    drift = Drift(card)
    drift.add(rows)
    return list(drift.notices().values())
