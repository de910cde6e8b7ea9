import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.errors import RarewatchError
from rarewatch.tasks.ingest import ingest
from rarewatch.tasks.params import SplitParams
from rarewatch.tasks.specs import built_in_path
from rarewatch.tasks.split import load_split, split
from rarewatch.tasks.workspace import Workspace

COUNTS = {"normal": 500, "dos": 300, "probe": 100, "r2l": 60, "u2r": 9}


def make(workspace, kind, **params):
    split(workspace, "flows", kind, SplitParams(**params))
    return load_split(workspace, "flows", kind)


@given(st.lists(st.tuples(st.sampled_from([0.0, -0.0, 1.0, 1 + 1e-12, None]), st.sampled_from(["a", "", None]))))
def test_no_feature_row_is_on_two_sides_of_a_clean_split_and_none_moves_as_data_grows(
    tmp_path_factory, store, flows, rows
):
    workspace = Workspace(tmp_path_factory.mktemp("clean"))
    repeats = pd.DataFrame(rows, columns=["size", "service"]).astype({"size": float, "service": "str"})
    repeats["label"] = np.resize(["normal", "dos", "new"], len(rows))
    batches = [pd.concat([flows({"normal": 9, "dos": 5}), repeats[::2]]), repeats[1::2]]
    store(workspace, batches[0])
    before = make(workspace, "clean").rows["side"].to_pylist()
    frame = store(workspace, *batches)
    after = make(workspace, "clean")
    assert after.rows["side"].to_pylist()[: len(before)] == before
    assert sorted([*after.train, *after.validation, *after.test]) == list(range(len(frame)))
    frame = frame.astype({"size": "float32"}).assign(side=after.rows["side"].to_numpy())
    assert frame.groupby(["size", "service"], dropna=False)["side"].nunique().max() == 1
    assert after.summary["overlap"] == {}


def test_classes_of_one_two_and_nine_rows_are_all_kept(workspace, store, flows):
    store(workspace, flows({"normal": 500, "nine": 9, "two": 2, "one": 1}))
    summary = make(workspace, "clean").summary
    assert summary["counts"]["train"] == {"normal": 360, "nine": 6, "one": 1, "two": 1}
    assert summary["counts"]["test"] == {"normal": 100, "nine": 2, "two": 1}
    assert summary["counts"]["validation"] == {"normal": 40, "nine": 1}
    assert summary["rare"] == ["nine", "one", "two"]


def test_the_paper_split_is_a_stratified_fifth_and_its_overlap_is_counted(workspace, store, flows):
    frame = store(workspace, flows(COUNTS), flows(COUNTS))
    result = make(workspace, "paper")
    assert result.summary["counts"]["test"] == {"normal": 200, "dos": 120, "probe": 40, "r2l": 24, "u2r": 4}
    test = frame.iloc[result.test]
    assert sum(result.summary["overlap"].values()) == test["size"].isin(frame.drop(test.index)["size"]).sum() > 0
    assert result.summary["distinct_test_rows"] == len(test.drop_duplicates())
    assert result.rows["copies"].to_numpy().sum() == len(test)


def test_official_test_labels_cannot_move_a_training_or_validation_row(workspace, store, flows):
    train, test = flows(COUNTS), pd.concat([flows(COUNTS)[:200], flows(COUNTS, seed=1)])
    results = []
    for labels in (test["label"], np.resize(["a new class", "u2r"], len(test))):
        store(workspace, test.assign(label=labels), train, sides=["test", "train"])
        results.append(make(workspace, "official", max_rows_per_class=100))
    assert results[0].fingerprint == results[1].fingerprint
    assert results[0].test.tolist() == list(range(len(test)))


def test_fine_names_that_training_lacks_are_unseen(workspace, store, flows):
    train, test = flows(COUNTS), flows({"normal": 5, "dos": 7}, seed=1)
    store(
        workspace,
        train.assign(label_detail=train["label"]),
        test.assign(label_detail="new " + test["label"]),
        sides=["train", "test"],
    )
    assert make(workspace, "official").summary["unseen"] == {"new dos": 7}


