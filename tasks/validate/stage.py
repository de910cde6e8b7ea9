"""The validate stage: refuse a dataset that breaks its spec, and record the audit of one that does not."""

import json
from itertools import islice

from ...errors import RarewatchError
from ..dataset import REJECTED, Dataset
from ..files import write_json
from ..workspace import Workspace
from .audit import audit
from .stored import Check, Validation

_SHOWN = 5


def validate(workspace: Workspace, name: str) -> list[str]:
    """Returns the notices that the user should see."""
    dataset = Dataset(workspace, name)
    checks = _run_checks(dataset)
    if failures := _failures(checks):
        advice = f"Correct the files in data/raw/{name}/ or, if they are right, data/specs/{name}.yaml, and run again."
        raise RarewatchError("\n  ".join([f"{name} failed validation:", *failures]) + f"\n{advice}")
    with (dataset.folder / REJECTED).open(encoding="utf-8") as lines:
        first_rejected = [json.loads(line) for line in islice(lines, _SHOWN)]
    spec = dataset.spec
    validation = Validation(
        format=1,
        title=spec.title,
        source=spec.source,
        citation=spec.citation,
        terms=spec.terms,
        generated=spec.generated,
        subset=dataset.subset,
        published_rows=max(spec.published_rows, default=None),
        fingerprint=dataset.fingerprint,
        features=len(dataset.features),
        normal=dataset.normal,
        class_counts=dataset.class_counts,
        left_out=dataset.left_out,
        files=dataset.files,
        first_rejected=first_rejected,
        notes=dataset.notes,
        audit=audit(dataset),
        checks=checks,
    )
    write_json(workspace.validation(name), validation.model_dump())
    return validation.notices


def failed_checks(dataset: Dataset) -> list[str]:
    """Why the stage would refuse these rows."""
    return _failures(_run_checks(dataset))


def _run_checks(dataset: Dataset) -> list[Check]:
    # Great Expectations takes seconds to import, which readers of this stage's output should not pay.
    from .checks import run_checks

    return run_checks(dataset)


def _failures(checks: list[Check]) -> list[str]:
    lines = [check.message for check in checks if check.critical and not check.passed]
    return lines if len(lines) <= _SHOWN else [*lines[:_SHOWN], f"and {len(lines) - _SHOWN} more checks"]
