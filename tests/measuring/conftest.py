import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rarewatch.tasks.dataset import MANIFEST, REJECTED, ROWS
from rarewatch.tasks.files import write_json
from rarewatch.tasks.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def flows():
    """Distinct rows of overlapping classes, from {class: rows}."""

    def make(counts, seed=0):
        random = np.random.default_rng(seed)
        codes = random.permutation(np.repeat(np.arange(len(counts)), list(counts.values())))
        return pd.DataFrame(
            {
                "size": random.normal(codes, 1.5) + 100,
                "service": random.choice(["dns", "http", "ssh"], len(codes)),
                "label": np.array(list(counts))[codes],
            }
        )

    return make


@pytest.fixture(scope="session")
def store():
    """Store frames as the ingested dataset `flows`, one file and batch each. Keywords override its spec."""

    def write(workspace, *frames, sides=None, columns=None, normal=("normal",), classes=None, **spec):
        frame = pd.concat(frames, ignore_index=True)
        sides = sides or [None] * len(frames)
        kinds = {"f": "number", "M": {"type": "time", "left_out": "a timestamp"}}
        inferred = {name: kinds.get(frame[name].dtype.kind, "text") for name in frame if not name.startswith("label")}
        counts = frame["label"].value_counts().to_dict()
        label = {"column": "label", "normal": list(normal), "detail": "label_detail" in frame}
        starts = np.cumsum([0, *map(len, frames)]).tolist()
        manifest = {
            "format": 1,
            "fingerprint": "0123456789abcdef" * 4,
            "class_counts": counts,
            "missing": {name: int(frame[name].isna().sum()) for name in inferred},
            "files": [
                {"name": f"{i}.csv", "batch": i, "first_row": starts[i], "rows": len(part), "side": sides[i]}
                | {"rejected": 0, "blank": 0}
                for i, part in enumerate(frames)
            ],
            "notes": [],
            "spec": {
                "format": 1,
                "name": "flows",
                "title": "Flows",
                "files": [{"name": side, "side": side} for side in sides if side],
                "label": label | {"classes": {name: [] for name in (*normal, *(classes or counts))}},
                "columns": inferred | (columns or {}),
                **spec,
            },
        }
        folder = workspace.parquet("flows")
        write_json(folder / MANIFEST, manifest)
        table = pa.Table.from_pandas(frame, preserve_index=False)
        pq.write_table(table, folder / ROWS, row_group_size=250)
        (folder / REJECTED).touch()
        return frame

    return write
