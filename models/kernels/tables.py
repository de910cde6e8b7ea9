"""The CPU kernels as differentiable operations on tables."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..layers import Dropout, PiecewiseLinear
from . import convolution, rowwise
from .simd import LANES
from .windows import as_index


class Filter(NamedTuple):
    """A layer's parameters as the kernels read them. Outputs are padded to whole vectors with channels of zeros."""

    weight: Tensor  # (taps, inputs, outputs)
    bias: Tensor

    @classmethod
    def of(cls, layer: nn.Conv1d | nn.Linear, taps: int = 1) -> "Filter":
        """A linear layer on a flattened (channels, length) input is a convolution with `taps` = length."""
        assert layer.bias is not None
        weight = layer.weight if layer.weight.dim() == 3 else layer.weight.unflatten(1, (-1, taps))
        return cls(_whole_vectors(weight.permute(2, 1, 0)).contiguous(), _whole_vectors(layer.bias))


def convolve(
    table: Tensor, index: np.ndarray, layer: Filter, relu: bool = False, dropout: Dropout | None = None
) -> Tensor:
    """A convolution, then ReLU if asked, then dropout (which needs the ReLU) if it is given and training."""
    rate, seed = 0.0, 0
    if dropout is not None and dropout.training and dropout.rate:
        rate, seed = float(dropout.rate), int(torch.randint(2**62, (), generator=dropout.generator))
    return _apply(_Convolve, table, layer.weight, layer.bias, index, relu, rate, seed)


def normalise(table: Tensor, norm: nn.LayerNorm) -> Tensor:
    return _apply(_Normalise, table, norm.weight, norm.bias, norm.eps)


def average(table: Tensor, index: np.ndarray) -> Tensor:
    return _apply(_Mix, table, index, np.full(index.shape, 1 / index.shape[1], np.float32))


def embed(embedding: PiecewiseLinear | None, features: np.ndarray, values: np.ndarray) -> Tensor:
    """The first table: a row for each value, given which feature it is of. With no embedding, the value itself."""
    if embedding is None:
        return torch.from_numpy(as_index(values[:, None]))
    corners, shares = rowwise.corners(features, values, embedding.first.numpy(), embedding.last.numpy())
    return _apply(_Mix, _whole_vectors(embedding.table()), as_index(corners), as_index(shares))


def _whole_vectors(tensor: Tensor) -> Tensor:
    spare = -tensor.shape[-1] % LANES
    return F.pad(tensor, (0, spare)) if spare else tensor


def _apply(function: type[torch.autograd.Function], *arguments: Any) -> Any:
    return function.apply(*arguments)


def _arrays(*tensors: Tensor) -> tuple[np.ndarray, ...]:
    return tuple([tensor.numpy() for tensor in tensors])


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, table: Tensor, weight: Tensor, bias: Tensor, index: np.ndarray, relu: bool, rate: float, seed: int
    ) -> Tensor:
        out = table.new_empty(len(index), len(bias))
        x, w, b, y = _arrays(table, weight, bias, out)
        convolution.forward(x, index, w, b, relu, y)
        if rate:
            convolution.drop(y.ravel(), rate, seed)
        ctx.kept = x, index, w, y, relu / (1 - rate)
        return out

    @staticmethod
    def backward(ctx: Any, *d_out: Tensor) -> Any:
        arrays = convolution.backward(*ctx.kept, d_out[0].contiguous().numpy(), ctx.needs_input_grad[0])
        d_table, d_weight, d_bias = map(torch.from_numpy, arrays)
        return d_table if ctx.needs_input_grad[0] else None, d_weight, d_bias, None, None, None, None


class _Normalise(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, scale: Tensor, offset: Tensor, epsilon: float) -> Tensor:
        out, moments = torch.empty_like(table), table.new_empty(len(table), 2)
        rowwise.normalise(*_arrays(table, scale, offset), epsilon, *_arrays(moments, out))
        ctx.save_for_backward(table, scale, moments)
        return out

    @staticmethod
    def backward(ctx: Any, *d_out: Tensor) -> Any:
        table, scale, moments = ctx.saved_tensors
        gradients = torch.empty_like(table), torch.zeros_like(scale), torch.zeros_like(scale)
        rowwise.normalise_backward(*_arrays(table, scale, moments, d_out[0].contiguous()), _arrays(*gradients))
        return *gradients, None


class _Mix(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, index: np.ndarray, shares: np.ndarray) -> Tensor:
        out = table.new_empty(len(index), table.shape[1])
        rowwise.mix(*_arrays(table), index, shares, out.numpy())
        ctx.index, ctx.shares, ctx.shape = index, shares, table.shape
        return out

    @staticmethod
    def backward(ctx: Any, *d_out: Tensor) -> Any:
        d_table = d_out[0].new_zeros(ctx.shape)
        rowwise.mix_backward(ctx.index, ctx.shares, *_arrays(d_out[0].contiguous(), d_table))
        return d_table, None, None
