"""The time and memory of a command."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    output: bytes
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure(command: Sequence[str | Path], folder: Path) -> Run | None:
    """None if the process failed, as pandas does where memory runs out. It may print a few lines at most."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status or process.stdout is None:
            return None
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(process.stdout.read(), seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)
