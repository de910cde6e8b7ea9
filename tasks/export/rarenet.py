"""RareNet as ONNX operators, from encoded rows to class probabilities."""

from collections import defaultdict
from typing import Any

import numpy as np

from ...models.rarenet.blend import EARLY_DOUBT, TREE_SHARE, Blend
from ...models.rarenet.trees import Trees
from .encoding import embed
from .graph import Graph, Value


def rarenet(graph: Graph, x: Value, model: Any) -> Value:
    """`Blend.probabilities`, step for step."""
    blend: Blend = model.blend_
    network, classes = blend.network, len(blend.is_normal)
    hidden = graph.Flatten(embed(graph, x, network.corners, network.first))
    hidden = graph.Relu(graph.Relu(hidden @ network.weight_1 + network.bias_1) @ network.weight_2 + network.bias_2)
    learnt = (hidden @ network.weight_3 + network.bias_3).cast(float)
    sums = graph.TreeEnsembleRegressor(x, n_targets=classes + 1, **_tree_attributes(blend.trees)).cast(float)
    logits = sums.take(np.arange(classes)) * TREE_SHARE + learnt * (1 - TREE_SHARE)
    if not blend.doubts:
        return graph.Softmax(logits, axis=1)
    doubt = sums.take([classes])
    logits = logits - softplus(graph, doubt + EARLY_DOUBT) * (blend.is_normal / 2)
    unfamiliar, as_attack = sigmoid(graph, doubt), graph.Softmax(logits.where(~blend.is_normal, -np.inf), axis=1)
    return (1 - unfamiliar) * graph.Softmax(logits, axis=1) + unfamiliar * as_attack


def softplus(graph: Graph, x: Value) -> Value:
    """onnxruntime's own has no double precision."""
    return x.at_least(0) + graph.Log(graph.Exp(0 - graph.Abs(x)) + 1)


def sigmoid(graph: Graph, x: Value) -> Value:
    """onnxruntime's own rounds the tails to 0, and scores are compared there."""
    return graph.Exp(0 - softplus(graph, 0 - x))


def _tree_attributes(trees: Trees) -> dict[str, list[Any]]:
    attributes = defaultdict(list)

    def add(prefix: str, **fields: Any) -> None:
        for name, value in fields.items():
            attributes[f"{prefix}_{name}"].append(value)

    for tree, children in enumerate(trees.children.tolist()):
        # A fork's number or ~leaf, in the order of ONNX's node ids. A tree of one leaf has no real fork.
        nodes = [0 if children[0] != [~0, ~0] else ~0]
        for number, node in enumerate(nodes):
            is_fork = node >= 0
            add(
                "nodes",
                treeids=tree,
                nodeids=number,
                modes="BRANCH_LEQ" if is_fork else "LEAF",
                featureids=int(trees.feature[tree, node]) if is_fork else 0,
                values=float(trees.threshold[tree, node]) if is_fork else 0.0,
                truenodeids=len(nodes) if is_fork else 0,
                falsenodeids=len(nodes) + 1 if is_fork else 0,
            )
            if not is_fork:
                weight = float(trees.value[tree, ~node])
                add("target", treeids=tree, nodeids=number, ids=int(trees.output[tree]), weights=weight)
            elif len(nodes) > 2 * len(children):
                raise ValueError("a tree points outside itself")
            else:
                nodes += children[node]
    return attributes
