"""An FCTCNN node on an NVIDIA GPU: convolution, ReLU, layer norm and the pool in one Triton kernel.

In plain PyTorch each of those steps reads and writes the whole activation, and the two layouts that convolution and
layer norm want add copies. Products are in TF32, as PyTorch's own convolutions are by default. No sum uses atomics,
so a seed gives the same model twice.
"""

# pyright: reportMissingImports=false, reportInvalidTypeForm=false, reportIndexIssue=false

from typing import TYPE_CHECKING, Any

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

if TYPE_CHECKING:
    from ..fctcnn.node import Node

_LAUNCH = {"TILE": 64, "num_stages": 1}  # more stages outgrow a consumer card's shared memory
_SPLITS = 48  # partial sums of the weight's gradient; with five taps, about two programs for each multiprocessor


class FusedNode(nn.Module):
    def __init__(self, plain: "Node") -> None:
        super().__init__()
        self.plain = plain

    def forward(self, x: Tensor) -> Tensor:
        plain = self.plain
        h = x.unsqueeze(2) if plain.embedding is None else plain.embedding(x)  # (rows, length, channels)
        for layer, norm in (plain.first, plain.first_norm), (plain.second, plain.second_norm):
            h = _Layer.apply(h, layer.weight, layer.bias, norm.weight, norm.bias, norm.eps, layer is plain.second)
        return plain.output(h)


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, scale: Tensor, offset: Tensor, epsilon: float, pool: bool
    ) -> Tensor:
        x, (rows, length, _), (outputs, inputs, taps) = x.contiguous(), x.shape, weight.shape
        tiles = triton.cdiv(length, _LAUNCH["TILE"])
        active, out = x.new_empty(rows, length, outputs), x.new_empty(rows, tiles if pool else length, outputs)
        ctx.sizes = {"length": length, "INPUTS": inputs, "OUTPUTS": outputs, "TAPS": taps, **_LAUNCH}
        ctx.grid, ctx.epsilon, ctx.pool = (rows, tiles), epsilon, pool
        ctx.save_for_backward(x, weight, scale, active)
        by_tap = weight.permute(2, 0, 1).contiguous()
        _forward[ctx.grid](x, by_tap, bias, scale, offset, epsilon, active, out, POOL=pool, **ctx.sizes)
        return out.sum(dim=1) if pool else out

    @staticmethod
    def backward(ctx: Any, *d_out: Tensor) -> Any:
        x, weight, scale, active = ctx.saved_tensors
        (outputs, inputs, taps), (rows, tiles) = weight.shape, ctx.grid
        # With one input channel the weight's gradient is a few more column sums, and `d_z` is not needed.
        sums, d_z = x.new_empty(rows * tiles, 3 + taps * (inputs == 1), outputs), torch.empty_like(active)
        dy = d_out[0].contiguous()
        _norm_gradient[ctx.grid](x, active, scale, ctx.epsilon, dy, d_z, sums, POOL=ctx.pool, num_warps=8, **ctx.sizes)
        sums = sums.sum(dim=0)
        if inputs == 1:
            return None, sums[3:].T.unsqueeze(1), *sums[:3], None, None
        positions = rows * x.shape[1]
        splits = min(_SPLITS, triton.cdiv(positions, 256))
        d_x, d_weight = torch.empty_like(x), x.new_empty(splits, taps, outputs, inputs)
        _input_gradient[ctx.grid](d_z, weight.permute(2, 1, 0).contiguous(), d_x, **ctx.sizes)
        _weight_gradient[taps, splits](x, d_z, d_weight, positions, **ctx.sizes)
        return d_x, d_weight.sum(dim=0).permute(1, 2, 0), *sums[:3], None, None


@triton.jit
def _tile(length: tl.tensor, TILE: tl.constexpr) -> tuple:
    """This program's positions within its row, and within the whole batch, as columns."""
    t = (tl.program_id(1) * TILE + tl.arange(0, TILE))[:, None]
    return t, tl.program_id(0).to(tl.int64) * length + t


