"""Taking in the files that were dropped into one dataset's raw folder: all of them as one batch, or none."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import RarewatchError
from .. import dvc
from ..dropped import close_used_batch
from ..ingest.batch import check_batch
from ..ingest.intake import batch_sources
from ..ingest.ledger import read_ledger, record_files, table_hashes, unrecorded_files
from ..reading.fitting import fit_spec
from ..reading.values import listed
from ..report.wording import counted
from ..specs import load_spec
from ..workspace import Workspace
from .appended import part_appended, still_growing
from .arriving import still_arriving
from .aside import REASON, finish_moves, set_aside

Tell = Callable[[str], None]


@dataclass
class Admission:
    taken: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def recorded_files(raw: Path) -> list[str]:
    return [name for batch in read_ledger(raw).batches for name in batch if (raw / name).is_file()]


def admit(workspace: Workspace, name: str, arriving: set[Path], ready: set[Path], tell: Tell) -> Admission:
    raw = workspace.raw(name)
    admission = Admission(refusals=[_refusal(workspace, name, folder) for folder in finish_moves(workspace, name)])
    if waiting := [file for file in unrecorded_files(raw) if raw / file in arriving]:
        tell(f"{name}: left for the next run, as still being copied in: {listed(waiting)}.")
    new = [file for file in unrecorded_files(raw) if raw / file in ready]
    if not new:
        return admission
    try:
        hashes = {file: table_hashes(raw / file, file) for file in new}
        repeats = _repeats(workspace, name, hashes)
        fresh = {file: hashes[file] for file in new if file not in repeats}
        if fresh:
            tell(f"{name}: checking {listed(list(fresh))}")
            _try(workspace, name, list(fresh))
    except ValueError as error:
        _rule_out_other_causes(workspace, name, error)
        admission.refusals.append(_refusal(workspace, name, set_aside(workspace, name, new, str(error))))
        return admission
    if repeats:
        reason = "\n".join(f"{file} has the same content as {twin}." for file, twin in repeats.items())
        folder = set_aside(workspace, name, list(repeats), reason)
        tell(f"{name}: moved to {folder.relative_to(workspace.root)}, as nothing new:\n{reason}")
    if fresh:
        record_files(raw, fresh)
        admission.taken = list(fresh)
        tell(f"{name}: took in {counted(len(fresh), 'file')}.")
    return admission


def dropped_files(workspace: Workspace, name: str) -> list[Path]:
    """The data files that are in no batch yet."""
    raw = workspace.raw(name)
    close_used_batch(workspace, name, more_to_come=True)
    return [raw / file for file in unrecorded_files(raw)]


def restore_appended(workspace: Workspace, name: str, settle_seconds: float, tell: Tell) -> None:
    """Give rows that were appended to earlier files a new one, and refuse any other change to those."""
    raw, changes = workspace.raw(name), untracked_changes(workspace, name)
    taken = _taken(raw)
    changed = [file for path in changes.get("modified", ()) if (file := workspace.root / path) in taken]
    for file in still_arriving(changed, settle_seconds):
        raise still_growing(file)
    for file in changed:
        if added := part_appended(file, taken[file][0], load_spec(workspace, name)):
            tell(f"{name}: moved the rows appended to {file.relative_to(raw)} into {added.relative_to(raw)}.")
    refuse_rewritten(workspace, name, untracked_changes(workspace, name) if changed else changes)


def refuse_rewritten(workspace: Workspace, name: str, changes: dict[str, list[str]]) -> None:
    """Whether to give up rows that earlier versions hold is not for an unattended run to say."""
    taken = _taken(workspace.raw(name))
    lost = [
        path
        for path in sorted([*changes.get("modified", ()), *changes.get("deleted", ())])
        if (file := workspace.root / path) in taken and not (file.is_file() and table_hashes(file) == taken[file])
    ]
    if lost:
        raise RarewatchError(
            f"Files that {name} already had were changed or removed: {listed(lost)}. If yours holds only new rows, "
            f"rename it. Then bring each old one back with `dvc checkout --force FILE`, "
            f"or accept the change with `dvc add data/raw/{name}`."
        )


def untracked_changes(workspace: Workspace, name: str) -> dict[str, list[str]]:
    """The paths in the raw folder that are added, modified or deleted since DVC last tracked it."""
    if not dvc.pointer(workspace.raw(name)).is_file():
        return {"added": [f"data/raw/{name}/"]}
    with dvc.opened(workspace) as repo:
        return repo.data_status([f"data/raw/{name}"], granular=True, with_renames=False)["uncommitted"]


def _taken(raw: Path) -> dict[Path, list[str]]:
    return {raw / file: hashes for batch in read_ledger(raw).batches for file, hashes in batch.items()}


def _repeats(workspace: Workspace, name: str, hashes: dict[str, list[str]]) -> dict[str, str]:
    """The new files whose every table the dataset has already, each with the name of a file that holds one."""
    if load_spec(workspace, name).label.column is None:
        return {}  # where the path is the class, equal rows under another path are not the same data
    raw = workspace.raw(name)
    batches = read_ledger(raw).batches
    holder = {table: file for batch in batches for file in batch if (raw / file).is_file() for table in batch[file]}
    repeats = {}
    for file, tables in hashes.items():
        if all(table in holder for table in tables):
            repeats[file] = holder[tables[0]]
        holder = dict.fromkeys(tables, file) | holder
    return repeats


def _try(workspace: Workspace, name: str, new: list[str] | None) -> None:
    """Read and validate the new files, or with None the old ones."""
    raw, spec = workspace.raw(name), load_spec(workspace, name)
    batch_of = batch_sources(raw, spec, [recorded_files(raw), new or []])
    if tried := [source for source, batch in batch_of.items() if batch == (2 if new else 1)]:
        check_batch(workspace, name, fit_spec(spec, list(batch_of))[0], tried)


def _rule_out_other_causes(workspace: Workspace, name: str, error: BaseException) -> None:
    kept = "The new files stay where they are."
    cause: BaseException | None = error
    while cause:
        # A damaged archive raises an OSError too, but with no number from the system.
        if isinstance(cause, OSError) and cause.errno:
            raise RarewatchError(f"{error} {kept}") from None
        cause = cause.__context__
    try:
        _try(workspace, name, None)
    except RarewatchError as control:
        raise RarewatchError(
            f"data/specs/{name}.yaml does not fit the files that {name} had before. {kept}\n{control}"
        ) from None


def _refusal(workspace: Workspace, name: str, folder: Path) -> str:
    reason = (folder / REASON).read_text("utf-8").strip()
    return f"{name}: a batch was set aside in {folder.relative_to(workspace.root)}.\n{reason}"
