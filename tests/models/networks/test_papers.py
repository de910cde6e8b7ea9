"""The networks, losses and schedules are the papers'."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.models.fctcnn import FCTCNN
from rarewatch.models.fctcnn.chain import end_to_end, paper_schedule
from rarewatch.models.hiseq import HiSeqNetwork, HiSeqTCN
from rarewatch.models.layers import CausalConv1d
from rarewatch.models.losses import FocalLoss, WeightedCrossEntropy


def test_hiseq_sees_the_last_29_positions_and_no_later_one():
    blocks = torch.nn.Sequential(*HiSeqNetwork(60, 5).blocks)
    x = torch.randn(16, 1, 60, requires_grad=True)
    blocks(x)[:, :, 40].sum().backward()
    assert x.grad.abs().sum(dim=(0, 1)).nonzero().flatten().tolist() == list(range(12, 41))


@given(taps=st.integers(1, 5), dilation=st.integers(1, 4), position=st.integers(0, 11))
def test_a_causal_convolution_ignores_the_future(taps, dilation, position):
    layer, x = CausalConv1d(2, 3, taps, dilation=dilation), torch.randn(1, 2, 12)
    changed = x.clone()
    changed[:, :, position:] += 1
    assert torch.equal(layer(x)[:, :, :position], layer(changed)[:, :, :position])
    assert not torch.equal(layer(x)[:, :, position], layer(changed)[:, :, position])


def test_a_node_has_42114_parameters(flows):
    model = FCTCNN("paper", epochs=1).fit(*flows)
    assert [sum(tensor.numel() for tensor in node.parameters()) for node in model.nodes_] == [42_114] * 3


def test_weighted_loss_divides_by_the_rows_as_in_equation_12():
    logits = torch.tensor([[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]]).log() + 3
    value = WeightedCrossEntropy([1, 2, 4])(logits, torch.tensor([0, 2]))
    assert value.item() == pytest.approx(-(1 * math.log(0.5) + 4 * math.log(0.8)) / 2)


@pytest.mark.parametrize("gamma", [0, 0.5, 2])
def test_focal_loss_is_equation_2(gamma):
    value = FocalLoss([0.75, 0.25], gamma)(torch.tensor([[0.1, 0.9], [0.4, 0.6]]).log(), torch.tensor([1, 0]))
    expected = -(0.25 * 0.1**gamma * math.log(0.9) + 0.75 * 0.6**gamma * math.log(0.4)) / 2
    assert value.item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("gamma", [0, 0.5, 2])
def test_focal_loss_has_a_gradient_where_the_network_is_certain(gamma):
    logits = torch.tensor([[200.0, -200.0], [200.0, -200.0]], requires_grad=True)
    FocalLoss([0.5, 0.5], gamma)(logits, torch.tensor([0, 1])).backward()
    torch.testing.assert_close(logits.grad, torch.tensor([[0, 0], [0.25, -0.25]]))


def test_hiseq_halves_its_rate_after_50_of_70_epochs():
    schedule = HiSeqTCN("paper")._schedule(1000)
    assert (schedule.epochs, schedule.batch_size, schedule.weight_decay) == (70, 64, 0)
    assert [schedule.rates(epoch, 1)[0] for epoch in (0, 49, 50, 69)] == [1e-3, 1e-3, 5e-4, 5e-4]


def test_deeper_levels_take_more_epochs_and_smaller_batches():
    schedules = [paper_schedule(level, 4) for level in range(4)]
    assert [(s.epochs, s.batch_size) for s in schedules] == [(50, 1024), (100, 256), (150, 64), (200, 16)]


def test_the_chain_starts_with_normal_and_goes_on_by_falling_count(flows):
    parts = FCTCNN(normal=["normal"]).parts(flows[1])
    assert [part.name for part in parts] == ["level 1: normal", "level 2: flood", "level 3: scan"]
    assert parts[0].cost > parts[2].cost > 0


def test_a_class_is_as_likely_as_passing_each_earlier_level_and_stopping_at_its_own():
    assert end_to_end(np.array([[0.1, 0.8]]))[0] == pytest.approx([0.1, 0.9 * 0.8, 0.9 * 0.2], rel=1e-5)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=22))
def test_the_verdict_is_the_first_level_that_claims_the_row(own):
    probabilities = end_to_end(np.array([own]))[0]
    assert probabilities.argmax() == next((level for level, p in enumerate(own) if p >= 0.5), len(own))
    assert probabilities.sum() == pytest.approx(1)
