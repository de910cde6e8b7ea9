"""RareNet's two sets of trees, grown by LightGBM."""

from typing import Any

import lightgbm
import numpy as np

from ..base import Rows
from .trees import LEAVES, Trees

_SETTINGS = {
    "num_leaves": LEAVES - 1,
    "reg_lambda": 1.0,
    "colsample_bytree": 0.5,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
# A class of ten rows has so small a hessian that the usual penalty would stop its trees. A cap on each step keeps them
# stable instead. LightGBM also guesses a leaf's rows from its hessian, which would bar those small leaves.
_FOR_RARE_CLASSES = {"reg_lambda": 0.1, "max_delta_step": 2.0, "min_child_samples": 1, "max_depth": 7}
_TOTAL_STEP = 15.0  # rounds times learning rate

_NOVELTY_ROUNDS = 200
_NOVELTY_ROWS = 40_000  # of each kind, at most
_FEWEST_NORMAL = 200  # distinct rows: with fewer, most honest rows would look unfamiliar
_SWAPPED = (0.03, 0.3)  # the share of a forged row's values that are replaced
_DOUBT_FROM = 3.5  # log-odds of "forged" at which half of a row's probability goes to the attacks
_DOUBT_SLOPE = 2.0
_WELL_KNOWN = -2.0  # log-odds of "forged"; the usual row of real traffic lies below


def boost_classes(rows: Rows, weights: np.ndarray, rounds: int, seed: int) -> Trees:
    classes = int(rows.y.max()) + 1
    objective = {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
    settings = {**objective, **_FOR_RARE_CLASSES, "learning_rate": min(0.3, _TOTAL_STEP / rounds)}
    trees = as_arrays(_boost(rows, weights, settings, rounds, seed))
    trees.output[:] = 1 if classes == 2 else np.arange(len(trees.output)) % classes
    return trees


def boost_novelty(x: np.ndarray, is_normal: np.ndarray, output: int, seed: int) -> Trees:
    """Trees that sum to the log-odds that a row is unfamiliar, learnt by telling normal rows from forged ones."""
    rng = np.random.default_rng(seed)
    normal = rng.permutation(np.flatnonzero(is_normal))
    if len(normal) < _FEWEST_NORMAL:
        return Trees.blank(0)
    held_out, real = x[normal[: len(normal) // 5][:_NOVELTY_ROWS]], x[normal[len(normal) // 5 :][:_NOVELTY_ROWS]]
    forged = _forge(real, x, min(_NOVELTY_ROWS, 4 * len(real)), rng)
    is_forged = np.repeat([0, 1], [len(real), len(forged)])
    weights = np.where(is_forged, len(real) / len(forged), 1.0)
    settings = {"objective": "binary", "learning_rate": 0.1}
    booster = _boost(Rows(np.vstack([real, forged]), is_forged), weights, settings, _NOVELTY_ROUNDS, seed)
    trees = as_arrays(booster)
    trees.value[0] -= _doubt_from(np.asarray(booster.predict(held_out, raw_score=True)))
    trees.value[:] *= _DOUBT_SLOPE
    trees.output[:] = output
    return trees


def _doubt_from(honest: np.ndarray) -> float:
    """Where normal traffic is too varied to learn, honest rows look forged too, so doubt starts higher."""
    usual, highest = np.quantile(honest, [0.5, 0.999])
    # The less the trees have learnt, the nearer the usual row is to even odds, where early doubt would tip every row.
    return float(max(_DOUBT_FROM, highest + 1, _DOUBT_FROM + 2 * (usual - _WELL_KNOWN)))


def _forge(real: np.ndarray, x: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Normal rows with a few values replaced, half by another row's, half by any value that the column has held."""
    originals = real[rng.integers(len(real), size=count)]
    forged, share = originals.copy(), rng.uniform(*_SWAPPED, count)
    for column in range(x.shape[1]):
        swapped = np.flatnonzero(rng.random(count) < share)
        common, rare = (rng.choice(values, len(swapped)) for values in (x[:, column], np.unique(x[:, column])))
        forged[swapped, column] = np.where(rng.random(len(swapped)) < 0.5, common, rare)
    changed = (forged != originals).any(axis=1)
    return forged[changed] if changed.any() else forged


def _boost(rows: Rows, weights: np.ndarray, settings: dict[str, Any], rounds: int, seed: int) -> lightgbm.Booster:
    return lightgbm.train({**_SETTINGS, **settings, "seed": seed}, lightgbm.Dataset(*rows, weight=weights), rounds)


def as_arrays(booster: lightgbm.Booster) -> Trees:
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    trees = Trees.blank(len(roots))
    for tree, root in enumerate(roots):
        _copy_subtree(root, trees, tree, 0, 0)
    return trees


def _copy_subtree(node: dict[str, Any], trees: Trees, tree: int, fork: int, leaf: int) -> int:
    """Number the subtree's forks and leaves from these on, and return how many leaves it has."""
    if "leaf_value" in node:
        trees.value[tree, leaf] = node["leaf_value"]
        return 1
    left = _copy_subtree(node["left_child"], trees, tree, fork + 1, leaf)
    right = _copy_subtree(node["right_child"], trees, tree, fork + left, leaf + left)
    # Rounded down, so that a float32 value is above it exactly when it is above LightGBM's float64 one.
    threshold = np.float32(node["threshold"])
    rounded_up = float(threshold) > node["threshold"]
    trees.threshold[tree, fork] = np.nextafter(threshold, np.float32(-np.inf)) if rounded_up else threshold
    trees.feature[tree, fork] = node["split_feature"]
    trees.kept[tree, fork] ^= (2**left - 1) << leaf
    trees.children[tree, fork] = fork + 1 if left > 1 else ~leaf, fork + left if right > 1 else ~(leaf + left)
    return left + right
