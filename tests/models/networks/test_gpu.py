from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from rarewatch.models.baselines.dnn import DNN
from rarewatch.models.baselines.lstm import LSTM
from rarewatch.models.devices import GRAPHS
from rarewatch.models.fctcnn import FCTCNN
from rarewatch.models.hiseq import HiSeqTCN
from sklearn.base import clone

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
MODELS = [kind(recipe, epochs=3, device="cuda") for kind in (HiSeqTCN, FCTCNN) for recipe in ("fast", "paper")]
MODELS += [kind(epochs=3, device="cuda", random_state=0) for kind in (DNN, LSTM)]


@pytest.fixture(scope="module")
def many_flows(flows):
    """Enough rows for every shape of graph: groups of batches, single ones and a short one."""
    rows = np.arange(5500) % len(flows[1])
    return flows[0].iloc[rows], flows[1][rows]


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_graphs_train_the_model_that_eager_steps_do(model, many_flows, monkeypatch):
    monkeypatch.setenv(GRAPHS, "0")
    eager = clone(model).fit(*many_flows).predict_proba(many_flows[0])
    monkeypatch.setenv(GRAPHS, "1")
    assert np.array_equal(clone(model).fit(*many_flows).predict_proba(many_flows[0]), eager)


@pytest.mark.parametrize("graphs", ["0", "1"])
def test_fits_that_share_the_card_give_what_they_give_alone(many_flows, monkeypatch, graphs):
    monkeypatch.setenv(GRAPHS, graphs)

    def scores(model):
        return clone(model).fit(*many_flows, validation=many_flows).predict_proba(many_flows[0])

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(scores, MODELS * 2))
    assert np.array_equal(together, [scores(model) for model in MODELS] * 2)


@pytest.mark.parametrize("kind", [HiSeqTCN, FCTCNN])
def test_auto_learns_on_the_gpu_and_leaves_the_model_on_the_cpu(kind, flows):
    allocations = torch.cuda.memory_stats().get("allocation.all.allocated", 0)
    model = kind().fit(*flows)
    assert torch.cuda.memory_stats()["allocation.all.allocated"] > allocations
    assert not any(tensor.is_cuda for tensor in (model.nodes_ if kind is FCTCNN else model.network_).parameters())
    assert model.score(*flows) > 0.98


def test_running_out_of_memory_says_what_to_do():
    X = np.random.default_rng(0).random((1024, 2000))
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(100e6 / torch.cuda.get_device_properties(0).total_memory)
    try:
        with pytest.raises(MemoryError, match=r"GPU ran out of memory.*'cpu'"):
            FCTCNN("paper", epochs=1, device="cuda").fit(X, X[:, 0] > 0.5)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
