import numpy as np
import pytest
from rarewatch.tasks.evaluate import Bootstrap, Interval
from sklearn.metrics import f1_score


def noisy(label, error, seed):
    random = np.random.default_rng(seed)
    return np.where(random.random(len(label)) < error, random.integers(3, size=len(label)), label)


def test_the_interval_is_that_of_a_plain_paired_bootstrap():
    random = np.random.default_rng(0)
    label = random.choice(3, 600, p=[0.7, 0.2, 0.1])
    good, bad = noisy(label, 0.1, 1), noisy(label, 0.3, 2)
    leads = [
        f1_score(label[rows], good[rows], average="macro") - f1_score(label[rows], bad[rows], average="macro")
        for rows in random.integers(600, size=(300, 600))
    ]
    bootstrap = Bootstrap(label, {"good": good[None], "bad": bad[None], "twin": good[None]}, np.ones(600, int))
    lead = bootstrap.lead("good", "bad")
    assert [lead.low, lead.high] == pytest.approx(np.quantile(leads, [0.025, 0.975]), abs=0.015)
    assert not lead.within_noise
    assert bootstrap.lead("good", "twin") == Interval(0, 0)


def test_a_lead_won_on_one_much_repeated_row_is_noise():
    label = np.repeat([0, 1, 1], 100)
    predicted = {"a": label[None], "b": np.repeat([0, 1, 0], 100)[None]}
    repeated = np.r_[np.ones(200, int), 100, np.zeros(99, int)]
    assert not Bootstrap(label, predicted, np.ones(300, int)).lead("a", "b").within_noise
    assert Bootstrap(label, predicted, repeated).lead("a", "b").within_noise


def test_a_lead_won_on_one_lucky_seed_is_noise():
    label = np.arange(3000) % 3
    usual = noisy(label, 0.3, 0)
    predicted = {"lucky": np.stack([label, usual, usual]), "steady": np.stack([usual] * 3)}
    assert Bootstrap(label, predicted, np.ones(3000, int)).lead("lucky", "steady").within_noise
