"""Trying new files by themselves, as the ingest and validate stages would, before they join a dataset."""

from collections.abc import Sequence

from ...errors import RarewatchError
from ..dataset import Dataset
from ..files import scratch_folder
from ..reading import Source
from ..reading.values import listed
from ..specs import Spec
from ..workspace import Workspace
from .infer.classes import sounds_normal
from .intake import Intake
from .stage import store_rows


def check_batch(workspace: Workspace, name: str, fitted: Spec, sources: Sequence[Source]) -> None:
    from ..validate.stage import failed_checks

    intake = Intake(fitted, sources)
    with scratch_folder(workspace.scratch) as folder:
        store_rows(intake, dict.fromkeys(sources, 1), [], Workspace(folder).parquet(name))
        check_classes(intake)
        if failures := failed_checks(Dataset(Workspace(folder), name)):
            raise RarewatchError("\n  ".join([f"The new files of {name} failed validation:", *failures]))


def check_classes(intake: Intake) -> None:
    spec, files = intake.spec, listed([source.name for source in intake.tallies], most=3)
    if intake.new_classes and not spec.own:
        raise RarewatchError(
            f"{files}: {spec.title} has no class {listed(intake.new_classes)}. Its classes are in {spec.where}. "
            "To use these files as they are, add them under a name of your own."
        )
    if doubtful := list(filter(sounds_normal, intake.new_classes)):
        raise RarewatchError(
            f"{files}: the new class {listed(doubtful)} sounds normal, but would count as an attack. "
            "Name it with --normal, or list it under `classes` in the spec."
        )
