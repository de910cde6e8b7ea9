"""What users of HiSeqTCN and FCTCNN rely on."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from rarewatch.models.fctcnn import FCTCNN
from rarewatch.models.hiseq import HiSeqTCN
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

KINDS = [HiSeqTCN, FCTCNN]


@pytest.fixture(scope="module", params=[(kind, recipe) for kind in KINDS for recipe in ("fast", "paper")], ids=str)
def model(request, flows):
    kind, recipe = request.param
    return kind(recipe, epochs=3, device="cpu").fit(*flows, validation=flows)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", KINDS)
def test_scikit_learn_checks(kind):
    results = check_estimator(kind(epochs=12, device="cpu"), on_fail=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


@pytest.mark.parametrize("kind", KINDS)
def test_defaults_learn_small_data(kind, flows):
    X, y = flows
    predicted = kind(device="cpu").fit(X[:400], y[:400]).predict(X[400:])
    assert min(np.mean(predicted[y[400:] == name] == name) for name in set(y)) > 0.9


@pytest.mark.parametrize("kind", KINDS)
def test_23_classes_some_of_one_row(kind):
    y = np.repeat(np.arange(23), [40] * 3 + [5] * 15 + [1] * 5)
    X = np.eye(23)[y][:, :22]
    fitted = kind(device="cpu").fit(X, y)
    assert fitted.classes_.tolist() == list(range(23))
    assert fitted.score(X, y) > 0.95


def test_a_seed_gives_one_model_whatever_runs_beside_it(model, flows):
    before = torch.get_rng_state()
    copies = [clone(model).set_params(random_state=seed) for seed in (0, 1, 0)]
    with ThreadPoolExecutor(3) as pool:
        same, other, again = pool.map(lambda copy: copy.fit(*flows).predict_proba(flows[0]), copies)
    assert np.array_equal(same, model.predict_proba(flows[0]))  # so validation rows move nothing either
    assert np.array_equal(same, again)
    assert not np.array_equal(same, other)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("size", [1, 7, 33])
def test_a_row_scores_the_same_in_any_batch(model, flows, size):
    X = flows[0][:70]
    pieces = [model.predict_proba(X[start : start + size]) for start in range(0, len(X), size)]
    assert np.array_equal(np.vstack(pieces), model.predict_proba(flows[0])[:70])


def test_saving_keeps_every_score(model, flows, tmp_path):
    restored = type(model).restore(json.loads(json.dumps(model.save(tmp_path), allow_nan=False)), tmp_path)
    assert np.array_equal(restored.predict_proba(flows[0]), model.predict_proba(flows[0]))
    assert restored.predict(flows[0]).tolist() == model.predict(flows[0]).tolist()


def test_columns_match_by_name(model, flows):
    X = flows[0]
    assert np.array_equal(model.predict_proba(X[X.columns[::-1]].assign(extra=1)), model.predict_proba(X))
    with pytest.raises(ValueError, match="missing: bytes, logins"):
        model.predict(X.drop(columns=["bytes", "logins"]))


def test_wild_values_and_no_rows_are_scored(model, flows):
    X = flows[0][:4].assign(bytes=[1e300, -1e300, np.inf, None], service=["new", None, "", "http"], logins=None)
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(np.ones(4))
    assert model.predict_proba(X[:0]).shape == (0, 4)


def test_levels_fitted_apart_make_the_same_chain(flows):
    whole = FCTCNN(normal=["normal"], epochs=2, device="cpu").fit(*flows, validation=flows)
    parts = [clone(whole).fit_part(*flows, level, validation=flows) for level in range(3)]
    assembled = clone(whole).fit(*flows, parts=parts)
    assert np.array_equal(assembled.level_proba(flows[0]), whole.level_proba(flows[0]))
    assert assembled.history_ == whole.history_


def test_validation_may_hold_new_classes_and_miss_a_level(flows):
    X, y = flows
    history = FCTCNN(epochs=1, device="cpu").fit(X, y, validation=(X[:2], ["flood", "never seen"])).history_
    assert [epoch["validation_loss"] is None for epoch in history] == [False, True, True]


def test_a_class_weight_raises_that_class(flows):
    X, y = flows[0][["duration"]], flows[1]
    plain, weighted = (HiSeqTCN(class_weights=w, epochs=10).fit(X, y) for w in (None, {"worm": 30}))
    assert np.mean(weighted.predict(X) == "worm") > 0.5 > np.mean(plain.predict(X) == "worm")
    with pytest.raises(ValueError, match="class_weights names 'wrom'"):
        HiSeqTCN(class_weights={"wrom": 2}).fit(X, y)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        *[(kind, *bad) for kind in KINDS for bad in [("recipe", "quick"), ("epochs", 0), ("device", "gpu")]],
        (HiSeqTCN, "channels", []),
        (HiSeqTCN, "kernel_size", 0),
        (HiSeqTCN, "dropout", 1.0),
        (HiSeqTCN, "class_weights", {"worm": -1}),
        (FCTCNN, "normal", "normal"),
        (FCTCNN, "alpha", 1.0),
        (FCTCNN, "gamma", -1.0),
    ],
)
def test_a_bad_argument_is_named(kind, name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        kind(**{name: value}).check_params()


@pytest.mark.parametrize("kind", KINDS)
def test_torchs_default_type_does_not_reach_the_kernels(kind, flows):
    torch.set_default_dtype(torch.float64)
    try:
        assert kind(epochs=15, device="cpu").fit(*flows).score(*flows) > 0.95
    finally:
        torch.set_default_dtype(torch.float32)


def test_no_rows_get_no_level_scores(flows):
    X, y = flows
    assert FCTCNN(epochs=1, device="cpu").fit(X, y).level_proba(X[:0]).shape == (0, 3)
