"""Listing versions, and recording the next."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from .. import dvc
from ..params import Params
from ..promotion import read_decisions
from ..schema import parse
from ..specs import DEMO, added_names
from ..train.own import own_file
from ..workspace import Workspace
from . import git
from .snapshot import CHANGES, Changes, Snapshot, read_changes

_REPORTS = ("index.html", "summary.json", "timings.json", "metrics.json", "promotion.json", CHANGES, "plots")


@dataclass(frozen=True)
class Version:
    number: int
    commit: str
    time: datetime
    datasets: dict[str, Snapshot]


def history(workspace: Workspace) -> list[Version]:
    """Every commit, by a scheduled run or by hand, that holds a new lock file and its reports. Oldest first."""
    if not git.succeeds(workspace, "rev-parse", "--verify", "HEAD"):
        return []
    # From an old version, the way back to the later ones is what a user looks for.
    tips = ["HEAD"] if git.on_branch(workspace) else ["HEAD", "--branches"]
    options = "--reverse", "--date-order", "--no-show-signature", "--format=%h %cI"
    log = [line.split() for line in git.text(workspace, "log", *options, *tips, "--", "dvc.lock").splitlines()]
    stored = git.contents(workspace, [commit for commit, _ in log], workspace.reports / CHANGES)
    versions = []
    for (commit, time), content in zip(log, stored, strict=True):
        if content:
            changes = parse(Changes, json.loads(content), f"reports/{CHANGES} in commit {commit}")
            versions.append(Version(len(versions) + 1, commit, datetime.fromisoformat(time), changes.current))
    return versions


def unversioned_batches(workspace: Workspace, versions: list[Version]) -> Iterator[tuple[str, str]]:
    """The dataset and the files of each batch that its latest version lacks."""
    from ..ingest.ledger import raw_batches
    from ..report.wording import listed

    latest = {name: snapshot for version in versions for name, snapshot in version.datasets.items()}
    for name in added_names(workspace):
        # A member of an archive is named after the archive, as if that were a folder.
        sources = map(PurePosixPath, latest[name].files if name in latest else ())
        held = {str(path) for source in sources for path in (source, *source.parents)}
        for batch in raw_batches(workspace.raw(name)) if name != DEMO else ():
            if batch and held.isdisjoint(batch):
                yield name, listed(batch)


def settings(workspace: Workspace, params: Params) -> list[Path]:
    """The files that a user edits and a run reads. A version holds them as its run read them."""
    specs = [workspace.spec(name) for name in params.datasets if name != DEMO]
    own = [workspace.root / file for entry in params.model.values() if (file := own_file(entry.estimator))]
    inside = [file for file in own if file.resolve().is_relative_to(workspace.root.resolve())]
    return [workspace.params, workspace.root / "dvc.yaml", *specs, *inside]


def raw_pointers(workspace: Workspace, params: Params) -> list[Path]:
    return [dvc.pointer(workspace.raw(name)) for name in params.datasets if name != DEMO]


def record_version(workspace: Workspace, params: Params) -> Version | None:
    """Commit what the pipeline has made, unless the last commit has it all."""
    decisive = [workspace.root / "dvc.lock", *raw_pointers(workspace, params)]
    if not git.changed(workspace, decisive):
        return None
    paths = [*decisive, *settings(workspace, params), *(workspace.reports / name for name in _REPORTS)]
    paths += [dvc.pointer(workspace.champions), workspace.raw(DEMO).parent / ".gitignore"]
    git.commit(workspace, paths, _message(workspace, params))
    return history(workspace)[-1]


def _message(workspace: Workspace, params: Params) -> str:
    sizes = ", ".join(f"{name} with {now.rows:,} rows" for name, now in read_changes(workspace).current.items())
    body = [f"{name}: {decision.headline}" for name, decision in read_decisions(workspace).items()]
    if edited := git.changed(workspace, settings(workspace, params)):
        body.append(f"Run with new or edited settings: {', '.join(file.name for file in edited)}.")
    return "\n\n".join([f"Version {len(history(workspace)) + 1}: {sizes}", *body])
