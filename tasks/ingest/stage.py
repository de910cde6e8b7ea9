"""The ingest stage: a dataset's CSV files become one typed Parquet table."""

import hashlib
from collections import Counter
from collections.abc import Callable

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from ..dataset import MANIFEST, REJECTED, ROWS, Manifest, SourceFile
from ..files import replacing, write_json
from ..specs import LABEL, LABEL_DETAIL, load_spec
from ..workspace import Workspace

_TYPES = {"number": pa.float64(), "text": pa.string(), "time": pa.timestamp("us")}


def ingest(workspace: Workspace, name: str, progress: Callable[[int, int], None] | None = None) -> Manifest:
    spec = load_spec(workspace, name)
    classes = {fine: name for name, names in spec.label.classes.items() for fine in (name, *names)}
    types = {name: _TYPES[column.type] for name, column in spec.columns.items()}
    tables, files = [], []
    for path in sorted(workspace.raw(name).iterdir()):
        raw = csv.read_csv(
            path,
            csv.ReadOptions(column_names=spec.headerless[0] if spec.headerless else None),
            convert_options=csv.ConvertOptions(column_types=types, strings_can_be_null=True),
        )
        fine = raw[spec.label.column]
        table = raw.select(list(types)).append_column(LABEL, pa.array([classes[name] for name in fine.to_pylist()]))
        side = next((file.side for file in spec.files if path.name.startswith(file.name)), None)
        first = sum(map(len, tables))
        files.append(
            SourceFile(name=path.name, batch=1, first_row=first, rows=len(table), rejected=0, blank=0, side=side)
        )
        tables.append(table.append_column(LABEL_DETAIL, fine) if spec.label.detail else table)
    table = pa.concat_tables(tables)
    with replacing(workspace.parquet(name)) as folder:
        folder.mkdir()
        pq.write_table(table, folder / ROWS)
        (folder / REJECTED).touch()
        manifest = Manifest(
            format=1,
            fingerprint=hashlib.sha256((folder / ROWS).read_bytes()).hexdigest(),
            class_counts=dict(Counter(table[LABEL].to_pylist()).most_common()),
            missing={name: table[name].null_count for name in spec.features},
            files=files,
            notes=[],
            spec=spec,
        )
        write_json(folder / MANIFEST, manifest.model_dump(exclude_defaults=True))
    return manifest
