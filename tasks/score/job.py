"""`rarewatch predict`: batches of rows in, and a verdict in the place of each row out."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from ...errors import RarewatchError
from ..detector import Detector
from ..reading import Batch
from ..reading.table import map_ahead
from ..reading.values import listed
from .drift import Drift
from .inputs import Inputs
from .totals import Totals

_BACKLOG_ROWS = 50


class Job:
    def __init__(self, detector: Detector, inputs: Inputs, *, alerts_only: bool, probabilities: bool) -> None:
        self._detector, self._inputs = detector, inputs
        self._alerts_only, self._probabilities = alerts_only, probabilities
        self.live = any(source.live for source in inputs.sources)
        self._cold = self.live and detector.is_light
        self.totals = Totals(detector.card.spec.label.normal)
        self.drift = Drift(detector.card)

    def results(self) -> Iterator[pa.Table]:
        """The output's rows, all with one schema."""
        # Reading ahead would hold a live row back. Other models spread each batch over the cores themselves.
        side_by_side = self._detector.is_light and not self.live
        with self._detector.own_threads():
            for batch, verdicts in (map_ahead if side_by_side else map)(self._score, self._inputs.batches()):
                self.totals.add(batch, verdicts)
                if not (len(verdicts) or batch.rejected):
                    continue
                self.drift.add(batch.table)
                rows = self._rows(batch, verdicts)
                yield rows.filter(rows["alert"]) if self._alerts_only else rows
        if self.totals.first_problem and not self.totals.scored:
            raise RarewatchError(f"No row could be read. The first is {self.totals.first_problem}. Check the file.")
        if not self.totals.scored:
            name = self._inputs.sources[0].name
            raise RarewatchError(f"{name} has no rows, only a header or other lines. Export it again.")

    def notices(self) -> dict[str, str]:
        """What the user should know about the rows so far, by what each sentence is about."""
        notices, totals = {}, self.totals
        if files := self._inputs.passed_over:
            notices["files"] = f"Not scored, as descriptions or excerpts: {listed(files)}. Give one alone to score it."
        if totals.unreadable:
            notices["unreadable"] = (
                f"Rows that could not be read: {totals.unreadable:,}. The first: {totals.first_problem}."
            )
        return notices | self.drift.notices()

    def _score(self, batch: Batch) -> tuple[Batch, pd.DataFrame]:
        # A pipe hands a big file over in batches that are each too small to make the model load its fast path.
        if self._cold and len(batch.table) > _BACKLOG_ROWS and self.totals.scored > 10 * _BACKLOG_ROWS:
            self._detector.warm_up(large_batches=True)
            self._cold = False
        return batch, self._detector.verdicts(batch.table, self._probabilities)

    def _rows(self, batch: Batch, verdicts: pd.DataFrame) -> pa.Table:
        ours = {
            name: pa.array(values, pa.string() if name == "predicted" else None) for name, values in verdicts.items()
        }
        taken = {"file", "line", "problem", *ours}
        shown = {
            f"input_{field.name}" if field.name in taken else field.name: (
                batch.table[field.name]
                if field.name in batch.table.column_names
                else pa.nulls(len(verdicts), field.type)
            )
            for field in self._inputs.shown
        }
        origins = dict(zip(shown, self._inputs.shown.names, strict=True))
        rows = batch.in_place(pa.table(shown | ours), origins).select(["line", *shown, *ours, "problem"])
        return rows.add_column(0, "file", pa.repeat(batch.source, len(rows))) if len(self._inputs.sources) > 1 else rows
