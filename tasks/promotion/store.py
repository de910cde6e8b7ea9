"""data/champions/: the models in use, and under .history/ their forerunners. DVC tracks it as one output.

A switch writes the record, then swaps the folder. `settle` finishes one that was cut off between the two.
"""

import filecmp
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...errors import RarewatchError
from .. import dvc
from ..files import replacing, write_json, write_text
from ..fingerprint import digest, file_digest
from ..workspace import Workspace
from .record import Entrant, Record, read_record, record_path

KEPT_MODELS = 6  # the one in use, and five to roll back to


def kept(workspace: Workspace, dataset: str, entrant: Entrant) -> Path:
    """A folder with `model/`, and the keys of the rows that it learnt from."""
    return workspace.champion_history(dataset) / entrant.id


def entrant_in(folder: Path) -> Entrant:
    from ..model_card import ModelCard

    card = ModelCard.read(folder)
    return Entrant(id=card.id, model=card.origin.model, seed=card.origin.seed)


def weights_in(folder: Path) -> str | None:
    """Unlike a model's id, this stays the same under another false-alarm budget. None for a damaged model."""
    from ..model_card import ModelCard

    with suppress(RarewatchError):
        return digest(ModelCard.read(folder).model_dump(include={"files", "state"}))
    return None


def save(workspace: Workspace, dataset: str, record: Record) -> Record:
    line = record.line[-KEPT_MODELS:]
    wanted = {entrant.id for entrant in line}
    shortfall = {id_: amounts for id_, amounts in record.shortfall.items() if id_ in wanted}
    record = record.model_copy(update={"line": line, "shortfall": shortfall})
    write_json(record_path(workspace, dataset), record.model_dump())
    if record.in_use and not _is_installed(workspace, dataset, record.in_use):
        with replacing(workspace.champion(dataset)) as draft:
            shutil.copytree(kept(workspace, dataset, record.in_use) / "model", draft, copy_function=shutil.copyfile)
    for folder in workspace.champion_history(dataset).glob("[!.]*/"):
        if folder.name not in wanted:
            shutil.rmtree(folder)
    return record


def settle(workspace: Workspace, dataset: str) -> Record:
    """The record, once the folder agrees with it. A whole model that a user has put there counts as the champion."""
    record = read_record(workspace, dataset)
    if record.in_use and _is_installed(workspace, dataset, record.in_use):
        return record
    found = None
    with suppress(RarewatchError):
        found = entrant_in(workspace.champion(dataset))
    if found and not kept(workspace, dataset, found).is_dir():
        with replacing(kept(workspace, dataset, found)) as draft:
            shutil.copytree(workspace.champion(dataset), draft / "model")
        record = record.model_copy(update={"line": [*record.line, found]})
    return save(workspace, dataset, record) if record.line else record


def _is_installed(workspace: Workspace, dataset: str, entrant: Entrant) -> bool:
    source = kept(workspace, dataset, entrant) / "model"
    names = [file.name for file in source.iterdir()]
    return filecmp.cmpfiles(source, workspace.champion(dataset), names, shallow=False)[0] == names


@contextmanager
def tracked(workspace: Workspace) -> Iterator[None]:
    """Bring the champions back if they are missing, and afterwards give DVC whatever has changed."""
    pointer, seen = dvc.pointer(workspace.champions), workspace.scratch / "tracked-champions"
    if pointer.is_file() and not workspace.champions.is_dir():
        _check_out(workspace)
    yield

    def state() -> str:
        files = [pointer, *sorted(workspace.champions.glob(".history/*/record.json"))]
        return digest([file_digest(file) for file in files if file.is_file()])

    # Importing DVC would be most of a run that has nothing to do.
    if workspace.champions.is_dir() and not (seen.is_file() and seen.read_text() == state()):
        with dvc.opened(workspace) as repo:
            repo.add(str(workspace.champions), relink=False)
        write_text(seen, state())


def _check_out(workspace: Workspace) -> None:
    pointer = dvc.pointer(workspace.champions)
    with suppress(RarewatchError), dvc.opened(workspace) as repo:
        has_remote = bool(repo.config["remote"])
        repo.checkout([str(pointer)], allow_missing=True)
        if workspace.champions.is_dir() or not has_remote:
            return  # with no remote there is nothing to fetch, as in a clone that trains from scratch
    raise RarewatchError(
        "data/champions is tracked by DVC but is not here, so a new model cannot be compared with the one in use. "
        f"Fetch it with `dvc pull`, or delete data/{pointer.name} to start afresh."
    )
