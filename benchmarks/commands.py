"""Every command's time and memory on generated flows, and again on ten times as many.

    python benchmarks/commands.py [--rows 22500]

It goes through a user's first two days with rarenet, in a new workspace for each size. Memory is that of the largest
single process. The service is timed by predict.py.
"""

import argparse
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import Run, measure

SCRIPTS = Path(sysconfig.get_path("scripts"))
PYTHON = {
    "Python: `load` and `predict`": "rarewatch.load('office').predict(pandas.read_csv('../monday.csv'))",
    "Python: `read`": "rarewatch.read('../monday.csv')",
}
STEPS = [
    "rarewatch --help",
    "rarewatch data add office ../monday.csv --label class",
    "rarewatch run --datasets office --models rarenet",
    "dvc repro",
    "rarewatch predict office ../monday.csv -o ../verdicts.csv",
    *PYTHON,
    "rarewatch explain office ../monday.csv --row 2000",
    "rarewatch explain office ../monday.csv",
    "rarewatch export office -o ../office.onnx",
    "rarewatch data add office ../tuesday.csv",
    "rarewatch schedule --once",
    "rarewatch promote office",
    "rarewatch rollback office",
    "rarewatch data history",
    "rarewatch cache --clear",
]


def write_days(folder: Path, rows: int) -> None:
    import pandas as pd
    from rarewatch.tasks.ingest.demo import demo_flows

    count = rows + rows // 10
    flows = pd.concat(demo_flows(seed) for seed in range(100, 101 + count // len(demo_flows())))
    flows.iloc[:rows].to_csv(folder / "monday.csv", index=False)
    flows.iloc[rows:count].to_csv(folder / "tuesday.csv", index=False)


def words(step: str) -> list[str | Path]:
    if step in PYTHON:
        return [sys.executable, "-c", f"import pandas, rarewatch; {PYTHON[step]}"]
    program, *rest = shlex.split(step)
    return [SCRIPTS / program, *rest]


def two_days(rows: int) -> list[Run | None]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts from its parent's, so this process stays small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_days, folder, rows).result()
        subprocess.run(words("rarewatch init workspace"), cwd=folder, check=True, capture_output=True)
        return [measure(words(step), folder / "workspace") for step in STEPS]


def cells(run: Run | None) -> str:
    return f"{run.seconds:.1f} | {run.cpu_seconds:.1f} | {run.peak_megabytes:,.0f}" if run else "failed | |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=22_500)
    rows = parser.parse_args().rows
    print(f"| Command | {rows:,} rows: s | CPU s | MB | {10 * rows:,} rows: s | CPU s | MB |\n|---|{'--:|' * 6}")
    for step, small, large in zip(STEPS, two_days(rows), two_days(10 * rows), strict=True):
        name = step if step in PYTHON else f"`{step.removeprefix('rarewatch ').replace('../', '')}`"
        print(f"| {name} | {cells(small)} | {cells(large)} |")


if __name__ == "__main__":
    main()
