"""Which runs params.yaml asks for, and the content key under which each is cached."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import product

from ...models.catalog import MODULES
from ..dataset import Dataset
from ..fingerprint import code_fingerprint, digest
from ..params import ModelEntry, Params
from ..split import load_split
from ..workspace import Workspace
from .own import OwnEntry, entries


@dataclass(frozen=True)
class Run:
    """One model with one seed, on one split of one dataset."""

    dataset: str
    split: str
    model: str
    seed: int
    entry: ModelEntry
    key: str

    @property
    def name(self) -> str:
        return f"{self.dataset}/{self.split}/{self.model}/{self.seed}"


@cache
def libraries() -> dict[str, str]:
    return {name: version(name) for name in ("rarewatch", "lightgbm", "numpy", "scikit-learn", "torch")}


def plan(workspace: Workspace, params: Params) -> list[Run]:
    entry = entries(workspace, params)
    recipes = {model: _recipe(entry[model], params.device) for model in params.models}
    runs = []
    for name, split in product(params.datasets, params.splits):
        dataset, sides = Dataset(workspace, name), load_split(workspace, name, split)
        data = [dataset.fingerprint, dataset.features, dataset.normal, sides.fingerprint]
        for model, seed in product(params.models, params.seeds):
            key = digest([data, recipes[model], seed])
            runs.append(Run(name, split, model, seed, entry[model], key))
    return runs


def _recipe(entry: ModelEntry, device: str) -> list[object]:
    module = "models.own" if isinstance(entry, OwnEntry) else MODULES[entry.estimator]
    code = code_fingerprint("tasks.train.fit", "tasks.train.rows", module)
    return [entry.model_dump(), code, libraries(), device if device != "auto" and _uses_gpu(entry) else None]


def _uses_gpu(entry: ModelEntry) -> bool:
    from .estimators import build  # the default device never waits for this

    return build(entry).uses_gpu
