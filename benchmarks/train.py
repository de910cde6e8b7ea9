"""Times both networks against ordinary eager PyTorch, side by side, and prints Markdown tables.

    python benchmarks/train.py data/raw [--device cuda] [--threads 1]

The baseline is timed over a fixed number of steps and scaled to the whole job. Ours is the estimator's own `fit` on
raw columns, so its time includes the encoding, which the baseline's training leaves out. Both are warmed up first, so
neither pays for compiling or loading its kernels.
"""

import argparse
import os
import platform
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
import train_baseline as baseline
import train_data
from rarewatch.models.base import Estimator
from rarewatch.models.devices import GRAPHS, Device
from rarewatch.models.fctcnn import FCTCNN
from rarewatch.models.fctcnn.chain import paper_schedule
from rarewatch.models.hiseq import HiSeqTCN
from rarewatch.models.preprocessing import Encoder
from sklearn.model_selection import train_test_split
from torch import nn
from train_data import Labelled

HISEQ_EPOCHS = 70
SEEDS = range(41, 46)
NORMAL = ["Normal", "normal", "benign"]


class Result(NamedTuple):
    work: str
    plain: float
    ours: float


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median of some runs."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def plain_epoch(
    network: nn.Module, loss: Callable, x: np.ndarray, y: np.ndarray, batch_size: int, rate: float, device: Device
) -> float:
    batch_size = min(batch_size, len(x))
    inputs, target = torch.tensor(x, device=device), torch.tensor(y, device=device)
    torch.backends.cudnn.deterministic = False  # our fits turn it on, and it could slow the baseline
    steps = baseline.stepper(network, loss, inputs, target, batch_size, rate)
    count = 200 if device == "cuda" else max(1, (1024 if isinstance(network, baseline.Node) else 4096) // batch_size)
    steps(max(1, count // 8))
    return seconds(partial(steps, count)) / count * len(x) / batch_size


def plain_hiseq_epoch(data: Labelled, device: Device) -> float:
    x, (classes, y) = Encoder("min-max").fit(data[0]).transform(data[0]), np.unique(data[1], return_inverse=True)
    return plain_epoch(baseline.hiseq(x.shape[1], len(classes)), nn.CrossEntropyLoss(), x, y, 64, 1e-3, device)


def plain_level_epoch(chain: FCTCNN, data: Labelled, level: int, device: Device) -> float:
    X, y = data
    reach, schedule = np.isin(y, chain.chain_[level:]), paper_schedule(level, len(chain.chain_) - 1)
    x, later = chain.encode(X[reach]), (y[reach] != chain.chain_[level]).astype(np.int64)
    return plain_epoch(baseline.Node(), baseline.focal_loss, x, later, schedule.batch_size, schedule.rate, device)


def level_epoch(data: Labelled, level: int, epochs: int, device: Device) -> float:
    model = FCTCNN("paper", NORMAL, epochs=epochs, device=device)
    return seconds(partial(model.fit_part, *data, level), repeats=1) / epochs


def hiseq_epoch(data: Labelled, epochs: int, device: Device) -> float:
    return seconds(partial(HiSeqTCN("paper", epochs=epochs, device=device).fit, *data), repeats=1) / epochs


def warmed_up(data: Labelled, device: Device) -> tuple[HiSeqTCN, FCTCNN]:
    """Both networks, barely trained, with the columns and the chain that the whole data gives."""
    hiseq, chain = HiSeqTCN("paper", epochs=1, device=device), FCTCNN("paper", NORMAL, epochs=1, device=device)
    return hiseq.fit(*data), chain.fit(*data)


def scoring(name: str, model: Estimator, X: pd.DataFrame, sizes: tuple[int, ...] = ()) -> Result:
    """From raw columns on both sides, on the CPU. The baseline gets the batch size that suits it best."""
    x = torch.from_numpy(model.encode(X))
    if isinstance(model, FCTCNN):  # its levels all cost the same
        network, copies, sample, sizes = baseline.Node(), len(model.nodes_), x[:512], sizes or (16, 64, 256)
    else:
        network, copies, sample = baseline.hiseq(x.shape[1], len(model.classes_)), 1, x[:8192]
    times = {size: seconds(partial(baseline.score, network, sample, size)) for size in sizes or (128, 256, 1024)}
    best = min(times, key=times.__getitem__)
    plain = times[best] * copies * len(x) / len(sample) + seconds(partial(model.encode, X))
    ours = seconds(partial(model.predict_proba, X))
    return Result(f"{name}, scoring {len(X):,} rows (baseline in batches of {best:,})", plain, ours)


def on_cpu(train: Labelled, test: Labelled) -> Iterator[Result]:
    hiseq, chain = warmed_up(train, "cpu")
    epoch = plain_hiseq_epoch(train, "cpu")
    yield Result("HiSeq-TCN, paper recipe, one epoch", epoch, hiseq_epoch(train, 2, "cpu"))
    levels = []
    for level in range(len(chain.nodes_)):
        epochs = paper_schedule(level, len(chain.nodes_)).epochs
        plain, ours = plain_level_epoch(chain, train, level, "cpu"), level_epoch(train, level, 2**level, "cpu")
        levels.append(
            Result(f"FCTCNN, paper recipe, level {level + 1}, {epochs} epochs", plain * epochs, ours * epochs)
        )
    yield from levels
    yield Result("FCTCNN, paper recipe, whole chain", sum(r.plain for r in levels), sum(r.ours for r in levels))
    yield scoring("HiSeq-TCN", hiseq, train[0])
    yield scoring("HiSeq-TCN", hiseq, train[0], sizes=(8192,))
    yield scoring("FCTCNN", chain, test[0])
    fast = HiSeqTCN(device="cpu", random_state=43)
    fast.fit(train[0][:512], train[1][:512])
    ours = seconds(partial(fast.fit, *train), repeats=1)
    yield Result(f"HiSeq-TCN, fast recipe ({fast.score(*test):.2%}), against 70 epochs", epoch * HISEQ_EPOCHS, ours)


def on_gpu(train: Labelled, test: Labelled) -> Iterator[Result]:
    """Ours runs whole, with the seeds and the levels sharing the card."""
    _, chain = warmed_up(train, "cuda")
    plain = plain_hiseq_epoch(train, "cuda") * HISEQ_EPOCHS * len(SEEDS)
    models = [HiSeqTCN("paper", device="cuda", random_state=seed) for seed in SEEDS]
    with ThreadPoolExecutor(len(models)) as pool:
        ours = seconds(lambda: list(pool.map(lambda model: model.fit(*train), models)), repeats=1)
    accuracy = np.mean([model.score(*test) for model in models])
    yield Result(f"HiSeq-TCN, paper recipe, five seeds ({accuracy:.2%})", plain, ours)
    levels = range(len(chain.nodes_))
    plain = sum(plain_level_epoch(chain, train, i, "cuda") * paper_schedule(i, len(levels)).epochs for i in levels)
    ours = seconds(partial(chain.set_params(epochs=None).fit, *train), repeats=1)
    yield Result(f"FCTCNN, paper recipe, whole chain ({chain.score(*test):.2%})", plain, ours)


def untuned(name: str, whole: Labelled, device: Device) -> Iterator[Result]:
    """Paper recipes on a small sample and on all rows. The chain is cut to its root, normal against attack."""
    order = np.random.default_rng(0).permutation(len(whole[1]))
    for rows in order[:2000], order:
        X, y = whole[0].iloc[rows], whole[1][rows]
        binary, title = (X, np.where(np.isin(y, NORMAL), "normal", "attack")), f"{name}, {len(X):,} × {X.shape[1]}:"
        epochs = 10 if device == "cuda" else max(1, 10_000 // len(X))
        hiseq = HiSeqTCN("paper", epochs=epochs, device=device)
        root = FCTCNN("paper", NORMAL, epochs=epochs, device=device)
        ours = seconds(partial(hiseq.fit, X, y), repeats=1) / epochs
        yield Result(f"{title} HiSeq-TCN, one epoch", plain_hiseq_epoch((X, y), device), ours)
        ours = seconds(partial(root.fit, *binary), repeats=1) / epochs
        yield Result(f"{title} FCTCNN root, one epoch", plain_level_epoch(root, binary, 0, device), ours)
        if device == "cpu":
            yield scoring(f"{title} HiSeq-TCN", hiseq, X.iloc[:25_000])
            yield scoring(f"{title} FCTCNN root", root, X.iloc[:25_000])


def show(results: Iterator[Result]) -> None:
    print("\n| Work | Plain PyTorch, s | rarewatch, s | Ratio |\n|---|--:|--:|--:|")
    for work, plain, ours in results:
        times = (f"{time:,.0f}" if time >= 100 else f"{time:.3g}" for time in (plain, ours))
        print(f"| {work} | {' | '.join(times)} | {plain / ours:.1f}× |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds nsl-kdd/, ton-iot-network/ and n-baiot/")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=1, help="for both sides; the pipeline gives each task one")
    parser.add_argument("--only", choices=["nsl-kdd", "untuned"], help="print only this table")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    os.environ.setdefault(GRAPHS, "1")
    hardware = torch.cuda.get_device_name() if options.device == "cuda" else f"{platform.machine()} CPU"
    print(f"{hardware}, {options.threads} of {os.cpu_count()} cores, PyTorch {torch.__version__}")
    if options.only != "untuned":
        X, y = train_data.nsl_kdd(options.data)
        sides: Any = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
        show((on_gpu if options.device == "cuda" else on_cpu)((sides[0], sides[2]), (sides[1], sides[3])))
    if options.only != "nsl-kdd":
        for name, read in ("ton-iot-network", train_data.ton_iot_network), ("n-baiot", train_data.n_baiot):
            X, y = read(options.data)
            warmed_up((X.iloc[:: len(X) // 50], y[:: len(X) // 50]), options.device)
            show(untuned(name, (X, y), options.device))


if __name__ == "__main__":
    main()
