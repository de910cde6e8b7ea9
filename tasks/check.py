"""The first stage: refuse what would fail later, and fingerprint each stage's code."""

from ..errors import RarewatchError, did_you_mean
from ..models.catalog import MODULES
from .dropped import prepare_raw
from .dvc import lost_files
from .files import write_text
from .fingerprint import code_fingerprint, digest
from .params import Params, load_params
from .recovery import sweep
from .specs import DEMO, added_names, built_in_names, load_spec
from .train.own import entries, own_sources
from .workspace import Workspace

STAGE_CODE = {
    "demo": ["tasks.ingest.demo", "tasks.specs.demo"],
    "ingest": ["tasks.ingest"],
    "validate": ["tasks.validate"],
    "split": ["tasks.split", "tasks.selected_splits"],
    "train": ["flows.train", "models.own", *MODULES.values()],
    "report": ["tasks.report"],
}


def check(workspace: Workspace) -> None:
    params = load_params(workspace)
    preflight(workspace, params)
    sweep(workspace)
    prepare_raw(workspace, params.datasets)
    models = entries(workspace, params)
    own = {"train": own_sources(models[name] for name in params.models)}
    for stage, modules in STAGE_CODE.items():
        write_text(workspace.code / stage, digest([code_fingerprint(*modules), own.get(stage)]) + "\n")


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
    lost, names = lost_files(workspace, raw)
    if lost:
        raise RarewatchError(
            f"data/raw/{name} has lost {lost} of its files{f', such as {names[0]}' if names else ''}. "
            f"Bring them back with `dvc checkout data/raw/{name}.dvc`, "
            f"or go on without them with `dvc add data/raw/{name}`."
        )


def _check_models(workspace: Workspace, params: Params) -> None:
    # This imports torch, which a run with nothing to do should not wait for: remember what has passed.
    passed = workspace.scratch / "checked-models"
    settings = params.model_dump(include={"model", "device"})
    models = entries(workspace, params)
    code = code_fingerprint("tasks.train.estimators", "models.own", *MODULES.values())
    verdict = digest([settings, code, own_sources(models.values())])
    needs_card = params.device == "cuda" and not params.ray.address
    if not needs_card and passed.is_file() and passed.read_text() == verdict:
        return
    from .train.estimators import check_entry
    from .train.hardware import gpus

    if needs_card:
        gpus(params.device)
    for name, entry in models.items():
        check_entry(name, entry)
    write_text(passed, verdict)
