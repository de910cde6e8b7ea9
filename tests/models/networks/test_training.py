import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.models.base import Rows
from rarewatch.models.devices import choose_device, working_on
from rarewatch.models.losses import WeightedCrossEntropy
from rarewatch.models.training import Schedule, train

CPU, LOSS = torch.device("cpu"), WeightedCrossEntropy([1, 1])


@given(rows=st.integers(1, 90), batch_size=st.integers(1, 20))
def test_an_epoch_meets_each_row_once_in_batches_of_the_given_size(rows, batch_size):
    network, seen = torch.nn.Linear(1, 2), []
    network.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].flatten().tolist()))
    data = Rows(np.arange(rows, dtype=np.float32)[:, None], np.zeros(rows, np.int64))
    train(network, LOSS, Schedule(1, batch_size, 1e-3), data, None, seed=0, device=CPU)
    assert sorted(row for batch in seen for row in batch) == list(range(rows))
    assert all(len(batch) == batch_size for batch in seen[:-1])


def test_the_updates_and_losses_are_those_of_torchs_adam():
    x, y, ours = torch.randn(32, 3), torch.randint(2, (32,)), torch.nn.Linear(3, 2)
    theirs, data = copy.deepcopy(ours), Rows(x.numpy(), y.numpy())
    history = train(ours, LOSS, Schedule(55, 32, 1e-2, "halved"), data, data, seed=0, device=CPU)
    optimiser = torch.optim.Adam(theirs.parameters(), lr=1e-2)
    decay = torch.optim.lr_scheduler.StepLR(optimiser, 50, 0.5)
    for epoch in history:
        optimiser.zero_grad()
        value = LOSS(theirs(x), y)
        value.backward()
        optimiser.step()
        decay.step()
        assert epoch["train_loss"] == pytest.approx(value.item(), rel=1e-4)
        assert epoch["validation_loss"] == pytest.approx(LOSS(theirs(x), y).item(), rel=1e-4)
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_divergence_is_an_error_not_a_model():
    data = Rows(np.full((4, 1), np.inf, np.float32), np.zeros(4, np.int64))
    with pytest.raises(FloatingPointError, match="diverged"):
        train(torch.nn.Linear(1, 2), LOSS, Schedule(1, 4, 1e-3), data, None, seed=0, device=CPU)


def test_asking_for_a_gpu_that_is_not_there(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto") == CPU
    with pytest.raises(ValueError, match="no CUDA GPU"):
        choose_device("cuda")


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB."), MemoryError),
        (RuntimeError("CUDA error: out of memory"), MemoryError),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"), MemoryError),
        (RuntimeError("CUDA error: an illegal memory access was encountered"), RuntimeError),
    ],
)
def test_a_card_that_is_full_from_the_start_is_explained(monkeypatch, error, expected):
    def fail():
        raise error

    monkeypatch.setattr(torch.backends.cudnn, "deterministic", False)  # so that it is put back
    monkeypatch.setattr(torch.cuda, "current_device", fail)
    with pytest.raises(expected), working_on(torch.device("cuda")):
        pass
