"""Time and peak memory of the validate and split stages, at one size and at ten times that.

python benchmarks/scaling.py [--rows 300000]
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import csv
from rarewatch.tasks.dataset import Dataset
from rarewatch.tasks.files import write_text
from rarewatch.tasks.ingest import ingest
from rarewatch.tasks.params import SplitParams
from rarewatch.tasks.schema import yaml_text
from rarewatch.tasks.split import split
from rarewatch.tasks.validate import validate
from rarewatch.tasks.validate.audit import audit
from rarewatch.tasks.workspace import Workspace

NAME = "generated"
NUMBERS = [f"count_{index}" for index in range(40)]
CLASS_SHARES = {"normal": 0.7, "dos": 0.25, "scan": 0.049, "rare": 0.001}
ROWS_A_FILE = 100_000
STEPS = {
    "validate, with the audit": lambda workspace: validate(workspace, NAME),
    "audit alone": lambda workspace: audit(Dataset(workspace, NAME)),
    "split clean": lambda workspace: split(workspace, NAME, "clean", SplitParams()),
    "split paper": lambda workspace: split(workspace, NAME, "paper", SplitParams()),
    "split time": lambda workspace: split(workspace, NAME, "time", SplitParams()),
}


def prepare(workspace: Workspace, rows: int) -> None:
    """Ingest generated flows, of which a fifth repeat another."""
    workspace.raw(NAME).mkdir(parents=True)
    random = np.random.default_rng(0)
    for start in range(0, rows, ROWS_A_FILE):
        size = min(ROWS_A_FILE, rows - start)
        columns = {name: random.geometric(0.02, size) for name in NUMBERS}
        columns["service"] = random.choice(["dns", "http", "ssh"], size)
        columns["class"] = random.choice(list(CLASS_SHARES), size, p=list(CLASS_SHARES.values()))
        table = pa.table(columns).take(np.arange(size) * 4 // 5)
        table = table.append_column("start", pa.array(np.datetime64("2024-01-01T00:00:00") + start + np.arange(size)))
        csv.write_csv(table, workspace.raw(NAME) / f"{start:012}.csv")
    spec = {
        "format": 1,
        "name": NAME,
        "title": "Generated flows",
        "origin": "generated",
        "label": {"column": "class", "normal": ["normal"], "classes": {name: [] for name in CLASS_SHARES}},
        "time": "start",
        "columns": {name: {"min": 0} for name in NUMBERS}
        | {"service": "text", "start": {"type": "time", "left_out": "a timestamp"}},
    }
    write_text(workspace.spec(NAME), yaml_text(spec))
    ingest(workspace, NAME)


def measure(step: str, workspace: Workspace) -> tuple[float, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    STEPS[step](workspace)
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.perf_counter() - wall, time.process_time() - cpu, peak_megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=300_000)
    smaller = parser.parse_args().rows
    print("| Step | Generated rows | Seconds | CPU seconds | Peak memory, MB |\n|---|--:|--:|--:|--:|")
    # A process a step, so that each peak is that step's own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for rows in (smaller, 10 * smaller):
            with TemporaryDirectory() as folder:
                workspace = Workspace(Path(folder))
                pool.submit(prepare, workspace, rows).result()
                for step in STEPS:
                    wall, cpu, peak = pool.submit(measure, step, workspace).result()
                    print(f"| {step} | {rows:,} | {wall:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
