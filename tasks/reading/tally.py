"""The account of one file: rows in = rows kept + rows rejected."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...errors import RarewatchError
from ..specs import LABEL
from .batch import Batch, Rejected
from .limits import MAX_REJECTED_SHARE, too_many_rejected


@dataclass
class Tally:
    file: str
    kept: int = 0
    rejected: int = 0
    unlabelled: int = 0
    skipped: int = 0
    first_rejected: Rejected | None = None

    def count(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Pass a file's batches on, then judge it."""
        for batch in batches:
            self.add(batch.table.num_rows, batch.rejected, batch.skipped)
            yield batch
        self.judge()

    def add(self, kept: int, rejected: Sequence[Rejected], skipped: int) -> None:
        self.kept += kept
        self.rejected += len(rejected)
        self.unlabelled += sum(row.column == LABEL for row in rejected)
        self.skipped += skipped
        self.first_rejected = self.first_rejected or next(iter(rejected), None)

    def judge(self) -> None:
        """Refuse a file that had no rows, or too few that could be read."""
        rows_in, first = self.kept + self.rejected, self.first_rejected
        if not rows_in:
            raise RarewatchError(
                f"{self.file} has no rows, only a header or other lines. Export it again, or leave it out."
            )
        if first is None or not too_many_rejected(self.rejected, rows_in):
            return
        if self.unlabelled == rows_in:
            raise RarewatchError(
                f"{self.file}: every row has {first.reason}, and training needs labels. Label the flows first."
            )
        advice = "Mend or remove them"
        if first.column == LABEL:
            advice = "Label those rows, or name their label with --normal"
        elif first.column:
            advice += ", or give that column `type: text` in the spec if it holds codes"
        raise RarewatchError(
            f"{self.file}: {self.rejected:,} of {rows_in:,} rows cannot be read, over the limit of "
            f"{MAX_REJECTED_SHARE:.0%}. The first is on line {first.line:,}: {first.reason}. {advice}."
        )
