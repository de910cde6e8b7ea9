"""Finished tasks, by content key. It lives outside DVC's outputs, so a failed or killed run keeps its work."""

import fcntl
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from ...errors import RarewatchError
from ..files import ALONE, locked, replacing, sweep_partials
from ..workspace import Workspace

GB = 10**9
# An entry is one uncompressed zip, which carries a checksum of each file. The number is its format.
_SUFFIX = ".1.zip"


def _home(workspace: Workspace) -> Path:
    # `dvc exp run --temp` and `--queue` work in a copy under .dvc/, which shares the cache of the workspace around it.
    root = next((folder.parent for folder in workspace.root.parents if folder.name == ".dvc"), workspace.root)
    return Workspace(root).scratch / "tasks"


def share_cache(side: Workspace, main: Workspace) -> None:
    """Make a new workspace use another's cache. The two may train at the same time."""
    link, shared = side.scratch / "tasks", TaskCache(main).folder
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(shared.parent)


class TaskCache:
    def __init__(self, workspace: Workspace) -> None:
        # Runs lock the outer folder, since writing takes the lock of the inner one.
        self.folder = _home(workspace).resolve() / "entries"
        self.folder.mkdir(parents=True, exist_ok=True)

    def __contains__(self, key: str) -> bool:
        return self.path(key).is_file()

    def path(self, key: str) -> Path:
        return self.folder / f"{key}{_SUFFIX}"

    def put(self, key: str, files: dict[str, bytes]) -> None:
        with replacing(self.path(key)) as draft, ZipFile(draft, "w") as entry:
            for name, content in files.items():
                entry.writestr(name, content)

    def get(self, key: str) -> dict[str, bytes]:
        with ZipFile(self.path(key)) as entry:
            return {name: entry.read(name) for name in entry.namelist()}

    def entries(self) -> dict[Path, os.stat_result]:
        """Least recently used first."""
        found = {}
        for path in self.folder.glob("*.zip"):
            with suppress(FileNotFoundError):
                found[path] = path.stat()
        return dict(sorted(found.items(), key=lambda entry: entry[1].st_mtime_ns))

    @contextmanager
    def in_use(self, keys: Collection[str], max_gb: float) -> Iterator[None]:
        """Nothing goes while any run is inside. Before and after, the cache shrinks to its limit, but for `keys`."""
        self._trim(keys, max_gb)
        try:
            with locked(self.folder.parent, fcntl.LOCK_SH):
                for path in self.entries():
                    if _run_key(path) in keys:
                        _verify(path)
                yield
        finally:
            self._trim(keys, max_gb)

    def clear(self) -> None:
        if not self._trim((), 0):
            raise RarewatchError("A run is using the task cache. Try again when it has finished.")

    def _trim(self, keep: Collection[str], max_gb: float) -> bool:
        """False if a run is using the cache: the last one to leave trims it."""
        with suppress(BlockingIOError), locked(self.folder.parent, ALONE):
            sweep_partials(self.folder)
            entries = self.entries()
            excess = sum(entry.st_size for entry in entries.values()) - max_gb * GB
            for path, entry in entries.items():
                if (excess > 0 or not max_gb) and _run_key(path) not in keep:
                    path.unlink()
                    excess -= entry.st_size
            return True
        return False


def _run_key(path: Path) -> str:
    """The parts of a fit are named after the whole."""
    return path.name.removesuffix(_SUFFIX).partition("-")[0]


def _verify(path: Path) -> None:
    """Mark a whole entry as used, and drop one that a power cut or a bad disk has damaged."""
    with suppress(BadZipFile, EOFError, OSError), ZipFile(path) as entry:
        if entry.testzip() is None:
            return path.touch()
    return path.unlink(missing_ok=True)
