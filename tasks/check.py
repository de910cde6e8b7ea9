"""The first stage: refuse what would fail later, and fingerprint each stage's code."""

from ..errors import RarewatchError, did_you_mean
from ..models.catalog import MODULES
from .dvc import tracked_files
from .files import sweep_partials, write_text
from .fingerprint import code_fingerprint, digest
from .params import Params, load_params
from .specs import DEMO, added_names, built_in_names, load_spec
from .train.champion import restore_champion
from .workspace import Workspace

STAGE_CODE = {
    "demo": ["tasks.ingest.demo", "tasks.specs.demo"],
    "ingest": ["tasks.ingest"],
    "validate": ["tasks.validate"],
    "split": ["tasks.split"],
    "train": ["flows.train", *MODULES.values()],
    "report": ["tasks.report"],
}


def check(workspace: Workspace) -> None:
    params = load_params(workspace)
    preflight(workspace, params)
    for folder in (workspace.root / "data", workspace.reports, workspace.scratch):
        sweep_partials(folder)
    for stage, modules in STAGE_CODE.items():
        write_text(workspace.code / stage, code_fingerprint(*modules) + "\n")
    for dataset in params.datasets:
        restore_champion(workspace, dataset)


def preflight(workspace: Workspace, params: Params) -> None:
    for dataset in params.datasets:
        _check_dataset(workspace, dataset, params.splits)
    known = sorted({*added_names(workspace), *built_in_names()})
    for name in params.split.unseen.keys() - known:
        raise RarewatchError(f"params.yaml: split.unseen: unknown dataset '{name}'. {did_you_mean(name, known)}")
    _check_models(workspace, params)


def _check_dataset(workspace: Workspace, name: str, splits: list[str]) -> None:
    spec = load_spec(workspace, name)
    if name != DEMO:
        _check_raw(workspace, name)
    for split in splits:
        if reason := spec.lacks_split(split):
            raise RarewatchError(f"{name} has no {split} split: {reason}. Choose another with --splits.")


def _check_raw(workspace: Workspace, name: str) -> None:
    raw = workspace.raw(name)
    if not raw.is_dir():
        raise RarewatchError(f"data/raw/{name} is missing. Bring it back with `dvc checkout` or `dvc pull`.")
    # Unasked, DVC would take a lost file for a new version of the data.
    lost = tracked_files(raw) - sum(path.is_file() for path in raw.rglob("*"))
    if lost > 0:
        raise RarewatchError(
            f"data/raw/{name} has lost {lost} of its files. Bring them back with `dvc checkout data/raw/{name}.dvc`, "
            f"or go on without them with `dvc add data/raw/{name}`."
        )


def _check_models(workspace: Workspace, params: Params) -> None:
    # This imports torch, which a run with nothing to do should not wait for: remember what has passed.
    passed = workspace.scratch / "checked-models"
    settings = params.model_dump(include={"model", "device"})
    verdict = digest([settings, code_fingerprint("tasks.train.estimators", *MODULES.values())])
    if params.device != "cuda" and passed.is_file() and passed.read_text() == verdict:
        return
    from .train.estimators import check_entry
    from .train.hardware import gpus

    gpus(params.device)
    for name, entry in params.model.items():
        check_entry(name, entry)
    write_text(passed, verdict)
