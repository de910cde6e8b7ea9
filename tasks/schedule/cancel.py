"""Prefect cancels a run with an exception, and DVC then leaves its stage running in a workspace that is let go."""

from contextlib import suppress

import psutil

from .. import dvc
from ..workspace import Workspace


def reproduce(workspace: Workspace) -> None:
    try:
        dvc.reproduce(workspace)
    finally:
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "rarewatch stage " in " ".join(child.cmdline()):
                    child.kill()
