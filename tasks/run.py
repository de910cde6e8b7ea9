"""`rarewatch run`: choose what to compare, then reproduce the pipeline."""

from typing import Any

from . import dvc
from .check import preflight
from .files import write_text
from .params import Params, edited_params
from .schema import parse, yaml_text
from .workspace import Workspace


def run(workspace: Workspace, selection: dict[str, list[Any]]) -> None:
    with dvc.exclusive(workspace):
        document = edited_params(workspace.params, selection)
        preflight(workspace, parse(Params, document, workspace.params.name))
        before = workspace.params.read_text(encoding="utf-8")
        if selection:
            write_text(workspace.params, yaml_text(document))
        try:
            dvc.reproduce(workspace)
        except dvc.StageFailedError as failure:
            # Bad data changes nothing. After a failure in training, the next run should resume this selection.
            if selection and failure.stage not in ("train", "report"):
                write_text(workspace.params, before)
            raise
