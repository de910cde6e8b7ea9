"""A run with other datasets, models or seeds. It happens in a side workspace, so the real one stays as it is."""

import os
import shutil
from pathlib import Path
from typing import Any

from .. import dvc
from ..check import preflight
from ..dropped import LEDGER
from ..files import replacing, scratch_folder, write_bytes, write_text
from ..params import edited_params, parse_params
from ..promotion.decide import TRIAL
from ..schema import yaml_text
from ..specs import DEMO
from ..train.cache import share_cache
from ..train.own import own_file
from ..versions.history import settings
from ..workspace import Workspace
from .admit import Tell, recorded_files
from .turn import in_turn

_DVC_CONFIG = "[core]\nanalytics = False\ncheck_update = False\nno_scm = True\nsite_cache_dir = site\n"


def trial(workspace: Workspace, selection: dict[str, list[Any]], name: str, tell: Tell) -> Workspace:
    """Train on the files that have been taken in. Returns a folder that holds nothing but the `reports`."""
    result = Workspace(workspace.scratch / "trials" / name)
    with in_turn(workspace, tell), scratch_folder(workspace.scratch) as folder:
        document = edited_params(workspace.params, selection)
        params = parse_params(document)
        preflight(workspace, params)
        side = Workspace(folder / "trial")
        copied = settings(workspace, params)
        for file in (*copied, workspace.root / ".dvcignore"):
            write_bytes(side.root / file.relative_to(workspace.root), file.read_bytes())
        for model, entry in params.model.items():
            if (file := own_file(entry.estimator)) and workspace.root / file not in copied:
                document["model"][model]["estimator"] = str(workspace.root / entry.estimator)
        write_text(side.params, yaml_text(document))
        write_text(side.root / ".dvc" / "config", _DVC_CONFIG)
        for dataset in set(params.datasets) - {DEMO}:
            _link_raw(workspace.raw(dataset), side.raw(dataset))
        share_cache(side, workspace)
        os.environ[TRIAL] = "1"
        try:
            with dvc.exclusive(side):
                dvc.reproduce(side)
        finally:
            del os.environ[TRIAL]
        with replacing(result.reports) as draft:
            shutil.copytree(side.reports, draft)
    return result


def _link_raw(source: Path, target: Path) -> None:
    for name in (LEDGER, *recorded_files(source)):
        if (source / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).symlink_to(source / name)
