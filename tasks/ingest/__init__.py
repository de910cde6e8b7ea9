"""From raw files to typed Parquet."""

from .stage import ingest

__all__ = ["ingest"]
