"""A random forest."""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree._tree import NODE_DTYPE, Tree  # pyright: ignore[reportMissingImports]

from ..base import Estimator, Rows, require
from ..preprocessing import Encoder

_TREES = "forest.npz"
_NODE_FIELDS = ("left_child", "right_child", "feature", "threshold")


class RandomForest(Estimator):
    """scikit-learn's forest. Its trees are saved as plain arrays, which outlive that library's versions."""

    def __init__(self, n_estimators: int = 100, max_depth: int | None = None, random_state: int | None = None) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.random_state = random_state

    @property
    def description(self) -> str:
        return f"a random forest of {self.n_estimators} trees"

    def check_params(self) -> None:
        require(self.n_estimators >= 1, "n_estimators", self.n_estimators, "at least 1")
        require(self.max_depth is None or self.max_depth >= 1, "max_depth", self.max_depth, "at least 1")

    def cost(self, rows: int, features: int, classes: int) -> float:
        return 1e-7 * rows * features**0.5 * self.n_estimators

    def _encoder(self) -> Encoder:
        return Encoder(scaling="none")

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        forest = RandomForestClassifier(self.n_estimators, max_depth=self.max_depth, random_state=self._seed())
        self.trees_ = [member.tree_ for member in forest.fit(rows.x, rows.y).estimators_]

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(x), len(self.classes_)))
        for tree in self.trees_:
            votes += tree.predict(x)
        return votes / len(self.trees_)

    def _save(self, folder: Path) -> dict[str, Any]:
        return {"nodes": save_trees(self.trees_, folder)}

    def _restore(self, state: dict[str, Any], folder: Path) -> None:
        self.trees_ = load_trees(folder, state["nodes"], self.encoder_.width, len(self.classes_))


def save_trees(trees: list[Any], folder: Path) -> list[int]:
    """Returns each tree's number of nodes, which `load_trees` needs."""
    nodes = np.concatenate([tree.__getstate__()["nodes"] for tree in trees])
    arrays: dict[str, Any] = {field: nodes[field] for field in _NODE_FIELDS}
    np.savez_compressed(folder / _TREES, shares=np.concatenate([tree.value for tree in trees]), **arrays)
    return [tree.node_count for tree in trees]


def load_trees(folder: Path, sizes: list[int], width: int, classes: int) -> list[Any]:
    with np.load(folder / _TREES, allow_pickle=False) as arrays:
        shares = arrays["shares"]
        nodes: Any = np.zeros(len(shares), NODE_DTYPE)
        for field in _NODE_FIELDS:
            nodes[field] = arrays[field]
    ends = np.cumsum(sizes)[:-1]
    return [_tree(*pair, width, classes) for pair in zip(np.split(nodes, ends), np.split(shares, ends), strict=True)]


def _tree(nodes: np.ndarray, shares: np.ndarray, width: int, classes: int) -> Any:
    # scikit-learn follows these indices unchecked.
    forks = np.flatnonzero(nodes["left_child"] != -1)
    children = np.stack([nodes["left_child"][forks], nodes["right_child"][forks]])
    features = nodes["feature"][forks]
    inside = (children > forks) & (children < len(nodes)) & (features >= 0) & (features < width)
    if not len(nodes) or not inside.all():
        raise ValueError(f"{_TREES} holds a tree that points outside itself")
    tree = Tree(width, np.array([classes], np.intp), 1)
    tree.__setstate__({"max_depth": 0, "node_count": len(nodes), "nodes": nodes, "values": shares})
    return tree
