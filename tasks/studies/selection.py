"""Narrowing an ingested dataset to the files and classes that a paper used."""

from collections import Counter
from fnmatch import fnmatch
from itertools import accumulate

import numpy as np
import pyarrow.parquet as pq

from ..dataset import MANIFEST, REJECTED, ROWS, Dataset, Manifest
from ..files import read_json, replacing, write_json
from ..fingerprint import digest
from ..schema import Strict
from ..specs import LABEL
from ..split.labels import Labels
from ..workspace import Workspace


class Selection(Strict):
    files: list[str]  # lower-case patterns of a file's path, to which `/` is prefixed
    classes: list[str]


def select(workspace: Workspace, name: str, selection: Selection) -> None:
    """Keep the paper's classes, and its files if they hold all of those. Otherwise any file will have to do."""
    dataset = Dataset(workspace, name)
    labels = Labels.read(dataset.batches([LABEL]))
    named = [any(fnmatch(f"/{file.name.lower()}", pattern) for pattern in selection.files) for file in dataset.files]
    file_of = np.repeat(np.arange(len(named)), [file.rows for file in dataset.files])
    kept = labels.among(selection.classes)
    if labels.counts(in_files := kept & np.array(named)[file_of]).keys() == set(selection.classes):
        kept = in_files
    if kept.all() or not kept.any():
        return
    sizes = np.bincount(file_of[kept], minlength=len(named)).tolist()
    files = [
        file.model_copy(update={"first_row": first, "rows": rows})
        for file, rows, first in zip(dataset.files, sizes, accumulate(sizes, initial=0), strict=False)
        if rows
    ]
    manifest = Manifest.model_validate(read_json(dataset.folder / MANIFEST))
    with replacing(dataset.folder) as draft:
        draft.mkdir()
        missing, start = Counter(dict.fromkeys(dataset.features, 0)), 0
        with pq.ParquetWriter(draft / ROWS, pq.read_schema(dataset.folder / ROWS)) as writer:
            for batch in dataset.batches():
                rows = batch.filter(kept[start : start + len(batch)])
                start += len(batch)
                missing.update({column: rows[column].null_count for column in dataset.features})
                if len(rows):
                    writer.write_batch(rows)
        (draft / REJECTED).write_bytes((dataset.folder / REJECTED).read_bytes())
        changes = {
            "fingerprint": digest([dataset.fingerprint, [file.name for file in files], sorted(selection.classes)]),
            "class_counts": labels.counts(kept),
            "missing": dict(missing),
            "files": files,
        }
        write_json(draft / MANIFEST, manifest.model_copy(update=changes).model_dump(exclude_defaults=True))
