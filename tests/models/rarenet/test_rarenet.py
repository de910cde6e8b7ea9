import subprocess
import sys
from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from rarewatch import RareNet
from rarewatch.models.base import Rows
from rarewatch.models.kernels.trees import tree_sums
from rarewatch.models.preprocessing import Encoder
from rarewatch.models.rarenet.boosting import as_arrays
from rarewatch.models.rarenet.network import Network
from rarewatch.models.rarenet.weighting import distinct_rows


def flows(rows, seed):
    """In normal traffic each service has its own size. Floods differ only in their rate."""
    rng = np.random.default_rng(seed)
    service, flood = rng.integers(4, size=rows), rng.random(rows) < 0.1
    frame = pd.DataFrame(
        {
            "service": np.array(["dns", "http", "smtp", "ssh"])[service],
            "bytes": 10.0 ** (service + 1) * rng.uniform(1, 2, rows),
            "packets": (service + 1) * 10 + rng.integers(5, size=rows),
            "rate": np.where(flood, 500, 5) * rng.uniform(1, 2, rows),
        }
    )
    return frame, np.where(flood, "Flood", "Normal")


@pytest.fixture(scope="module")
def fitted():
    return RareNet(rounds=30, epochs=2, random_state=0).fit(*flows(4000, 0))


@settings(max_examples=10)
@given(st.integers(0, 2**31), st.integers(2, 31), st.integers(1, 600))
def test_both_tree_scorers_give_lightgbms_sums(seed, leaves, rows):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(600, 5)).astype(np.float32)
    # Neighbouring float32 values, between which a float64 threshold has no float32 of its own.
    x[:, 0] = np.where(x[:, 1] > 0, np.float32(1), np.nextafter(np.float32(1), np.float32(2)))
    params = {"num_leaves": leaves, "min_child_samples": 1, "verbosity": -1, "feature_fraction": 0.6}
    booster = lightgbm.train(params, lightgbm.Dataset(x, (x[:, 1] > 0) + rng.normal(size=600)), 8)
    trees, x = as_arrays(booster), x[:rows]
    plain = trees.plain_sums(x, 1)
    np.testing.assert_allclose(plain[:, 0], booster.predict(x), atol=1e-5)
    fast = tree_sums(x, trees.feature, trees.threshold, trees.kept, trees.value, trees.output, 1)
    np.testing.assert_array_equal(fast, plain)


def test_the_arrays_compute_the_torch_network():
    frame, _ = flows(300, 0)
    encoder = Encoder("bins").fit(frame)
    x, network = encoder.transform(frame), Network(encoder, 3).eval()
    np.testing.assert_allclose(network.as_arrays().logits(x), network(torch.from_numpy(x)).detach(), atol=1e-5)


def test_repeats_count_by_their_square_root_and_rare_classes_for_more():
    x, y = np.array([[0.0]] * 9 + [[1.0], [2.0]], np.float32), np.array([0] * 10 + [1])
    for balance, expected in ((0, [3, 1, 1]), (1, [0.75, 0.25, 1])):
        rows, weights = distinct_rows(Rows(x, y), balance)
        np.testing.assert_allclose(weights[rows.x[:, 0].argsort()], np.array(expected) / np.mean(expected))


def test_an_attack_of_an_unseen_kind_stands_out_and_normal_rows_do_not(fitted):
    frame, labels = flows(2000, 1)
    assert fitted.score(frame, labels) > 0.995
    normal = frame[labels == "Normal"]
    tunnel = normal[normal["service"] == "dns"].assign(bytes=15_000.0)

    def flagged(model):
        return (model.predict_proba(tunnel)[:, 0] > np.quantile(model.predict_proba(normal)[:, 0], 0.99)).mean()

    assert flagged(fitted) > 0.95
    assert flagged(RareNet(rounds=30, epochs=2, novelty=False, random_state=0).fit(*flows(4000, 0))) < 0.5


def test_novelty_costs_nothing_where_independent_features_make_forgeries_look_real():
    rng = np.random.default_rng(0)
    is_attack = rng.random(6000) < 0.15
    x, y = (
        rng.normal(size=(6000, 6)) + np.outer(is_attack, [1.2, 1.2, 1.2, 0, 0, 0]),
        np.where(is_attack, "a", "normal"),
    )

    def false_alarms(novelty):
        model = RareNet(rounds=30, epochs=2, novelty=novelty, random_state=0).fit(x[:3000], y[:3000])
        return (model.predict(x[3000:][~is_attack[3000:]]) == "a").mean()

    assert false_alarms(novelty=True) < false_alarms(novelty=False) + 0.005


def test_a_rows_probabilities_do_not_depend_on_its_batch(fitted):
    frame, _ = flows(20_000, 2)
    together = fitted.predict_proba(frame)
    np.testing.assert_array_equal(together[768:771], fitted.predict_proba(frame.iloc[768:771]))
    # At another place in its block of 128, a float32 product can round a row's last bit otherwise.
    np.testing.assert_allclose(together[777:780], fitted.predict_proba(frame.iloc[777:780]), rtol=1e-5)


def test_the_same_seed_gives_the_same_model_and_it_restores_whole(fitted, tmp_path):
    frame, labels = flows(4000, 0)
    state = RareNet(rounds=30, epochs=2, random_state=0).fit(frame, labels).save(tmp_path)
    np.testing.assert_array_equal(RareNet.restore(state, tmp_path).predict_proba(frame), fitted.predict_proba(frame))


def test_a_tree_that_points_outside_itself_is_refused(fitted):
    for field, value in (("feature", 99), ("output", -1), ("kept", 0)):
        with pytest.raises(ValueError, match="points outside"):
            replace(fitted.blend_.trees, **{field: np.full_like(getattr(fitted.blend_.trees, field), value)}).check(
                4, 3
            )


def test_scoring_needs_neither_torch_nor_lightgbm():
    script = "import sys; from rarewatch import RareNet; assert not {'torch', 'lightgbm', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_equal_rows_keep_their_labels_proportions_and_ample_classes_weigh_alike():
    x = np.concatenate([np.zeros(16), np.arange(1, 9001)]).astype(np.float32)[:, None]
    y = np.repeat([0, 1, 0, 1], [12, 4, 6000, 3000])
    rows, weights = distinct_rows(Rows(x, y), 1)
    repeated = rows.x[:, 0] == 0
    assert np.ptp(weights[~repeated]) == 0
    np.testing.assert_allclose(weights[repeated] / weights[~repeated][0], [3, 1])
