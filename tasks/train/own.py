"""Entries whose estimator is `file.py:Class`. They carry the file's text, into their cache key and their job."""

from collections.abc import Iterable
from pathlib import Path

from ...errors import RarewatchError
from ..params import ModelEntry, Params
from ..workspace import Workspace


class OwnEntry(ModelEntry):
    source: str


def own_file(estimator: str) -> Path | None:
    file = Path(estimator.rpartition(":")[0])
    return file if file.suffix == ".py" else None


def entries(workspace: Workspace, params: Params) -> dict[str, ModelEntry]:
    """Every entry of params.yaml, with the source of those that are the user's own."""
    return {name: _with_source(workspace, name, entry) for name, entry in params.model.items()}


def _with_source(workspace: Workspace, name: str, entry: ModelEntry) -> ModelEntry:
    if not (file := own_file(entry.estimator)):
        return entry
    try:
        return OwnEntry(**dict(entry), source=(workspace.root / file).read_text("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise RarewatchError(
            f"params.yaml: model.{name}: {file} cannot be read ({cause}). Give its path from the workspace's root."
        ) from None


def own_sources(chosen: Iterable[ModelEntry]) -> list[str]:
    return [entry.source for entry in chosen if isinstance(entry, OwnEntry)]
