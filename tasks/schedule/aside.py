"""data/set-aside/: batches that were refused, each whole and with its reason."""

import json
import shutil
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from ..files import read_json, replacing, write_text
from ..workspace import Workspace

REASON = "README.txt"  # under this name it is not taken for data, should the folder be added again
_MOVING = ".moving.json"


def set_aside(workspace: Workspace, dataset: str, names: Sequence[str], reason: str) -> Path:
    write_text(workspace.set_aside / ".gitignore", "*\n")
    stamp = datetime.now(UTC).strftime("%Y-%m-%dT%H%M%SZ")
    folders = (workspace.set_aside / dataset / (f"{stamp}-{number}" if number > 1 else stamp) for number in count(1))
    folder = next(each for each in folders if not each.exists())
    # The list comes first, so that a kill cannot leave part of a batch behind to pass as a new one.
    with replacing(folder) as draft:
        draft.mkdir()
        (draft / REASON).write_text(reason + "\n", "utf-8", errors="backslashreplace")
        (draft / _MOVING).write_text(json.dumps({"format": 1, "files": list(names)}))
    _move(workspace.raw(dataset), folder)
    return folder


def finish_moves(workspace: Workspace, dataset: str) -> Iterator[Path]:
    """The batches that a killed run had begun to set aside."""
    for journal in sorted(workspace.set_aside.glob(f"{dataset}/[!.]*/{_MOVING}")):
        _move(workspace.raw(dataset), journal.parent)
        yield journal.parent


def _move(raw: Path, folder: Path) -> None:
    for name in read_json(folder / _MOVING)["files"]:
        if (raw / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(raw / name, folder / name)
    (folder / _MOVING).unlink()
