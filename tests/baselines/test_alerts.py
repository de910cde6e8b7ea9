import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.models.alerts import AlertRule, attack_log_odds


@given(st.lists(st.tuples(st.integers(-27, 27), st.booleans()), min_size=1, max_size=300), st.floats(0.001, 0.49))
def test_the_budget_holds_whatever_the_ties(pairs, budget):
    log_odds, is_attack = (np.array(column) for column in zip(*pairs, (0, False), strict=True))
    rule = AlertRule.fit(log_odds.astype(float), is_attack, budget)
    assert (rule.score(log_odds[~is_attack]) > rule.threshold).mean() <= budget
    assert rule.slope > 0


def test_the_budget_is_used_up_where_scores_differ():
    rule = AlertRule.fit(np.arange(1100) / 100, np.arange(1100) >= 1000, 0.01)
    assert (rule.score(np.arange(1000) / 100) > rule.threshold).sum() == 10


def test_an_overconfident_model_is_calibrated():
    rng = np.random.default_rng(0)
    true_log_odds = rng.normal(size=20_000)
    is_attack = rng.random(20_000) < 1 / (1 + np.exp(-true_log_odds))
    rule = AlertRule.fit(4 * true_log_odds + 2, is_attack, 0.01)
    assert (rule.slope, rule.intercept) == pytest.approx((0.25, -0.5), abs=0.04)


def test_several_classes_may_be_normal():
    log_odds = attack_log_odds(np.array([[0.5, 0.2, 0.3]]), np.array([True, False, True]))
    assert log_odds == pytest.approx(np.log(0.2 / 0.8))


def test_without_normal_rows_there_is_no_threshold():
    assert AlertRule.fit(np.ones(5), np.ones(5, bool), 0.01).threshold is None
