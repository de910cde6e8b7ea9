"""Which runs params.yaml asks for, and the content key under which each is cached."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import product

from ...models.catalog import MODULES, estimator_class
from ..dataset import Dataset
from ..fingerprint import code_fingerprint, digest
from ..params import ModelEntry, Params
from ..split import load_split
from ..workspace import Workspace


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
    entries = {model: params.model[model] for model in params.models}
    recipes = {model: _recipe(entry, params.device) for model, entry in entries.items()}
    runs = []
    for name, split in product(params.datasets, params.splits):
        dataset, sides = Dataset(workspace, name), load_split(workspace, name, split)
        data = [dataset.fingerprint, dataset.features, dataset.normal, sides.fingerprint]
        for model, seed in product(params.models, params.seeds):
            key = digest([data, recipes[model], seed])
            runs.append(Run(name, split, model, seed, entries[model], key))
    return runs


def _recipe(entry: ModelEntry, device: str) -> list[object]:
    # Asked in this order, the default never waits for torch.
    chosen = device if device != "auto" and estimator_class(entry.estimator).uses_gpu else None
    code = code_fingerprint("tasks.train.fit", "tasks.train.rows", MODULES[entry.estimator])
    return [entry.model_dump(), code, libraries(), chosen]
