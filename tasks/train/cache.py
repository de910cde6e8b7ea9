"""Finished tasks, by content key. It lives outside DVC's outputs, so a failed or killed run keeps its work."""

from pathlib import Path

from ..files import replacing
from ..workspace import Workspace


class TaskCache:
    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.scratch / "tasks"

    def __contains__(self, key: str) -> bool:
        return (self.folder / key).is_dir()

    def put(self, key: str, files: dict[str, bytes]) -> None:
        with replacing(self.folder / key) as draft:
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)

    def get(self, key: str) -> dict[str, bytes]:
        entry: Path = self.folder / key
        return {path.relative_to(entry).as_posix(): path.read_bytes() for path in entry.rglob("*") if path.is_file()}
