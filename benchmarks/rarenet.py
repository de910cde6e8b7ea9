"""RareNet's fit time and scoring speed beside the lightgbm baseline's, on one core.

    python benchmarks/rarenet.py WORKSPACE DATASET/SPLIT...

The workspace must have run those splits. Both models take the same raw rows, so encoding is timed too.
"""

import argparse
import os
from pathlib import Path
from time import process_time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from rarewatch.models.baselines.boosting import LightGBM
from rarewatch.models.rarenet import RareNet
from rarewatch.tasks.dataset import Dataset
from rarewatch.tasks.split import load_split
from rarewatch.tasks.workspace import Workspace

SCORED_ROWS = 30_000


def measure(workspace: Workspace, name: str, split: str) -> str:
    dataset, sides = Dataset(workspace, name), load_split(workspace, name, split)
    x, y = dataset.read(dataset.features, sides.train), dataset.read(["label"], sides.train)["label"]
    test = dataset.read(dataset.features, np.sort(np.resize(sides.test, SCORED_ROWS)))
    fits, speeds = [], []
    for model in (RareNet(normal=dataset.normal, device="cpu", random_state=41), LightGBM(random_state=41)):
        start = process_time()
        model.fit(x, y)
        fits.append(process_time() - start)
        model.predict_proba(test.iloc[:10_000])  # loads the compiled kernel
        start = process_time()
        model.predict_proba(test)
        speeds.append(len(test) / (process_time() - start))
    return (
        f"| {name} | {fits[0]:.0f} s | {fits[1]:.0f} s | {fits[0] / fits[1]:.1f}× "
        f"| {speeds[0]:,.0f} | {speeds[1]:,.0f} | {speeds[0] / speeds[1]:.0f}× |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("splits", nargs="+", metavar="DATASET/SPLIT")
    options = parser.parse_args()
    RareNet(rounds=1, epochs=1, device="cpu").fit(np.eye(4), [0, 1, 0, 1])  # imports are no part of a fit
    print("| Dataset | Fit, rarenet | Fit, lightgbm | Ratio | Rows/s, rarenet | Rows/s, lightgbm | Ratio |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for choice in options.splits:
        print(measure(Workspace(options.workspace), *choice.split("/")), flush=True)


if __name__ == "__main__":
    main()
