"""Holding a dataset to its spec, and auditing it."""

import os

from .stage import validate
from .stored import Validation, load_validation

# The stage imports Great Expectations only when it runs, so this comes first.
os.environ["GX_ANALYTICS_ENABLED"] = "false"

__all__ = ["Validation", "load_validation", "validate"]
