"""Writing so that a reader, or the run after a kill, never takes a half-written output for whole."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

PARTIAL_PREFIX = ".partial-"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder. It takes `target`'s place only if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=target.parent) as scratch:
        draft = Path(scratch) / "new" / target.name
        draft.parent.mkdir()
        yield draft
        if target.is_dir():
            # A rename cannot land on a full folder.
            target.rename(Path(scratch) / "old")
        draft.replace(target)


def sweep_partials(folder: Path) -> None:
    """Remove the drafts that killed runs left under `folder`."""
    for leftover in list(folder.rglob(f"{PARTIAL_PREFIX}*")):
        shutil.rmtree(leftover, ignore_errors=True)


def write_bytes(target: Path, content: bytes) -> None:
    with replacing(target) as draft:
        draft.write_bytes(content)


def write_text(target: Path, text: str) -> None:
    write_bytes(target, text.encode())


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
