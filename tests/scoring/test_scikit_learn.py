import numpy as np
import pytest
from rarewatch.models.catalog import estimator_class
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

QUICK = {
    "RareNet": {"rounds": 5, "epochs": 2, "device": "cpu"},
    "DNN": {"hidden": (32,), "epochs": 40, "device": "cpu"},
    "LSTM": {"hidden": 16, "epochs": 20, "device": "cpu"},
    "LightGBM": {"n_estimators": 10},
    "RandomForest": {"n_estimators": 5},
    "SVM": {},
}


@pytest.fixture(params=QUICK)
def estimator(request):
    return estimator_class(request.param)(**QUICK[request.param], random_state=0)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


def test_in_a_cloned_pipeline_under_cross_validation(estimator):
    x, y = make_blobs(200, 4, random_state=0)
    pipeline = clone(make_pipeline(StandardScaler(), estimator))
    assert cross_val_score(pipeline, x, np.array(["a", "b", "c"])[y], cv=2).min() > 0.85
