"""Train, compare and retrain detectors for rare network attacks."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `rarewatch --help` never waits for torch.
_HOMES = {
    "FCTCNN": ".models.fctcnn",
    "HiSeqTCN": ".models.hiseq",
    "RareNet": ".models.rarenet",
    "load": ".tasks.detector",
    "read": ".tasks.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
