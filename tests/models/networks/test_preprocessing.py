import itertools
import json
from typing import get_args

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.models.layers import PiecewiseLinear
from rarewatch.models.preprocessing import Encoder, Scaling

records = st.lists(st.tuples(st.floats(), st.sampled_from(["a", "b", "", None]), st.floats(-1, 1)), min_size=1)
tables = records.map(lambda rows: pd.DataFrame(rows).astype({1: "string"}))


@pytest.mark.filterwarnings("error")
@given(train=tables, test=tables, text=st.sampled_from(["ordinal", "one-hot"]))
def test_any_row_is_encoded_finitely_and_by_itself(train, test, text):
    for scaling, missing in itertools.product(get_args(Scaling), ["median", "nearest"]):
        encoder = Encoder(scaling, text, missing, bins=3).fit(train)
        encoded = encoder.transform(test)
        assert encoded.shape == (len(test), encoder.width)
        assert np.isfinite(encoded).all()
        restored = Encoder.restore(json.loads(json.dumps(encoder.state(), allow_nan=False)))
        assert np.array_equal(restored.transform(test[-1:]), encoded[-1:])
        if scaling == "bins":
            assert ((encoded >= 0) & (encoded <= np.array(encoder.sizes) - 1)).all()


@given(st.lists(st.floats(-1e28, 1e28), min_size=2), st.sampled_from(get_args(Scaling)))
def test_scaling_keeps_the_order(values, scaling):
    table = pd.DataFrame({"x": sorted(values)})
    assert (np.diff(Encoder(scaling).fit(table).transform(table)[:, 0]) >= 0).all()


def test_min_max_comes_from_the_training_rows():
    encoder = Encoder("min-max").fit(pd.DataFrame({"x": [2, 6]}))
    assert encoder.transform(pd.DataFrame({"x": [2, 3, 10]})).ravel().tolist() == [0, 0.25, 2]


@pytest.mark.parametrize("scaling", ["log", "rank", "bins"])
def test_one_huge_value_does_not_flatten_the_rest(scaling):
    table = pd.DataFrame({"x": [0, 1, 10, 100, 2.75e27]})
    assert np.diff(Encoder(scaling).fit(table).transform(table)[:, 0]).min() > 0.02


def test_missing_is_the_median_and_a_flag_or_stays():
    table = pd.DataFrame({"x": [1, 2, 9, np.nan, np.inf]})
    assert Encoder("none").fit(table).transform(table).tolist() == [[1, 0], [2, 0], [9, 0], [2, 1], [2, 1]]
    assert np.isnan(Encoder("none", missing="keep").fit(table).transform(table)[3:]).all()


def test_nearest_copies_from_the_closest_complete_row():
    train = pd.DataFrame({"x": [0, 10, 9], "y": [0, 4, np.nan]})
    encoded = Encoder("min-max", missing="nearest").fit(train).transform(pd.DataFrame({"x": [9, 1], "y": None}))
    assert encoded[:, 1].tolist() == [1, 0]


def test_rare_and_new_categories_share_the_unknown_slot():
    encoder = Encoder("none", "one-hot", max_categories=2).fit(pd.DataFrame({"x": ["b", "b", "b", None, None, "a"]}))
    assert encoder.transform(pd.DataFrame({"x": ["a", "new", "b", None]})).argmax(axis=1).tolist() == [0, 0, 1, 2]


def test_a_category_keeps_its_code_when_it_is_read_as_a_number():
    encoder = Encoder("none").fit(pd.DataFrame({"protocol": ["6", "6", "17"]}))
    assert encoder.transform(pd.DataFrame({"protocol": [17, 6, None]})).ravel().tolist() == [2, 1, 0]


def test_text_in_a_number_column_names_it():
    with pytest.raises(ValueError, match="column 'bytes' held numbers"):
        Encoder().fit(pd.DataFrame({"bytes": [1]})).transform(pd.DataFrame({"bytes": ["many"]}))


def test_an_embedding_is_linear_between_knots():
    at = PiecewiseLinear([3, 1], [False, False], 4)(torch.tensor([[1, 0], [1.25, 0], [2, 0]]))
    torch.testing.assert_close(at[1], 0.75 * at[0] + 0.25 * at[2])
    assert not torch.equal(at[0], at[2])
