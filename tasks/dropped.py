"""Files that are put in data/raw/ by hand. Every run's check stage comes here, so this loads no table library."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .files import read_json, write_text
from .workspace import Workspace

LEDGER = ".batches.json"
_FENCE = ".dvcignore"
_HEADING = "# A scheduled run's list of the files that had fully arrived. The next run removes it.\n"
_FENCED = "RAREWATCH_FENCED"


@contextmanager
def fence(workspace: Workspace, admitted: dict[str, list[str]]) -> Iterator[None]:
    """Hide all but these files of each dataset from DVC and ingest, even those that start to arrive meanwhile."""
    lines = []
    for dataset, names in admitted.items():
        lines += [f"/{dataset}/**", f"!/{dataset}/", f"!/{dataset}/**/"]
        lines += [f"!/{dataset}/{_pattern(name)}" for name in (LEDGER, *names)]
    path = workspace.raw(_FENCE)
    before = _users_lines(path)
    write_text(path, before + _HEADING + "".join(f"{line}\n" for line in lines))
    os.environ[_FENCED] = "1"
    try:
        yield
    finally:
        del os.environ[_FENCED]
        lift_fence(workspace)


def lift_fence(workspace: Workspace) -> None:
    path = workspace.raw(_FENCE)
    if path.is_file() and _HEADING in path.read_text("utf-8"):
        write_text(path, lines) if (lines := _users_lines(path)) else path.unlink()


def is_fenced(raw: Path) -> bool:
    path = raw.parent / _FENCE
    return _FENCED in os.environ and path.is_file() and f"\n/{raw.name}/**\n" in path.read_text("utf-8")


def _users_lines(path: Path) -> str:
    lines = path.read_text("utf-8").partition(_HEADING)[0].rstrip("\n") if path.is_file() else ""
    return lines and lines + "\n"


def _pattern(name: str) -> str:
    plain = "".join(c if c.isprintable() else "?" for c in re.sub(r"([\\*?\[\]])", r"\\\1", name))
    return re.sub(r" $", "?", plain)


def prepare_raw(workspace: Workspace, datasets: Iterable[str]) -> None:
    if _FENCED not in os.environ:
        lift_fence(workspace)  # one that a killed run left
        for name in datasets:
            close_used_batch(workspace, name)


def close_used_batch(workspace: Workspace, name: str, *, more_to_come: bool = False) -> None:
    """Files that a run has used must not share a batch with later ones, or their rows would be dealt anew."""
    raw, validation = workspace.raw(name), workspace.validation(name)
    if not (raw.with_suffix(".dvc").is_file() and (raw / LEDGER).is_file() and validation.is_file()):
        return
    try:
        recorded = len(read_json(raw / LEDGER)["batches"])
        sources = [file["name"] + "/" for file in read_json(validation)["files"] if file["batch"] > recorded]
    except (ValueError, KeyError):
        return  # the stage that reads the damaged file says so
    if sources:
        from .ingest.ledger import record_files, unrecorded_files

        unrecorded = unrecorded_files(raw)
        used = [file for file in unrecorded if any(source.startswith(file + "/") for source in sources)]
        if more_to_come or used != unrecorded:
            record_files(raw, dict.fromkeys(used))
