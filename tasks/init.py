"""A new workspace: git, DVC, the pipeline and its params."""

import shutil
from pathlib import Path

from ..errors import RarewatchError
from . import dvc
from .files import PARTIAL_PREFIX, write_text
from .params import DEFAULT_SELECTION, edited_params
from .schema import yaml_text
from .versions import git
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
/dvc_plots/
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
    git.call(workspace, "init", "--quiet")
    dvc.init(workspace)
    shutil.copyfile(PACKAGE / "dvc.yaml", workspace.root / "dvc.yaml")
    write_text(workspace.params, yaml_text(edited_params(PACKAGE / "params.yaml", DEFAULT_SELECTION)))
    write_text(workspace.root / ".gitignore", "/.venv/\n" + GITIGNORE)
    write_text(workspace.root / ".dvcignore", DVCIGNORE)
    git.commit(workspace, [workspace.root], "Start a rarewatch workspace")
    return workspace