@triton.jit
def _convolve(
    x: tl.tensor, weight: tl.tensor, length: tl.tensor, direction: tl.constexpr,
    K: tl.constexpr, N: tl.constexpr, TAPS: tl.constexpr, TILE: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """From K channels to N, looking back (-1) or ahead (1). The weight is (taps, N, K)."""
    t, at = _tile(length, TILE)
    k, n = tl.arange(0, K), tl.arange(0, N)[None, :]
    z = tl.zeros((TILE, N), tl.float32)
    for tap in range(TAPS):
        shift = (TAPS - 1 - tap) * direction
        seen = tl.load(x + (at + shift) * K + k[None, :], (t + shift >= 0) & (t + shift < length), 0.0)
        w = tl.load(weight + (tap * N + n) * K + k[:, None])
        if K == 1:
            z += seen * w
        else:
            z = tl.dot(seen, w, z)
    return z


@triton.jit
def _normalise(active: tl.tensor, epsilon: tl.tensor, OUTPUTS: tl.constexpr) -> tuple:
    centred = active - tl.sum(active, 1, keep_dims=True) / OUTPUTS
    spread = tl.rsqrt(tl.sum(centred * centred, 1, keep_dims=True) / OUTPUTS + epsilon)
    return centred * spread, spread


@triton.jit
def _forward(
    x: tl.tensor, weight: tl.tensor, bias: tl.tensor, scale: tl.tensor, offset: tl.tensor, epsilon: tl.tensor,
    active: tl.tensor, out: tl.tensor, length: tl.tensor,
    INPUTS: tl.constexpr, OUTPUTS: tl.constexpr, TAPS: tl.constexpr, TILE: tl.constexpr, POOL: tl.constexpr,
) -> None:  # fmt: skip
    t, at = _tile(length, TILE)
    c = tl.arange(0, OUTPUTS)[None, :]
    a = tl.maximum(_convolve(x, weight, length, -1, INPUTS, OUTPUTS, TAPS, TILE) + tl.load(bias + c), 0.0)
    tl.store(active + at * OUTPUTS + c, a, t < length)
    normal, _ = _normalise(a, epsilon, OUTPUTS)
    y = normal * tl.load(scale + c) + tl.load(offset + c)
    if POOL:
        program = tl.program_id(0) * tl.num_programs(1) + tl.program_id(1)
        tl.store(out + program * OUTPUTS + c, tl.sum(tl.where(t < length, y, 0.0), 0, keep_dims=True) / length)
    else:
        tl.store(out + at * OUTPUTS + c, y, t < length)


@triton.jit
def _norm_gradient(
    x: tl.tensor, active: tl.tensor, scale: tl.tensor, epsilon: tl.tensor, d_out: tl.tensor, d_z: tl.tensor,
    sums: tl.tensor, length: tl.tensor,
    INPUTS: tl.constexpr, OUTPUTS: tl.constexpr, TAPS: tl.constexpr, TILE: tl.constexpr, POOL: tl.constexpr,
) -> None:  # fmt: skip
    """Back through the pool, the norm and the ReLU. `sums` takes this tile's share of the bias, scale and offset."""
    t, at = _tile(length, TILE)
    c = tl.arange(0, OUTPUTS)[None, :]
    a = tl.load(active + at * OUTPUTS + c, t < length, 0.0)
    if POOL:
        dy = tl.where(t < length, tl.load(d_out + tl.program_id(0) * OUTPUTS + c) / length, 0.0)
    else:
        dy = tl.load(d_out + at * OUTPUTS + c, t < length, 0.0)
    normal, spread = _normalise(a, epsilon, OUTPUTS)
    scaled = dy * tl.load(scale + c)
    shared = tl.sum(scaled, 1, keep_dims=True) + normal * tl.sum(scaled * normal, 1, keep_dims=True)
    dz = tl.where(a > 0, (scaled - shared / OUTPUTS) * spread, 0.0)
    program = tl.program_id(0) * tl.num_programs(1) + tl.program_id(1)
    mine = sums + program * (3 + TAPS * (INPUTS == 1)) * OUTPUTS + c
    tl.store(mine, tl.sum(dz, 0, keep_dims=True))
    tl.store(mine + OUTPUTS, tl.sum(dy * normal, 0, keep_dims=True))
    tl.store(mine + 2 * OUTPUTS, tl.sum(dy, 0, keep_dims=True))
    if INPUTS == 1:
        for tap in tl.static_range(TAPS):
            lag = TAPS - 1 - tap
            seen = tl.load(x + at - lag, (t >= lag) & (t < length), 0.0)
            tl.store(mine + (3 + tap) * OUTPUTS, tl.sum(dz * seen, 0, keep_dims=True))
    else:
        tl.store(d_z + at * OUTPUTS + c, dz, t < length)


@triton.jit
def _input_gradient(
    d_z: tl.tensor, weight: tl.tensor, d_x: tl.tensor, length: tl.tensor,
    INPUTS: tl.constexpr, OUTPUTS: tl.constexpr, TAPS: tl.constexpr, TILE: tl.constexpr,
) -> None:  # fmt: skip
    t, at = _tile(length, TILE)
    dx = _convolve(d_z, weight, length, 1, OUTPUTS, INPUTS, TAPS, TILE)
    tl.store(d_x + at * INPUTS + tl.arange(0, INPUTS)[None, :], dx, t < length)


@triton.jit(do_not_specialize=["positions"])
def _weight_gradient(
    x: tl.tensor, d_z: tl.tensor, d_weight: tl.tensor, positions: tl.tensor, length: tl.tensor,
    INPUTS: tl.constexpr, OUTPUTS: tl.constexpr, TAPS: tl.constexpr, TILE: tl.constexpr,
) -> None:  # fmt: skip
    tap, split = tl.program_id(0), tl.program_id(1)
    lag, k, c = TAPS - 1 - tap, tl.arange(0, INPUTS)[None, :], tl.arange(0, OUTPUTS)
    dw = tl.zeros((OUTPUTS, INPUTS), tl.float32)
    for first in range(split * TILE, positions, tl.num_programs(1) * TILE):
        at = (first + tl.arange(0, TILE))[:, None]
        seen = tl.load(x + (at - lag).to(tl.int64) * INPUTS + k, (at < positions) & (at % length >= lag), 0.0)
        dz = tl.load(d_z + at.to(tl.int64) * OUTPUTS + c[None, :], at < positions, 0.0)
        dw = tl.dot(tl.trans(dz), seen, dw)
    tl.store(d_weight + ((split * TAPS + tap) * OUTPUTS + c[:, None]) * INPUTS + k, dw)
