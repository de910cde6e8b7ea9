"""The chain as a scikit-learn classifier."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import torch
from torch import Tensor, nn

from ..base import Epoch, Estimator, Part, Rows, encode_labels, require
from ..devices import Device, choose_device
from ..layers import PiecewiseLinear
from ..losses import FocalLoss
from ..neural import Recipe, check_training, in_blocks, in_threads, load_weights, save_weights, seeded
from ..preprocessing import Encoder
from ..softmax import softmax
from ..training import Schedule, epochs_for, train
from .node import Node

_LEVELS_ON_A_GPU = 8  # at a time


class FCTCNN(Estimator):
    """Level i tells class `chain_[i]` from all later ones. A row stops at the first level that claims it.

    recipe: `paper` is as published. `fast` embeds each feature and trains on a short one-cycle schedule.
    normal: the names of the normal classes, which come first. The others follow by falling count.
    alpha, gamma: the focal loss's (Eq. 2). `alpha` weighs the later classes, and 1 - `alpha` the level's own.
    epochs: of every level. None takes the recipe's, which grow with depth.
    """

    uses_gpu = True

    def __init__(
        self,
        recipe: Recipe = "fast",
        normal: Sequence[str] | None = None,
        alpha: float = 0.5,
        gamma: float = 2.0,
        epochs: int | None = None,
        device: Device = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.recipe = recipe
        self.normal = normal
        self.alpha = alpha
        self.gamma = gamma
        self.epochs = epochs
        self.device: Device = device
        self.random_state = random_state

    @property
    def description(self) -> str:
        if self.recipe == "paper":
            return "FCTCNN with the paper's recipe"
        return "FCTCNN: the paper's chain and network with our encoding and schedule"

    def check_params(self) -> None:
        check_training(self.epochs, self.device)
        require(self.recipe in get_args(Recipe), "recipe", self.recipe, "'fast' or 'paper'")
        require(not isinstance(self.normal, str), "normal", self.normal, "a list of class names")
        require(0 < self.alpha < 1, "alpha", self.alpha, "between 0 and 1")
        require(0 <= self.gamma < np.inf, "gamma", self.gamma, "at least 0")

    def cost(self, rows: int, features: int, classes: int) -> float:
        return self._likely_visits(rows, classes) * features * (1.5e-6 if self.recipe == "paper" else 1.8e-6)

    def parts(self, y: Any) -> list[Part]:
        classes, codes = encode_labels(y)
        counts = np.bincount(codes)
        order = self._order(classes, counts)
        visits = self._visits([int(counts[order[level:]].sum()) for level in range(len(order) - 1)])
        # Shares of `cost`, which cannot know the classes' sizes: where these are even, the shares add up to over 1.
        whole = self._likely_visits(len(codes), len(classes))
        return [Part(_level_name(level, classes[order]), cost / whole) for level, cost in enumerate(visits)]

    def fit_part(self, X: Any, y: Any, index: int, validation: tuple[Any, Any] | None = None) -> bytes:
        from safetensors.torch import save

        # On a copy, so that several threads can fit levels of one estimator.
        model = type(self)(**self.get_params())
        table, codes = model._learn_layout(X, y)
        reach = model._depths()[codes] >= index
        rows = Rows(model.encoder_.transform(table.iloc[reach]), codes[reach])
        node, history = model._fit_level(index, model._seed(), rows, model._validation_rows(validation))
        return json.dumps(history).encode() + b"\n" + save(node.state_dict())

    def level_proba(self, X: Any) -> np.ndarray:
        """(rows, levels): how likely level i holds each row to be of class `chain_[i]` rather than of a later one."""
        x = self.encode(X)
        return self._level_proba(x) if len(x) else np.empty((0, len(self.nodes_)))

    def _learn_layout(self, X: Any, y: Any) -> Any:
        table, codes = super()._learn_layout(X, y)
        self.chain_ = self.classes_[self._order(self.classes_, np.bincount(codes))]
        return table, codes

    def _order(self, classes: np.ndarray, counts: np.ndarray) -> np.ndarray:
        normal = {str(name) for name in (() if self.normal is None else self.normal)}
        return np.lexsort(np.array([-counts, [str(name) not in normal for name in classes]]))

    def _depths(self) -> np.ndarray:
        """Each class's position in the chain."""
        return np.argsort(self.chain_)

    def _encoder(self) -> Encoder:
        if self.recipe == "paper":
            return Encoder("min-max", text="one-hot", missing="nearest")
        return Encoder("bins", bins=48)

    def _node(self) -> Node:
        if self.recipe == "paper":
            return Node()
        return Node(PiecewiseLinear(self.encoder_.sizes, self.encoder_.is_code, dimension=16))

    def _schedule(self, level: int, levels: int, rows: int) -> Schedule:
        if self.recipe == "paper":
            schedule = paper_schedule(level, levels)
            return replace(schedule, epochs=self.epochs or schedule.epochs)
        return fast_schedule(rows, self.epochs)

    def _visits(self, sizes: list[int]) -> list[int]:
        """Rows times epochs at each level."""
        return [rows * self._schedule(level, len(sizes), rows).epochs for level, rows in enumerate(sizes)]

    def _likely_visits(self, rows: int, classes: int) -> int:
        """As if each level had half the rows of the one before."""
        return sum(self._visits([max(1, rows // 2**level) for level in range(classes - 1)]))

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        seed = self._seed()
        workers = _LEVELS_ON_A_GPU if choose_device(self.device).type == "cuda" else torch.get_num_threads()
        levels = in_threads(
            lambda level: self._fit_level(level, seed, rows, validation), range(len(self.chain_) - 1), workers
        )
        self.nodes_ = nn.ModuleList(node for node, _ in levels).eval()
        self.history_ = [epoch for _, history in levels for epoch in history]

    def _fit_level(self, level: int, seed: int, rows: Rows, validation: Rows | None) -> tuple[Node, list[Epoch]]:
        seed = int(np.random.SeedSequence([seed, level]).generate_state(1)[0])
        node, device = seeded(self._node, seed), choose_device(self.device)
        rows = self._own_or_later(level, rows)
        validation = validation and self._own_or_later(level, validation)
        history = train(
            fast_path(node, device),
            FocalLoss([1 - self.alpha, self.alpha], self.gamma),
            self._schedule(level, len(self.chain_) - 1, len(rows.y)),
            rows,
            validation if validation and len(validation.y) else None,
            seed=seed,
            device=device,
            part=_level_name(level, self.chain_),
        )
        return node, history

    def _own_or_later(self, level: int, rows: Rows) -> Rows:
        """The rows that belong at a level, labelled 0 for its own class and 1 for a later one."""
        depths = self._depths()[rows.y]
        reach = depths >= level
        return Rows(rows.x if reach.all() else rows.x[reach], (depths[reach] > level).astype(np.int64))

    def _assemble(self, parts: Sequence[bytes]) -> None:
        from safetensors.torch import load

        self.nodes_ = self._untrained_nodes()
        require(len(parts) == len(self.nodes_), "the number of parts", len(parts), str(len(self.nodes_)))
        for node, part in zip(self.nodes_, parts, strict=True):
            history, _, weights = part.partition(b"\n")
            node.load_state_dict(load(weights))
            self.history_ += json.loads(history)

    def _untrained_nodes(self) -> nn.ModuleList:
        return seeded(lambda: nn.ModuleList(self._node() for _ in self.chain_[1:]), 0).eval()

    def _level_proba(self, x: np.ndarray) -> np.ndarray:
        from ..kernels.fctcnn_cpu import FastNode

        nodes = [FastNode(node) for node in self.nodes_ if isinstance(node, Node)]

        def all_levels(block: Tensor) -> Tensor:
            windows = nodes[0].windows(block)
            return torch.stack([node(block, windows) for node in nodes], dim=2)

        return softmax(in_blocks(all_levels, x))[:, 0]

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        return end_to_end(self._level_proba(x))[:, self._depths()]

    def _save(self, folder: Path) -> dict[str, Any]:
        save_weights(self.nodes_, folder)
        return {"chain": self.chain_.tolist()}

    def _restore(self, state: dict[str, Any], folder: Path) -> None:
        self.chain_ = np.array(state["chain"], dtype=self.classes_.dtype)
        self.nodes_ = load_weights(self._untrained_nodes(), folder)


def fast_schedule(rows: int, epochs: int | None = None) -> Schedule:
    epochs = epochs or epochs_for(rows, 128, epochs=4, steps=300, most=60)
    return Schedule(epochs, batch_size=128, rate=1e-2, weight_decay=0.01)


def paper_schedule(level: int, levels: int) -> Schedule:
    """From root to leaf, the epochs rise evenly from 50 to 200, and the batch halves its way from 1,024 to 16."""
    depth = level / max(levels - 1, 1)
    return Schedule(round(50 + 150 * depth), batch_size=1024 >> round(6 * depth), rate=0.01, shape="constant")


def end_to_end(own: np.ndarray) -> np.ndarray:
    """Class probabilities in chain order, from each level's probability of its own class.

    A class's probability is that of passing every earlier level and stopping at its own. The paper's verdict is the
    first level that claims the row; where that class is not the likeliest, it is raised just enough to be.
    """
    stops = np.column_stack([own, np.ones(len(own))])
    arrives = np.column_stack([np.ones(len(own)), np.cumprod(1 - own, axis=1)])
    probabilities = arrives * stops
    verdicts = (stops >= 0.5).argmax(axis=1)
    probabilities[np.arange(len(own)), verdicts] = probabilities.max(axis=1) * (1 + 1e-6)
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def _level_name(level: int, chain: np.ndarray) -> str:
    return f"level {level + 1}: {chain[level]}"


def fast_path(node: Node, device: torch.device) -> nn.Module:
    if device.type == "cuda":
        return node
    from ..kernels.fctcnn_cpu import FastNode

    return FastNode(node)
