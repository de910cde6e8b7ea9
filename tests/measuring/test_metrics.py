import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.tasks.evaluate import evaluate, macro_f1, true_alert_share
from rarewatch.tasks.evaluate.curves import sweep
from sklearn import metrics as sk

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CLASSES = ["normal", "dos", "probe", "u2r"]


def random_predictions(seed, rows):
    random = np.random.default_rng(seed)
    label = random.choice(4, rows, p=[0.6, 0.25, 0.1, 0.05])
    label[:2] = 0, 1
    # Rounded, so that scores tie.
    chances = (random.dirichlet(np.ones(4), rows) + 0.3 * np.eye(4)[label]).round(1)
    names = np.array(CLASSES)
    frame = pd.DataFrame({"label": names[label], "predicted": names[chances.argmax(1)], "score": 1 - chances[:, 0]})
    return frame.assign(alert=frame.score > 0.7, **{f"p_{name}": chances[:, i] for i, name in enumerate(CLASSES)})


@given(st.integers(0, 10_000), st.integers(2, 200))
def test_every_figure_equals_scikit_learns(seed, rows):
    frame = random_predictions(seed, rows)
    result = evaluate(frame, CLASSES, ["normal"])
    true, said, present = frame.label, frame.predicted, sorted(set(frame.label))
    expected = {
        "accuracy": sk.accuracy_score(true, said),
        "mcc": sk.matthews_corrcoef(true, said),
        "kappa": sk.cohen_kappa_score(true, said),
        "attack_auc": sk.roc_auc_score(true != "normal", frame.score),
        "false_alarm_rate": 1 - sk.recall_score(true == "normal", said == "normal"),
        "alert_detection_rate": sk.recall_score(true != "normal", frame.alert),
        "alert_false_alarm_rate": sk.recall_score(true == "normal", frame.alert),
    }
    for average in ("macro", "weighted"):
        values = sk.precision_recall_fscore_support(true, said, labels=present, average=average, zero_division=0)
        expected |= {f"{average}_{name}": values[i] for i, name in enumerate(["precision", "recall", "f1"])}
    assert {name: result.overall[name] for name in expected} == pytest.approx(expected)
    assert macro_f1(true, said.to_numpy()) == pytest.approx(expected["macro_f1"])
    assert (result.confusion.counts == sk.confusion_matrix(true, said, labels=CLASSES)).all()
    for name in present:
        own, called = true == name, said == name
        precision, recall, f1, _ = sk.precision_recall_fscore_support(own, called, average="binary", zero_division=0)
        assert result.per_class[name] == pytest.approx(
            {
                "precision": precision,
                "recall": recall,
                "f1": f1,
                "specificity": sk.recall_score(~own, ~called),
                "auc": sk.roc_auc_score(own, frame[f"p_{name}"]),
                "average_precision": sk.average_precision_score(own, frame[f"p_{name}"]),
                "alert_rate": frame.alert[own].mean(),
                "support": own.sum(),
            }
        )


def by_hand():
    rows = [
        *[("normal", "normal", False)] * 5,
        ("normal", "normal", True),
        ("normal", "u2r", True),
        ("new", "normal", True),
        ("new", "normal", False),
        ("dos", "dos", True),
    ]
    return pd.DataFrame(rows, columns=["label", "predicted", "alert"]).assign(score=0.5, p_u2r=0.1, p_dos=0.1)


def test_a_class_with_no_test_row_is_not_measured_and_one_that_the_model_lacks_scores_zero():
    result = evaluate(by_hand(), ["normal", "dos", "new", "u2r"], ["normal"])
    assert set(result.per_class["u2r"].values()) == {None, 0}
    assert (result.per_class["new"]["f1"], result.per_class["new"]["auc"]) == (0, None)
    assert result.overall["macro_f1"] == pytest.approx((12 / 15 + 1 + 0) / 3)
    assert result.overall["macro_f1_supported"] == pytest.approx(12 / 15)


def test_suspicious_unseen_and_distinct_rows():
    frame = by_hand()
    unseen, distinct = (frame.label == "new").to_numpy(), ~frame.duplicated().to_numpy()
    figures = evaluate(frame, ["normal", "dos", "new", "u2r"], ["normal"], unseen=unseen, distinct=distinct).overall
    assert (figures["suspicious_rows"], figures["suspicious_attack_rows"]) == (2, 1)
    assert (figures["unseen_alert_rate"], figures["unseen_detection_rate"]) == (0.5, 0)
    assert (figures["accuracy"], figures["distinct_accuracy"]) == (0.7, 0.5)


def test_without_normal_rows_there_is_no_false_alarm_rate():
    figures = evaluate(by_hand().query("label != 'normal'"), ["normal", "dos", "new"], ["normal"]).overall
    assert figures["false_alarm_rate"] is figures["attack_auc"] is None


def test_true_alert_share_follows_bayes_rule():
    assert true_alert_share(0.9, 0.01, 0.001) == pytest.approx(900 / (900 + 9990))
    assert true_alert_share(0, 0, 0.01) is None


def test_a_thinned_curve_keeps_its_ends_and_its_area():
    random = np.random.default_rng(0)
    positive = random.random(50_000) < 0.05
    full = sweep(positive, random.normal(size=50_000) + 2 * positive)
    thin = full.thinned()
    assert len(thin.recall) <= 82
    assert (thin.recall[[0, -1]].tolist(), thin.false_rate[[0, -1]].tolist()) == ([0, 1], [0, 1])
    assert thin.auc == pytest.approx(full.auc, abs=0.005)
