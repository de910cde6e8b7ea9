import numpy as np
import pytest
from rarewatch.models.baselines import svm
from rarewatch.models.baselines.forest import RandomForest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC


def rows(classes):
    x, y = make_classification(300, 8, n_informative=5, n_classes=classes, random_state=0)
    return x.astype(np.float32), y


@pytest.mark.parametrize("classes", [2, 4])
def test_svm_margins_are_libsvms(classes):
    x, y = rows(classes)
    duels = SVC(C=3, gamma=0.1, decision_function_shape="ovo").fit(x, y).decision_function(x)
    first_class = -duels if classes == 2 else duels[:, : classes - 1].min(axis=1)
    np.testing.assert_allclose(svm._margins(svm._solve(x, y, 3, 0.1), x)[:, 0], first_class, atol=1e-9)


def test_svm_rounds_recover_what_a_small_sample_misses():
    x, y = make_classification(3000, 8, n_informative=6, flip_y=0, random_state=0)
    once, grown = (svm.SVM(working_rows=200, rounds=rounds, random_state=0).fit(x, y) for rounds in (1, 5))
    assert grown.score(x, y) > once.score(x, y) + 0.02


def test_a_restored_forest_is_scikit_learns(tmp_path):
    x, y = rows(3)
    state = RandomForest(10, random_state=1).fit(x, y).save(tmp_path)
    expected = RandomForestClassifier(10, random_state=1).fit(x, y).predict_proba(x)
    np.testing.assert_allclose(RandomForest.restore(state, tmp_path).predict_proba(x), expected)


@pytest.mark.parametrize(("field", "value"), [("left_child", 0), ("right_child", 10**9), ("feature", 99)])
def test_a_tree_that_points_outside_itself_is_refused(tmp_path, field, value):
    state = RandomForest(2, random_state=1).fit(*rows(3)).save(tmp_path)
    arrays = dict(np.load(tmp_path / "forest.npz"))
    arrays[field][0] = value
    np.savez(tmp_path / "forest.npz", **arrays)
    with pytest.raises(ValueError, match="points outside"):
        RandomForest.restore(state, tmp_path)
