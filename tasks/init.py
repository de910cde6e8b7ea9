"""A new workspace: git, DVC, the pipeline and its params."""

import shutil
import subprocess
from pathlib import Path

from ..errors import RarewatchError
from . import dvc
from .files import PARTIAL_PREFIX, write_text
from .params import DEFAULT_SELECTION, edited_params
from .schema import yaml_text
from .workspace import PACKAGE, Workspace

GITIGNORE = f"""\
/.rarewatch/
/data/champions/
/data/code/
/data/parquet/
/data/raw/demo/
/data/runs/
/data/specs/demo.yaml
/data/splits/
/data/validation/
{PARTIAL_PREFIX}*
__pycache__/
"""
DVCIGNORE = f"{PARTIAL_PREFIX}*\n__pycache__\n"


def init(folder: Path) -> Workspace:
    if folder.exists() and (folder.is_file() or any(entry.name != ".venv" for entry in folder.iterdir())):
        raise RarewatchError(f"{folder} exists and is not an empty folder. Name a new or empty one.")
    if not shutil.which("git"):
        raise RarewatchError("git is not installed, and a workspace is a git repository. Install git and try again.")
    workspace = Workspace(folder.resolve())
    workspace.root.mkdir(parents=True, exist_ok=True)
    _git(workspace, "init", "--quiet")
    dvc.init(workspace)
    shutil.copyfile(PACKAGE / "dvc.yaml", workspace.root / "dvc.yaml")
    write_text(workspace.params, yaml_text(edited_params(PACKAGE / "params.yaml", DEFAULT_SELECTION)))
    write_text(workspace.root / ".gitignore", "/.venv/\n" + GITIGNORE)
    write_text(workspace.root / ".dvcignore", DVCIGNORE)
    _git(workspace, "add", "--all")
    # Where git has no author yet, the files stay staged for the user's first commit.
    subprocess.run(["git", "commit", "-m", "Start a rarewatch workspace"], cwd=workspace.root, capture_output=True)
    return workspace


def _git(workspace: Workspace, *words: str) -> None:
    done = subprocess.run(["git", *words], cwd=workspace.root, capture_output=True, text=True)
    if done.returncode:
        raise RarewatchError(f"`git {words[0]}` failed in {workspace.root}: {done.stderr.strip()}")
