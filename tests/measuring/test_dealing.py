import itertools

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.tasks.split.dealing import Side, deal_groups, stratified_sample
from rarewatch.tasks.split.equal_rows import conflicts, row_keys
from sklearn.metrics import f1_score

ROWS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3)), min_size=1, max_size=60)


def deal(keys, labels, batches=None, seed=0):
    batches = np.zeros(len(keys), int) if batches is None else np.array(batches)
    return deal_groups(
        np.array(keys, np.uint64), np.array(labels), batches, test_share=0.2, validation_share=0.1, seed=seed
    )


@given(st.lists(ROWS, min_size=1, max_size=4), st.integers(0, 99))
def test_equal_rows_share_a_side_and_keep_it_as_batches_arrive(batches, seed):
    rows, before = [], []
    for number, batch in enumerate(batches):
        rows += [(key, label, number) for key, label in batch]
        sides = deal(*zip(*rows, strict=True), seed=seed).tolist()
        assert sides[: len(before)] == before
        assert len({(row[0], side) for row, side in zip(rows, sides, strict=True)}) == len({row[0] for row in rows})
        before = sides


@given(st.lists(st.integers(1, 500), min_size=1, max_size=8), st.booleans())
def test_a_class_reaches_every_side_that_it_can_training_first(sizes, one_group_a_batch):
    keys = np.repeat(np.arange(len(sizes)), sizes)
    sides = deal(keys, np.zeros(len(keys), int), keys if one_group_a_batch else None)
    assert set(sides) == set([Side.TRAIN, Side.TEST, Side.VALIDATION][: len(sizes)])


def test_a_group_that_is_99_percent_of_its_class_trains_and_the_rest_are_shared_out():
    keys = np.r_[np.zeros(9900), np.arange(1, 100)]
    sides = deal(keys, np.zeros(len(keys), int))
    assert sides[0] == Side.TRAIN
    assert np.bincount(sides[9899:]).tolist() == [72, 20, 8]


def test_a_rare_class_reaches_every_side_though_its_rows_equal_a_large_classes():
    sides = deal([*range(200), 5, 6, 7], [0] * 200 + [1] * 3)
    assert set(sides[200:]) == {Side.TRAIN, Side.TEST, Side.VALIDATION}


def test_the_seed_moves_the_deal_and_row_order_does_not():
    keys, labels = np.arange(300), np.arange(300) % 2
    assert (deal(keys, labels) == deal(keys[::-1], labels[::-1])[::-1]).all()
    assert (deal(keys, labels) != deal(keys, labels, seed=1)).mean() > 0.3


@pytest.mark.parametrize(
    ("counts", "expected"),
    [([77054, 53385, 14077, 3749, 252], [15411, 10677, 2816, 750, 50]), ([988, 9, 2, 1], [198, 2, 1, 0])],
)
def test_stratified_sample_counts(counts, expected):
    labels = np.repeat(np.arange(len(counts)), counts)
    assert np.bincount(labels[stratified_sample(labels, 0.2, 0)], minlength=len(counts)).tolist() == expected


def test_rows_are_equal_as_a_model_sees_them():
    numbers = [0.0, -0.0, 1e-60, 2.0**24, 2.0**24 + 1, None, float("nan"), 1.0, 1.0, 1.0, 1.0]
    text = ["a"] * 7 + ["a", "", None, None]
    keys = row_keys([pa.record_batch({"n": pa.array(numbers), "t": text})]).tolist()
    assert [keys.index(key) for key in keys] == [0, 0, 0, 3, 3, 5, 5, 7, 8, 9, 9]


def test_a_key_depends_on_its_own_row_alone_and_on_which_column_holds_what():
    batch = pa.record_batch({"a": [1.0, 2.0, 0.0, 3.0], "b": [2.0, 1.0, 0.0, 3.0], "t": ["x", "x", "y", "y"]})
    keys = row_keys([batch])
    assert len(set(keys)) == 4
    assert (row_keys([batch.slice(2), batch.slice(0, 2)]) == keys[[2, 3, 0, 1]]).all()


def test_a_library_upgrade_has_not_changed_the_deal():
    """If this fails, users' rows would change sides, and old models would be judged on rows that they trained on."""
    keys = row_keys([pa.record_batch({"n": np.arange(12.0), "t": ["tcp", None, "é"] * 4})])
    assert deal(keys, [0] * 12).tolist() == [1, 2, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0]


def test_the_ceilings_are_the_best_of_all_possible_models():
    cells = [(0, 0, 50), (1, 0, 6), (1, 1, 4), (2, 1, 1), (2, 2, 2), (3, 0, 9), (3, 2, 1)]
    keys, labels = np.array([(key, label) for key, label, rows in cells for _ in range(rows)]).T
    models = [np.array(choice)[keys] for choice in itertools.product(range(3), repeat=4)]
    assert conflicts(keys.astype(np.uint64), labels) == pytest.approx(
        {
            "rows": 23,
            "accuracy_ceiling": max((said == labels).mean() for said in models),
            "macro_f1_ceiling": max(f1_score(labels, said, average="macro") for said in models),
        }
    )
