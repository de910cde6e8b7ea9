"""The calls that rarewatch makes to git."""

import os
import subprocess
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from ...errors import RarewatchError
from ..workspace import Workspace

# Nobody is there to answer a hook or a signing key, and a hook could add files of its own.
_UNATTENDED = ("-c", "core.hooksPath=/dev/null", "-c", "commit.gpgSign=false", "-c", "gc.autoDetach=false")
_NOBODY = ("-c", "user.name=rarewatch", "-c", "user.email=rarewatch@localhost")
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def _run(workspace: Workspace, *words: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # In a session of its own, git outlives a kill of this run by a moment, and so leaves no index.lock behind.
    command = ["git", "--literal-pathspecs", "--no-optional-locks", *_UNATTENDED, *words]
    return subprocess.run(command, cwd=workspace.root, input=given, capture_output=True, start_new_session=True)


def call(workspace: Workspace, *words: str, given: bytes = b"") -> bytes:
    done = _run(workspace, *words, given=given)
    if done.returncode:
        raise RarewatchError(f"git failed in {workspace.root}: {os.fsdecode(done.stderr or done.stdout).strip()}")
    return done.stdout


def text(workspace: Workspace, *words: str) -> str:
    return os.fsdecode(call(workspace, *words)).removesuffix("\n")


def succeeds(workspace: Workspace, *words: str) -> bool:
    return _run(workspace, *words).returncode == 0


def on_branch(workspace: Workspace) -> bool:
    return succeeds(workspace, "symbolic-ref", "--quiet", "HEAD")


def obstacle(workspace: Workspace) -> str | None:
    """Why a commit made now would be lost, or mixed up with the user's."""
    folder = Path(text(workspace, "rev-parse", "--absolute-git-dir"))
    if any((folder / name).exists() for name in _UNFINISHED):
        return "git is in the middle of a merge, rebase or the like. Finish or abort it"
    if not on_branch(workspace):
        return "git is on no branch, as after checking out an old version. Go back with `git switch - && dvc checkout`"
    return None


def changed(workspace: Workspace, paths: Sequence[Path]) -> list[Path]:
    """The files at or under these paths that differ from the last commit, unless git ignores them."""
    top = Path(text(workspace, "rev-parse", "--show-toplevel"))
    status = text(workspace, "status", "-z", "--no-renames", "--untracked-files=all", "--", *map(str, paths))
    return [top / line[3:] for line in status.split("\0") if line]


def commit(workspace: Workspace, paths: Sequence[Path], message: str) -> None:
    """Commit what has changed at these paths, and nothing else, whatever is staged."""
    call(workspace, "update-index", "--add", "--remove", "--", *map(str, changed(workspace, paths)))
    if files := changed(workspace, paths):
        known = all(succeeds(workspace, "var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER"))
        call(workspace, *(() if known else _NOBODY), "commit", "--only", "-m", message, "--", *map(str, files))


def contents(workspace: Workspace, commits: Sequence[str], path: Path) -> list[bytes | None]:
    """One file as each of these commits has it."""
    wanted = "".join(f"{each}:./{path.relative_to(workspace.root)}\n" for each in commits)
    answers, found = BytesIO(call(workspace, "cat-file", "--batch", given=wanted.encode())), []
    for _ in commits:
        size = answers.readline().split()[-1]
        found.append(answers.read(int(size) + 1)[:-1] if size.isdigit() else None)
    return found
