"""Specs as YAML files: the built-in ones, and a workspace's."""

from pathlib import Path

from ...errors import RarewatchError
from ..schema import parse, read_yaml
from ..workspace import Workspace
from .model import Spec

DEMO = "demo"
_BUILT_IN = Path(__file__).parent


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.yaml"))


def built_in_path(name: str) -> Path:
    return _BUILT_IN / f"{name}.yaml"


def read_spec(path: Path) -> Spec:
    return parse(Spec, read_yaml(path), path)


def added_names(workspace: Workspace) -> list[str]:
    return sorted(path.stem for path in workspace.spec(DEMO).parent.glob("*.yaml"))


def load_spec(workspace: Workspace, name: str) -> Spec:
    if workspace.spec(name).is_file():
        return read_spec(workspace.spec(name))
    if name == DEMO:
        # The pipeline writes the demo itself, so it counts as present before the first run.
        return read_spec(built_in_path(DEMO))
    if name in built_in_names():
        raise RarewatchError(f"The dataset '{name}' has not been added. Run `rarewatch data add {name}`.")
    known = ", ".join(sorted({*added_names(workspace), *built_in_names()}))
    raise RarewatchError(
        f"There is no dataset '{name}' (known: {known}). Add your own with `rarewatch data add {name} FILES`."
    )
