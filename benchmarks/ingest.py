"""Ingest against `pandas.read_csv(...).to_parquet(...)`, side by side, on generated CSV in CIC-IDS2017's layout.

    python benchmarks/ingest.py [--megabytes 300 3000] [--repeats 3]

Each side runs in a process of its own, imports included.
"""

import argparse
import shutil
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import measure

NAME = "cic-ids2017"
TILE_ROWS = 100_000

SIDES = {
    "rarewatch": """
from pathlib import Path
from rarewatch.tasks.ingest import ingest
from rarewatch.tasks.workspace import Workspace
print(ingest(Workspace(Path.cwd()), "cic-ids2017").files[0].rows)
""",
    "pandas": """
import pandas
frame = pandas.read_csv("data/raw/cic-ids2017/flows.csv")
frame.to_parquet("pandas.parquet")
print(len(frame))
""",
}


def write_flows(root: Path, megabytes: int) -> None:
    """Counts, long decimals, many zeros and a few infinities, in about the published files' proportions."""
    import numpy as np
    import pandas as pd
    from rarewatch.tasks.specs import built_in_path, read_spec
    from rarewatch.tasks.workspace import Workspace

    workspace, spec, random = Workspace(root), read_spec(built_in_path(NAME)), np.random.default_rng(0)
    columns = {}
    for name in spec.features:
        values = random.lognormal(6, 2.5, TILE_ROWS) * (random.random(TILE_ROWS) < 0.6)
        if "Flag" in name or "Bulk" in name:
            columns[name] = random.binomial(1, 0.1, TILE_ROWS)
        else:
            columns[name] = values if name.endswith(("Mean", "Std", "/s", "Variance", "Size")) else values.astype(int)
    columns["Flow Bytes/s"][::1000] = np.inf
    tile = pd.DataFrame(columns | {"Label": random.choice(spec.classes, TILE_ROWS)})
    header, rows = tile.to_csv(index=False, float_format="%.10g").replace("inf", "Infinity").encode().split(b"\n", 1)

    workspace.raw(NAME).mkdir(parents=True)
    workspace.spec(NAME).parent.mkdir()
    shutil.copy(built_in_path(NAME), workspace.spec(NAME))
    with (workspace.raw(NAME) / "flows.csv").open("wb") as file:
        file.write(header + b"\n")
        while file.tell() < megabytes * 1e6:
            file.write(rows)


def compare(megabytes: int, repeats: int) -> None:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_flows, root, megabytes).result()
        size = (root / "data" / "raw" / NAME / "flows.csv").stat().st_size / 1e6
        turns = [
            {side: measure([sys.executable, "-c", code], root) for side, code in SIDES.items()} for _ in range(repeats)
        ]
    runs = {side: [run for turn in turns if (run := turn[side])] for side in SIDES}
    seconds = {side: statistics.median(run.seconds for run in found) for side, found in runs.items() if found}
    for side, found in runs.items():
        if not found:
            print(f"| {size:,.0f} MB | | {side} | failed | | | |")
            continue
        cpu_seconds = statistics.median(run.cpu_seconds for run in found)
        speed = f"{seconds['pandas'] / seconds[side]:.2f}×" if "pandas" in seconds else ""
        print(
            f"| {size:,.0f} MB | {int(found[0].output):,} | {side} | {seconds[side]:.1f} | {cpu_seconds:.1f} "
            f"| {max(run.peak_megabytes for run in found):,.0f} MB | {speed} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--repeats", type=int, default=3, help="turns of each side; the median is shown")
    arguments = parser.parse_args()
    print("| CSV | Rows | Reader | Seconds | CPU seconds | Peak memory | Speed |\n|--:|--:|---|--:|--:|--:|--:|")
    for megabytes in arguments.megabytes:
        compare(megabytes, arguments.repeats)


if __name__ == "__main__":
    main()
