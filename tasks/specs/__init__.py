"""A dataset is a YAML spec, never a code path of its own. Importing this loads no table library."""

from .model import LABEL, LABEL_DETAIL, Column, ColumnType, Label, PublishedFile, Spec
from .store import DEMO, added_names, built_in_names, built_in_path, load_spec, read_spec

__all__ = [
    "DEMO",
    "LABEL",
    "LABEL_DETAIL",
    "Column",
    "ColumnType",
    "Label",
    "PublishedFile",
    "Spec",
    "added_names",
    "built_in_names",
    "built_in_path",
    "load_spec",
    "read_spec",
]
