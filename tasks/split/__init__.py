"""Which rows train, validate and test."""

from .stage import split
from .stored import Split, load_split

__all__ = ["Split", "load_split", "split"]
