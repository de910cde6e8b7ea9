"""`rarewatch predict` with rarenet against a script of pandas and LightGBM, and the service under a bounded load.

    python benchmarks/predict.py [--rows 1000000] [--runs DIR]

It trains both models on the generated demo, or takes them from DIR, such as data/runs/nsl-kdd/clean. The CSV files
repeat that dataset's rows. Each side runs in a process of its own, imports and writing its verdicts included.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import Run, measure

RAREWATCH = str(Path(sysconfig.get_path("scripts")) / "rarewatch")
SMALL_ROWS, SMALL_TURNS = 100, 5
SINGLE_REQUESTS, BATCH_REQUESTS, BATCH_RECORDS, CLIENTS = 500, 60, 1000, 2

# The least that scores a file with the lightgbm baseline's trees.
SCRIPT = """
import json, sys
import lightgbm, numpy, pandas
folder, source, target = sys.argv[1:]
state = json.load(open(f"{folder}/model.json"))["state"]
rows = pandas.read_csv(source)[state["features"]]
for name, column in zip(state["features"], state["encoder"]["columns"]):
    if column["categories"]:
        codes = {value or "": code for code, value in enumerate(column["categories"], 1)}
        rows[name] = rows[name].fillna("").map(codes).fillna(0)
scores = lightgbm.Booster(model_file=f"{folder}/booster.txt").predict(rows.to_numpy("float32"))
best = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0.5).astype(int)
pandas.DataFrame({"predicted": numpy.array(state["classes"])[best]}).to_csv(target, index=False)
"""


def train_demo(root: Path) -> Path:
    subprocess.run([RAREWATCH, "init", root], check=True, capture_output=True)
    subprocess.run([RAREWATCH, "run", "--models", "rarenet,lightgbm"], cwd=root, check=True, capture_output=True)
    return root / "data" / "runs" / "demo" / "clean"


def write_inputs(runs: Path, folder: Path, sizes: Sequence[int]) -> None:
    import pandas as pd

    data = pd.read_parquet(runs.parents[2] / "parquet" / runs.parent.name)
    tile = data.drop(columns=["label", "label_detail"], errors="ignore").sample(100_000, replace=True, random_state=0)
    header, *lines = tile.to_csv(index=False, float_format="%.10g").encode().splitlines(keepends=True)
    for rows in sizes:
        with (folder / f"{rows}.csv").open("wb") as file:
            file.write(header)
            for start in range(0, rows, len(lines)):
                file.writelines(lines[: rows - start])
    records = tile.head(BATCH_RECORDS).to_json(orient="records", date_format="iso")
    (folder / "records.json").write_text(str(records))


def compare(models: dict[str, Path], folder: Path, rows: int, sides: Sequence[str], turns: int) -> None:
    source, target = folder / f"{rows}.csv", folder / "verdicts.csv"
    commands = {
        "rarewatch predict": [RAREWATCH, "predict", models["rarenet"], source, "-o", target],
        "pandas and LightGBM": [sys.executable, "-c", SCRIPT, models["lightgbm"], source, target],
    }
    runs: dict[str, list[Run]] = {side: [] for side in commands if side in sides}
    for side in [*runs] * turns:
        run = measure(commands[side], folder)
        with target.open("rb") as written:
            if run is None or sum(1 for _ in written) != rows + 1:
                sys.exit(f"{side} failed on {rows:,} rows.")
        runs[side].append(run)
    seconds = {side: statistics.median(run.seconds for run in found) for side, found in runs.items()}
    for side, found in runs.items():
        speed = f"{seconds['pandas and LightGBM'] / seconds[side]:.1f}×" if len(runs) > 1 else ""
        print(
            f"| {rows:,} | {side} | {seconds[side]:.2f} | {statistics.median(run.cpu_seconds for run in found):.2f} "
            f"| {max(run.peak_megabytes for run in found):,.0f} MB | {speed} |",
            flush=True,
        )


def latencies(port: int, bodies: Sequence[bytes]) -> list[float]:
    """One client, which sends each request when the last has been answered."""
    connection, seconds = HTTPConnection("127.0.0.1", port), []
    for body in bodies:
        start = time.perf_counter()
        connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        if (answer := response.read()) and response.status != 200:
            sys.exit(f"The service answered {response.status}: {answer[:200]}")
        seconds.append(time.perf_counter() - start)
    return seconds


def load_service(model: Path, records: list[dict]) -> None:
    singles = [json.dumps({"records": [record]}).encode() for record in records[:SINGLE_REQUESTS]]
    batches = [json.dumps({"records": records}).encode()] * (BATCH_REQUESTS // CLIENTS)
    print("\n| Records a request | Clients | Requests | Median | 99th percentile | Records a second |")
    print("|--:|--:|--:|--:|--:|--:|")
    with subprocess.Popen([RAREWATCH, "serve", model, "--port", "0"], stderr=subprocess.PIPE, text=True) as service:
        try:
            port = int(re.findall(r":(\d+) ", service.stderr.readline() if service.stderr else "")[0])
            latencies(port, singles[:10])
            for size, clients, bodies in ((1, 1, singles), (len(records), CLIENTS, batches)):
                start = time.perf_counter()
                with ThreadPoolExecutor(clients) as pool:
                    times = [each for one in pool.map(latencies, [port] * clients, [bodies] * clients) for each in one]
                rate = size * len(times) / (time.perf_counter() - start)
                cuts = statistics.quantiles(times, n=100, method="inclusive")
                print(
                    f"| {size:,} | {clients} | {len(times)} | {1000 * cuts[49]:.1f} ms | {1000 * cuts[98]:.1f} ms "
                    f"| {rate:,.0f} |"
                )
        finally:
            service.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000, help="the middle size; the largest is ten times this")
    parser.add_argument("--runs", type=Path, help="a split's folder of runs, with rarenet and lightgbm in it")
    arguments = parser.parse_args()
    rows, both = arguments.rows, ["rarewatch predict", "pandas and LightGBM"]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        runs = arguments.runs.resolve() if arguments.runs else train_demo(folder / "workspace")
        models = {name: min(runs.glob(f"{name}/*/model")) for name in ("rarenet", "lightgbm")}
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, runs, folder, [SMALL_ROWS, rows, 10 * rows]).result()
        print("| Rows | Scorer | Seconds | CPU seconds | Peak memory | Speed |\n|--:|---|--:|--:|--:|--:|")
        compare(models, folder, SMALL_ROWS, both, SMALL_TURNS)
        compare(models, folder, rows, both, turns=1)
        compare(models, folder, 10 * rows, both[:1], turns=1)
        load_service(models["rarenet"], json.loads((folder / "records.json").read_text()))


if __name__ == "__main__":
    main()
