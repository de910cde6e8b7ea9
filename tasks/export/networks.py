"""The two published networks as ONNX operators, from encoded rows to class probabilities."""

from typing import Any

import numpy as np

from .encoding import embed
from .graph import Graph, Value


def hiseq(graph: Graph, x: Value, model: Any) -> Value:
    network = model.network_
    z = _as_sequence(graph, x, network.embedding)
    for block in network.blocks:
        h = graph.Relu(_convolve(graph, graph.Relu(_convolve(graph, z, block.first)), block.second))
        z = h + (_convolve(graph, z, block.projection) if hasattr(block.projection, "weight") else z)
    logits = _linear(graph.Relu(_linear(graph.Flatten(z), network.hidden)), network.output)
    return graph.Softmax(logits.cast(float), axis=1)


def fctcnn(graph: Graph, x: Value, model: Any) -> Value:
    """Every level, joined as `fctcnn.chain.end_to_end` joins them."""
    stops, shares = [], []
    arrives = graph.constant(1.0)
    for node in model.nodes_:
        stops.append(graph.Softmax(_level(graph, x, node).cast(float), axis=1).take([0]))
        shares.append(arrives * stops[-1])
        arrives = arrives * (1 - stops[-1])
    chain = graph.Concat(*shares, arrives, axis=1)
    claims = (graph.Concat(*stops, arrives * 0 + 1, axis=1) >= 0.5).cast(np.float32)
    is_verdict = graph.Equal(graph.ArgMax(claims, axis=1, dtype=np.int64), np.arange(len(model.chain_)), dtype=bool)
    chain = (graph.ReduceMax(chain, [1]) * (1 + 1e-6)).where(is_verdict, chain)
    return (chain / chain.sum(axis=1, keep=True)).take(np.argsort(model.chain_))


def _level(graph: Graph, x: Value, node: Any) -> Value:
    h = _as_sequence(graph, x, node.embedding)
    h = graph.Transpose(_normalise(graph, _convolve(graph, h, node.first), node.first_norm), perm=[0, 2, 1])
    h = _normalise(graph, _convolve(graph, h, node.second), node.second_norm)
    return _linear(graph.ReduceMean(h, [1], keepdims=0), node.output)


def _array(tensor: Any) -> np.ndarray:
    return tensor.detach().numpy()


def _as_sequence(graph: Graph, x: Value, embedding: Any) -> Value:
    if embedding is None:
        return graph.Unsqueeze(x, [1])
    return graph.Transpose(embed(graph, x, _array(embedding.table()), _array(embedding.first)), perm=[0, 2, 1])


def _convolve(graph: Graph, x: Value, layer: Any) -> Value:
    pads = [(layer.kernel_size[0] - 1) * layer.dilation[0], 0]
    return graph.Conv(x, _array(layer.weight), _array(layer.bias), dilations=list(layer.dilation), pads=pads)


def _normalise(graph: Graph, x: Value, layer: Any) -> Value:
    """ReLU, then a norm over the channels, which come last in the result."""
    channels_last = graph.Transpose(graph.Relu(x), perm=[0, 2, 1])
    return graph.LayerNormalization(channels_last, _array(layer.weight), _array(layer.bias), epsilon=layer.eps)


def _linear(x: Value, layer: Any) -> Value:
    return x @ _array(layer.weight).T + _array(layer.bias)
