"""`rarewatch run`: choose what to compare, then reproduce the pipeline."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from . import dvc
from .check import preflight
from .files import write_bytes, write_text
from .params import edited_params, parse_params
from .schema import yaml_text
from .workspace import Workspace


def run(
    workspace: Workspace, selection: dict[str, list[Any]], checking: AbstractContextManager[Any] | None = None
) -> None:
    """`checking` is entered for the checks that come before any stage, which can take seconds."""
    with dvc.exclusive(workspace):
        document = edited_params(workspace.params, selection)
        params = parse_params(document)
        with checking or nullcontext():
            preflight(workspace, params)
        # DVC points at whatever it finds in data/raw before any stage has read it, even a corrupt file.
        pointers = [dvc.pointer(workspace.raw(name)) for name in params.datasets]
        before = {path: path.read_bytes() for path in pointers if path.is_file()}
        if selection:
            before[workspace.params] = workspace.params.read_bytes()
            write_text(workspace.params, yaml_text(document))
        try:
            dvc.reproduce(workspace)
        except BaseException as failure:
            # After Ctrl-C, or once the data has passed, the next run should resume this selection.
            if isinstance(failure, KeyboardInterrupt):
                before.pop(workspace.params, None)
            if getattr(failure, "stage", None) not in ("train", "promote", "report"):
                for path, content in before.items():
                    if path.read_bytes() != content:
                        write_bytes(path, content)
            raise
