"""data/splits as the one input of the train and report stages.

DVC cannot depend on a list of datasets, only on a whole folder, and it leaves the outputs of a dataset that is no
longer selected behind. A clone never gets those, so it would find the folder changed and run the stages again.
"""

import shutil
from itertools import product

from .files import write_text
from .fingerprint import digest, file_digest
from .params import Params
from .workspace import Workspace


def seal_split(workspace: Workspace, dataset: str, split: str) -> None:
    """Make the split's folder change whenever its dataset does."""
    from .dataset import MANIFEST

    sources = workspace.parquet(dataset) / MANIFEST, workspace.validation(dataset)
    write_text(workspace.split(dataset, split) / "source", digest([file_digest(path) for path in sources]) + "\n")


def drop_other_splits(workspace: Workspace, params: Params) -> None:
    selected = {workspace.split(*names) for names in product(params.datasets, params.splits)}
    for folder in set(workspace.root.glob("data/splits/[!.]*/[!.]*/")) - selected:
        shutil.rmtree(folder)
