"""The CPU kernels as differentiable operations on tables."""

from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..layers import Dropout, PiecewiseLinear
from . import convolution, rowwise
from .simd import LANES
from .windows import Taps, as_index, consecutive


class Inputs(NamedTuple):
    """What the first table's rows stand for, and the places of the batch's positions in it."""

    keys: np.ndarray  # for each row, a value's bits and its feature
    places: np.ndarray

    @classmethod
    def shared(cls, x: Tensor, embedded: bool, run: int) -> "Inputs":
        keys = _keys(x, embedded)
        return cls(*Taps(keys.ravel(), (0, x.numel()), keys.shape[1:]).shared(run))

    @classmethod
    def unshared(cls, x: Tensor) -> "Inputs":
        return cls(as_index(_keys(x, True).reshape(2, -1).T), consecutive(x.shape[1], len(x)))

    def table(self, embedding: PiecewiseLinear | None) -> Tensor:
        values, features = self.keys[:, 0].copy().view(np.float32), self.keys[:, 1].copy()
        if embedding is None:
            return torch.from_numpy(values[:, None])
        index, shares = rowwise.corners(features, values, embedding.first.numpy(), embedding.last.numpy())
        shares[0] = 0
        return _apply(_Mix, F.pad(embedding.table(), (0, -embedding.dimension % LANES)), index, shares)


def convolve(
    table: Tensor, index: np.ndarray, layer: nn.Module, relu: bool = False, dropout: Dropout | None = None
) -> Tensor:
    """An nn.Conv1d, then ReLU if asked, then dropout (which needs the ReLU) if it is given and active.

    An nn.Linear on flattened (channels, length) is the same with `length` taps. Channels of zeros fill the last vector.
    """
    rate, seed = 0.0, 0
    if dropout is not None and dropout.active:
        rate, seed = float(dropout.rate), int(torch.randint(2**62, (), generator=dropout.generator))
    return _apply(_Convolve, table, layer.weight, layer.bias, index, relu, rate, seed)


def classify(table: Tensor, rows: int, layer: nn.Linear) -> Tensor:
    """The last layer, from a table with one row for each of the batch's to plain (rows, classes)."""
    return convolve(table, as_index(consecutive(rows, 1)), layer)[1 : rows + 1, : layer.out_features]


def normalise(table: Tensor, norm: nn.LayerNorm) -> Tensor:
    return _apply(_Normalise, table, norm.weight, norm.bias, norm.eps)


def average(table: Tensor, index: np.ndarray) -> Tensor:
    return _apply(_Mix, table, index, np.full(index.shape, 1 / index.shape[1], np.float32))


def add_rows(table: Tensor, other: Tensor, rows: np.ndarray) -> Tensor:
    """table + other[rows], in place where no gradient needs the table."""
    return _apply(_AddRows, table, other, rows, not table.requires_grad)


def _keys(x: Tensor, embedded: bool) -> np.ndarray:
    """(2, length, rows). Only an embedding tells equal values of different features apart."""
    keys = np.empty((2, x.shape[1], len(x)), np.int32)
    keys[0], keys[1] = x.numpy().view(np.int32).T, np.arange(x.shape[1])[:, None] * embedded
    return keys


def _apply(function: type[torch.autograd.Function], *arguments: Any) -> Any:
    # Scoring skips autograd's bookkeeping.
    return function.apply(*arguments) if torch.is_grad_enabled() else function.forward(SimpleNamespace(), *arguments)


def _arrays(*tensors: Tensor) -> tuple[np.ndarray, ...]:
    return tuple(tensor.contiguous().numpy() for tensor in tensors)


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, table: Tensor, weight: Tensor, bias: Tensor, index: np.ndarray, relu: bool, rate: float, seed: int
    ) -> Tensor:
        x, w = table.numpy(), weight.numpy()
        ctx.shape, w = w.shape, w.reshape(len(w), -1, index.shape[1])
        y = convolution.forward(x, index, w, bias.numpy(), relu)
        if rate:
            convolution.drop(y.ravel(), rate, seed)
        ctx.kept = x, index, w, y, relu / (1 - rate)
        return torch.from_numpy(y)

    @staticmethod
    def backward(ctx: Any, *d_out: Tensor) -> Any:
        to_table = ctx.needs_input_grad[0]
        dx, dw, db = convolution.backward(*ctx.kept, d_out[0].contiguous().numpy(), to_table)
        d_table = torch.from_numpy(dx) if to_table else None
        return d_table, torch.from_numpy(dw.reshape(ctx.shape)), torch.from_numpy(db), None, None, None, None


class _Normalise(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, scale: Tensor, offset: Tensor, epsilon: float) -> Tensor:
        out, moments = torch.empty_like(table), table.new_empty(len(table), 2)
        rowwise.normalise(*_arrays(table, scale, offset), epsilon, *_arrays(moments, out))
        ctx.kept = _arrays(table, scale, moments)
        return out

    @staticmethod
    def backward(ctx: Any, *d_out: Tensor) -> Any:
        (dy,), width = d_out, d_out[0].shape[1]
        gradients = dy.new_empty(dy.shape), dy.new_zeros(width), dy.new_zeros(width)
        rowwise.normalise_backward(*ctx.kept, *_arrays(dy), _arrays(*gradients))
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
        rowwise.mix_backward(ctx.index, ctx.shares, *_arrays(d_out[0], d_table))
        return d_table, None, None


class _AddRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, other: Tensor, rows: np.ndarray, in_place: bool) -> Tensor:
        out = table if in_place else torch.empty_like(table)
        rowwise.add_rows(table.numpy(), other.numpy(), rows, out.numpy())
        ctx.index, ctx.shape = rows[:, None], other.shape
        return out

    @staticmethod
    def backward(ctx: Any, *d_out: Tensor) -> Any:
        d_other = d_out[0].new_zeros(ctx.shape)
        rowwise.mix_backward(ctx.index, np.ones(ctx.index.shape, np.float32), *_arrays(d_out[0], d_other))
        return d_out[0], d_other, None, None
