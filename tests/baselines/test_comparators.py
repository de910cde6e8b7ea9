import json

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from rarewatch.models.base import Rows
from rarewatch.models.baselines.ensemble import LightEnsemble
from rarewatch.models.catalog import estimator_class
from rarewatch.models.fctcnn.flat import FlatNode
from rarewatch.models.fctcnn.oversampling import oversample
from rarewatch.models.preprocessing import Encoder
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def flows(counts, seed=0):
    random = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(counts)), counts)
    gaps = np.where(random.random(len(y)) < 0.1, np.nan, 1)
    columns = {"bytes": random.normal(10 * y), "service": [f"s{code}{random.integers(2)}" for code in y]}
    return pd.DataFrame({**columns, "duration": gaps * random.random(len(y)), "constant": 1}), y


@pytest.mark.parametrize(
    ("name", "params"),
    [
        *[(name, {"device": "cpu"}) for name in ("BiLSTM", "RNN", "Autoencoder")],
        ("LightEnsemble", {}),
        *[("FlatNode", {"device": "cpu", "epochs": 15, **remedy}) for remedy in ({"gamma": 2}, {"balanced": True})],
        *[("FlatNode", {"device": "cpu", "epochs": 8, "oversampler": name}) for name in ("smote", "adasyn")],
    ],
)
def test_a_comparator_learns_and_is_saved_without_pickle(name, params, tmp_path):
    X, y = flows([150, 100, 50, 1])
    model = estimator_class(name)(**params, random_state=0).fit(X, y, validation=(X[::9], y[::9]))
    assert model.score(*flows([50, 50, 50], seed=1)) > 0.95
    restored = type(model).restore(json.loads(json.dumps(model.save(tmp_path), allow_nan=False)), tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} <= {".safetensors", ".npz"}
    assert np.array_equal(restored.predict_proba(X[:7]), model.predict_proba(X)[:7])


@pytest.mark.parametrize("classes", [2, 3])
def test_the_ensemble_is_scikit_learns_three_voters(classes):
    X, y = make_classification(200, 6, n_informative=4, n_classes=classes, random_state=0)
    model = LightEnsemble(kept_share=1, random_state=0).fit(X, y)
    x = model.encode(X)
    voters = GaussianNB(var_smoothing=1e-3), LogisticRegression(max_iter=200), DecisionTreeClassifier(random_state=0)
    expected = np.mean([voter.fit(x, y).predict_proba(x) for voter in voters], axis=0)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-4)


@settings(max_examples=15)
@given(st.lists(st.integers(1, 40), min_size=2, max_size=4), st.sampled_from(["smote", "adasyn"]))
def test_oversampling_balances_any_classes_with_values_that_they_have(counts, method):
    X, y = flows(counts)
    encoder = Encoder("bins").fit(X)
    x = encoder.transform(X)
    made = oversample(Rows(x, y), encoder, method, seed=0)
    assert np.array_equal(made.x[: len(y)], x)
    assert np.abs(np.bincount(made.y) - max(counts)).max() <= (0 if method == "smote" else max(counts) / 2)
    for code in range(len(counts)):
        own, new = x[y == code], made.x[made.y == code]
        assert set(new[:, 1]) == set(own[:, 1])
        assert (new >= own.min(axis=0) - 1e-4).all()
        assert (new <= own.max(axis=0) + 1e-4).all()


def test_validation_rows_are_no_parents_of_made_up_rows():
    X, y = flows([60, 8])
    models = [FlatNode(oversampler="smote", epochs=1).fit(X, y, validation) for validation in (None, flows([9, 9], 1))]
    assert np.array_equal(*(model.predict_proba(X) for model in models))
