"""The one reader, for built-in datasets, a user's own files, `rarewatch.read` and scoring.

A `Source` is opened as a `Table` of its format, which yields raw chunks; `Reader` gives those a spec's columns.
"""

from .batch import Batch, Rejected
from .frame import read
from .reader import Reader
from .sources import Source, find_sources

__all__ = ["Batch", "Reader", "Rejected", "Source", "find_sources", "read"]
