"""What the reader refuses. Each limit is far above real use; docs/datasets.md states them."""

MAX_COLUMNS = 2_000
MAX_LINE_BYTES = 2**20
MAX_CLASSES = 1_000
MAX_ARCHIVE_FILES = 100_000
# The most repetitive published capture that we know of shrinks 54-fold.
MAX_EXPANSION = 250
FREE_EXPANSION_BYTES = 256 * 2**20
MAX_REJECTED_SHARE = 0.05
FREE_REJECTED_ROWS = 5


def expands_too_far(unpacked_bytes: int, packed_bytes: int) -> bool:
    return unpacked_bytes > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes)


def too_many_rejected(rejected: int, rows_in: int) -> bool:
    """Whether so many rows are unreadable that the file is at fault, not the rows."""
    return rejected > max(MAX_REJECTED_SHARE * rows_in, min(FREE_REJECTED_ROWS, rows_in / 2))
