"""The ingest stage: a dataset's raw files become one typed Parquet table, in bounded memory."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import RarewatchError
from ..dataset import MANIFEST, REJECTED, ROWS, Manifest, SourceFile
from ..files import replacing, write_json
from ..reading import Batch, Source
from ..reading.fitting import fit_spec
from ..specs import load_spec
from ..workspace import Workspace
from .intake import Intake, Progress, raw_sources

# Readers hold one row group at a time.
_ROW_GROUP_BYTES = 2**25


def ingest(workspace: Workspace, name: str, progress: Progress | None = None) -> Manifest:
    spec = load_spec(workspace, name)
    batch_of = raw_sources(workspace.raw(name), spec)
    if not batch_of:
        raise RarewatchError(
            f"{workspace.raw(name)} holds no data files. Fetch them with `dvc pull`, or `rarewatch data add {name}`."
        )
    spec, notes = fit_spec(spec, list(batch_of))
    return store_rows(Intake(spec, list(batch_of), progress), batch_of, notes, workspace.parquet(name))


def store_rows(intake: Intake, batch_of: dict[Source, int], notes: list[str], target: Path) -> Manifest:
    spec = intake.spec
    with replacing(target) as folder:
        folder.mkdir()
        _write_rows(_row_groups(_log_rejected(intake.batches(), folder / REJECTED)), folder / ROWS)
        starts = accumulate((tally.kept for tally in intake.tallies.values()), initial=0)
        files = [
            SourceFile(
                name=source.name,
                batch=batch_of[source],
                first_row=start,
                rows=tally.kept,
                rejected=tally.rejected,
                blank=tally.skipped,
                side=intake.side(tally),
            )
            for (source, tally), start in zip(intake.tallies.items(), starts, strict=False)
        ]
        with (folder / ROWS).open("rb") as rows:
            fingerprint = hashlib.file_digest(rows, "sha256")
        fingerprint.update(json.dumps([spec.features, spec.label.normal]).encode())
        manifest = Manifest(
            format=1,
            fingerprint=fingerprint.hexdigest(),
            class_counts=dict(intake.class_counts.most_common()),
            missing=intake.missing,
            files=files,
            notes=notes + intake.notes(),
            spec=spec,
        )
        write_json(folder / MANIFEST, manifest.model_dump(exclude_defaults=True))
    return manifest


def _log_rejected(batches: Iterable[Batch], path: Path) -> Iterator[pa.Table]:
    with path.open("w", encoding="utf-8") as log:
        for batch in batches:
            for row in batch.rejected:
                log.write(json.dumps({"file": batch.source, "line": row.line, "reason": row.reason}) + "\n")
            yield batch.table


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    group, size = [], 0
    for table in filter(len, tables):
        group.append(table)
        size += table.get_total_buffer_size()
        if size >= _ROW_GROUP_BYTES:
            yield pa.concat_tables(group)
            group, size = [], 0
    if group:
        yield pa.concat_tables(group)


def _write_rows(groups: Iterator[pa.Table], path: Path) -> None:
    first = next(groups)
    text = [field.name for field in first.schema if field.type == pa.string()]
    # Dictionaries and statistics for numbers are most of the default writer's time, and no reader here uses them.
    options: dict[str, Any] = {"use_dictionary": text, "write_statistics": False, "write_batch_size": 2**16}
    with pq.ParquetWriter(path, first.schema, **options) as writer:
        for group in chain([first], groups):
            writer.write_table(group, row_group_size=len(group))
