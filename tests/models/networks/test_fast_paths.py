"""The CPU kernels compute what the plain modules do."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from rarewatch.models.fctcnn.node import Node
from rarewatch.models.hiseq import HiSeqNetwork
from rarewatch.models.kernels.fctcnn_cpu import FastNode
from rarewatch.models.kernels.hiseq_cpu import FastHiSeq
from rarewatch.models.kernels.tables import convolve
from rarewatch.models.kernels.windows import Taps, as_index, consecutive
from rarewatch.models.layers import Dropout, PiecewiseLinear

shapes = {"rows": st.integers(1, 40), "length": st.integers(1, 20), "dimension": st.sampled_from([None, 3, 16, 32])}


def sample(rows, length, dimension):
    """Mostly zeros, so that windows repeat, with an embedding whose first feature is text."""
    torch.manual_seed(rows)
    x = (torch.rand(rows, length) * 3 * (torch.rand(rows, length) < 0.3)).round(decimals=1)
    x[:, 0] = x[:, 0].round()
    return x, dimension and PiecewiseLinear([4] * length, [True] + [False] * (length - 1), dimension)


@given(**shapes, channels=st.lists(st.sampled_from([1, 5, 16, 32, 48]), min_size=1, max_size=4), taps=st.integers(1, 5))
def test_hiseq(assert_same_function, rows, length, dimension, channels, taps):
    x, embedding = sample(rows, length, dimension)
    plain = HiSeqNetwork(length, 23, channels, taps, embedding=embedding)
    assert_same_function(plain, FastHiSeq(plain), x)
    for block in plain.blocks:
        block.dropout.rate = 1e-12  # drops nothing, but takes the path on which no rows are shared
    assert_same_function(plain, FastHiSeq(plain), x)


@given(**shapes)
def test_fctcnn(assert_same_function, rows, length, dimension):
    x, embedding = sample(rows, length, dimension)
    plain = Node(embedding)
    assert_same_function(plain, FastNode(plain), x)


@pytest.mark.parametrize("rate", [0.05, 0.2, 0.5])
def test_dropout_keeps_its_rate_its_scale_and_its_gradient(rate):
    layer, x = torch.nn.Linear(16, 32), torch.randn(4000, 16, requires_grad=True)
    table = torch.cat([torch.zeros(1, 16), x])

    def fast():
        return convolve(table, as_index(consecutive(4000, 1)), layer, True, Dropout(rate))[1:4001]

    actual, active = fast(), layer(x).relu()
    kept, live = actual > 0, active > 0
    assert kept[live].float().mean().item() == pytest.approx(1 - rate, abs=0.01)
    for other in kept.roll(1, 0), kept.roll(1, 1), fast() > 0:  # the next row, the next channel, the next step
        assert kept[live & other].float().mean().item() == pytest.approx(1 - rate, abs=0.015)
    expected, wrt = active * kept / (1 - rate), [x, *layer.parameters()]
    torch.testing.assert_close(actual, expected)
    gradients = (torch.autograd.grad(out.square().mean(), wrt) for out in (actual, expected))
    torch.testing.assert_close(*gradients)


@given(
    arrays(np.int32, array_shapes(min_dims=3, max_dims=3), elements=st.sampled_from([-(2**31), 0, 1])),
    st.integers(1, 300),
)
def test_shared_windows_rebuild_the_batch_and_leave_the_padding_row_alone(windows, run):
    index, places = Taps(windows.ravel(), tuple(range(0, windows.size, windows[0].size)), windows.shape[1:]).shared(run)
    assert np.array_equal(index[places].transpose(2, 0, 1), windows)
    assert places.min() == 1
    assert not index[0].any()


def test_repeats_take_no_room():
    assert Taps.causal(np.ones((5, 1000), np.int32), 3, 1).shared(5000)[1].max() == 3