def test_the_time_split_tests_on_the_future_and_counts_rows_without_a_time(workspace, store, flows):
    frame = flows(COUNTS)
    frame["start"] = pd.to_datetime(np.arange(len(frame))[::-1] // 10, unit="s")
    frame.loc[[3, 500], "start"] = pd.NaT
    store(workspace, frame, time="start")
    result = make(workspace, "time")
    assert frame["start"][result.test].min() > frame["start"][[*result.train, *result.validation]].max()
    assert len(result.test) == pytest.approx(0.2 * len(frame), abs=5)
    assert sum(result.summary["counts"]["unused"].values()) == 2


@pytest.mark.parametrize(("named", "withheld"), [({}, ["r2l"]), ({"flows": ["dos", "u2r"]}, ["dos", "u2r"])])
def test_unseen_withholds_whole_classes(workspace, store, flows, named, withheld):
    frame = store(workspace, flows(COUNTS))
    result = make(workspace, "unseen", unseen=named)
    assert set(frame["label"][[*result.train, *result.validation]]) == set(COUNTS) - set(withheld)
    assert result.summary["unseen"] == {name: COUNTS[name] for name in withheld}


def test_the_row_cap_thins_only_the_training_rows_of_large_classes(workspace, store, flows):
    store(workspace, flows({"normal": 5000, "attack": 11}))
    whole, capped = make(workspace, "clean", max_rows_per_class=None), make(workspace, "clean", max_rows_per_class=5)
    assert capped.summary["counts"]["train"] == {"attack": 8, "normal": 5}
    assert capped.summary["counts"]["thinned"] == {"normal": 3595}
    assert (capped.test.tolist(), capped.validation.tolist()) == (whole.test.tolist(), whole.validation.tolist())


def test_the_same_input_gives_the_same_bytes(workspace, store, flows):
    store(workspace, flows(COUNTS))
    written = []
    for _ in range(2):
        make(workspace, "paper")
        written.append({path.name: path.read_bytes() for path in workspace.split("flows", "paper").iterdir()})
    assert written[0] == written[1]


@pytest.mark.parametrize(
    ("counts", "kind", "params", "message"),
    [
        (COUNTS, "official", {}, "no official split"),
        (COUNTS, "time", {}, "no time split"),
        (COUNTS, "unseen", {"unseen": {"flows": ["prob"]}}, "Did you mean 'probe'"),
        (COUNTS, "unseen", {"unseen": {"flows": ["normal"]}}, "'normal' is no attack"),
        ({"normal": 50, "dos": 50}, "unseen", {}, "two kinds of attack"),
        ({"normal": 50}, "clean", {}, "fewer than two classes"),
        ({"normal": 2, "dos": 2}, "clean", {}, "no validation rows"),
    ],
)
def test_an_impossible_split_says_why_and_writes_nothing(workspace, store, flows, counts, kind, params, message):
    store(workspace, flows(counts))
    with pytest.raises(RarewatchError, match=message):
        make(workspace, kind, **params)
    assert not workspace.split("flows", kind).exists()


def test_nsl_kdd_has_the_published_test_sides(workspace, shared):
    shutil.copytree(shared / "datasets" / "nsl-kdd", workspace.raw("nsl-kdd"))
    workspace.spec("nsl-kdd").parent.mkdir()
    shutil.copy(built_in_path("nsl-kdd"), workspace.spec("nsl-kdd"))
    ingest(workspace, "nsl-kdd")
    paper, official = (split(workspace, "nsl-kdd", kind, SplitParams()).summary for kind in ("paper", "official"))
    assert paper["counts"]["test"] == {"Normal": 15411, "DoS": 10677, "Probe": 2816, "R2L": 750, "U2R": 50}
    assert (len(official["unseen"]), sum(official["unseen"].values())) == (17, 3750)
