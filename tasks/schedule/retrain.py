"""One scheduled run. Each step can be repeated, so the next run finishes one that was cut off anywhere."""

from dataclasses import dataclass, field
from pathlib import Path

from ...errors import RarewatchError
from .. import dvc
from ..check import preflight
from ..dropped import LEDGER, fence, lift_fence
from ..ingest.ledger import unrecorded_files
from ..params import Params, load_params
from ..reading.sources import is_data
from ..report.wording import counted, listed
from ..specs import DEMO
from ..versions import git
from ..versions.history import Version, raw_pointers, record_version, settings
from ..workspace import Workspace
from .admit import Tell, admit, dropped_files, recorded_files, refuse_rewritten, restore_appended, untracked_changes
from .arriving import still_arriving
from .turn import in_turn


@dataclass(frozen=True)
class Outcome:
    version: Version | None = None
    # One for each batch that was set aside. Any of them fails the run.
    refusals: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        made = [f"Recorded version {self.version.number} as commit {self.version.commit}."] if self.version else []
        return "\n".join([*self.refusals, *made]) or "Nothing new, so no version was made."


def retrain(workspace: Workspace, settle_seconds: float, tell: Tell) -> Outcome:
    with in_turn(workspace, tell):
        _require_branch(workspace)
        lift_fence(workspace)
        params = load_params(workspace)
        names = [name for name in params.datasets if name != DEMO]
        tell(f"Looking for new files of {listed(names)}" if names else "Only the demo is selected in params.yaml.")
        # Bad settings are found before any file is judged by them.
        preflight(workspace, params)
        for name in names:
            restore_appended(workspace, name, settle_seconds, tell)
        _mention_strays(workspace, params, tell)
        if "clean" not in params.splits:
            tell("No champion can change, since `splits` in params.yaml lacks `clean`. Add it.")

        dropped = {file for name in names for file in dropped_files(workspace, name)}
        if dropped and settle_seconds:
            tell(f"Found {counted(len(dropped), 'new file')}. Each must stay unchanged for {settle_seconds:g} s.")
        documents = {name: _documents(workspace.raw(name)) for name in names}
        arriving = still_arriving(dropped.union(*documents.values()), settle_seconds)
        admissions = [admit(workspace, name, arriving, dropped - arriving, tell) for name in names]
        refusals = [refusal for each in admissions for refusal in each.refusals]

        admitted = {name: recorded_files(workspace.raw(name)) for name in names}
        for name, files in documents.items():
            admitted[name] += [file.relative_to(workspace.raw(name)).as_posix() for file in files - arriving]
        try:
            with fence(workspace, admitted):
                # Also after a refusal, since a bare `dvc repro` may have pointed DVC at the bad files.
                _track(workspace, names)
                # One source of bad files must not hold up the other datasets for ever.
                if refusals and not any(each.taken for each in admissions):
                    return Outcome(refusals=refusals)
                return Outcome(_reproduce(workspace, params), refusals)
        except BaseException:
            for refusal in refusals:
                tell(refusal)
            raise


def _track(workspace: Workspace, names: list[str]) -> None:
    for name in names:
        if changes := untracked_changes(workspace, name):
            refuse_rewritten(workspace, name, changes)
            dvc.track(workspace, workspace.raw(name))


def _reproduce(workspace: Workspace, params: Params) -> Version | None:
    before = {path: path.read_bytes() for path in (*settings(workspace, params), *raw_pointers(workspace, params))}
    dvc.reproduce(workspace)
    edited = [path.name for path, content in before.items() if path.read_bytes() != content]
    if edited or load_params(workspace) != params:
        raise RarewatchError(f"{', '.join(edited) or 'params.yaml'} changed during the run. The next one records it.")
    _require_branch(workspace)
    return record_version(workspace, params)


def _require_branch(workspace: Workspace) -> None:
    if reason := git.obstacle(workspace):
        raise RarewatchError(f"No version can be recorded: {reason}.")


def _documents(raw: Path) -> set[Path]:
    """Files such as a README, which hold no rows but belong to a version."""
    names = (file.relative_to(raw) for file in raw.rglob("*") if file.is_file())
    return {raw / name for name in names if not is_data(name) and not any(part[0] == "." for part in name.parts)}


def _mention_strays(workspace: Workspace, params: Params, tell: Tell) -> None:
    for path in sorted(workspace.raw(DEMO).parent.glob("[!.]*")):
        if path.name in (DEMO, *params.datasets) or path.suffix == ".dvc":
            continue
        if not (path / LEDGER).exists():
            tell(f"data/raw/{path.name} is not read: new files go in data/raw/NAME/, for a dataset in params.yaml.")
        elif unrecorded_files(path):
            tell(f"data/raw/{path.name} has new files, which are not read. Add it to `datasets` in params.yaml.")
