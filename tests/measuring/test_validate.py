import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from rarewatch.errors import RarewatchError
from rarewatch.tasks.dataset import ROWS, Dataset
from rarewatch.tasks.validate import load_validation, validate
from rarewatch.tasks.validate.audit import audit

COUNTS = {"normal": 500, "dos": 300, "u2r": 60}
RANGED = {"size": {"min": 0, "max": 200}}


def test_good_data_passes_with_the_same_bytes_each_time(workspace, store, flows):
    store(workspace, flows(COUNTS), columns=RANGED, origin="built-in", published_rows=[10_000])
    assert validate(workspace, "flows") == []
    first = workspace.validation("flows").read_bytes()
    validate(workspace, "flows")
    assert workspace.validation("flows").read_bytes() == first
    result = load_validation(workspace, "flows")
    assert (result.subset, result.class_counts, len(result.checks)) == (True, COUNTS, 10)


def test_a_failure_names_the_column_the_count_and_rows_across_slices(workspace, store, flows, monkeypatch):
    monkeypatch.setattr("rarewatch.tasks.validate.checks.SLICE_BYTES", 1)
    first, second = flows(COUNTS), flows(COUNTS, seed=1)
    first.loc[4, "size"] = -1
    second.loc[600:630, "size"] = 201
    store(workspace, first, second, columns=RANGED, origin="built-in")
    with pytest.raises(RarewatchError) as error:
        validate(workspace, "flows")
    assert (
        "column 'size' should be at least 0 and at most 200, and 32 values are not: "
        "-1.0 in row 5 of 0.csv; 201.0 in row 601 of 1.csv"
    ) in str(error.value)
    assert not workspace.validation("flows").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda frame: frame.drop(columns="size"), "missing size"),
        (lambda frame: frame.assign(extra=1.0), "unexpected extra"),
        (lambda frame: frame.astype({"size": "str"}), "'size' should be of type number; found: str"),
        (lambda frame: frame[:-1], "the 860 rows that were ingested; found: 859"),
        (lambda frame: frame[:0], "should have rows"),
        (lambda frame: frame.assign(size=frame["size"].mask(frame.index == 7, np.inf)), "finite.* inf in row 8"),
        (lambda frame: frame.assign(label=frame["label"].mask(frame.index == 7)), "'label' should be present"),
        (lambda frame: frame.replace("u2r", "worm"), "60 values are not: 'worm'"),
    ],
)
def test_damage_stops_the_pipeline(workspace, store, flows, damage, message):
    frame = store(workspace, flows(COUNTS), origin="built-in")
    damage(frame).to_parquet(workspace.parquet("flows") / ROWS)
    with pytest.raises(RarewatchError, match=message):
        validate(workspace, "flows")


def test_in_own_data_a_new_class_or_a_wider_range_is_only_reported(workspace, store, flows):
    store(workspace, flows(COUNTS), columns={"size": {"max": 50}}, classes=["dos"], origin="own")
    new_class, wider = validate(workspace, "flows")
    assert "60 values are not: 'u2r'" in new_class
    assert "'size' should be at most 50, and 860 values are not" in wider


def test_the_audit_counts_gaps_repeats_and_conflicts(workspace, store, flows):
    frame = flows(COUNTS)
    normal = frame[frame["label"] == "normal"]
    frame = pd.concat([frame, normal[:40], normal[40:50].assign(label="dos")], ignore_index=True)
    frame = frame.assign(never=np.nan, always=1.0, late=np.where(frame.index < 750, 1.0, 2.0))
    store(workspace, frame.assign(late=frame["size"].map(frame.groupby("size")["late"].first())))
    assert pq.read_metadata(workspace.parquet("flows") / ROWS).num_row_groups > 1
    assert validate(workspace, "flows") == ["No row has a value for never."]
    result = load_validation(workspace, "flows").audit
    assert (result.missing, result.constant_columns) == ({"never": 910}, ["always"])
    assert result.distinct_counts == {"normal": 500, "dos": 310, "u2r": 60}
    assert (result.conflicting_rows, result.accuracy_ceiling) == (20, pytest.approx(900 / 910))


def test_a_column_that_changes_only_between_row_groups_is_not_constant(workspace, store, flows):
    store(workspace, flows(COUNTS).assign(step=(np.arange(860) // 250).astype(float)))
    assert audit(Dataset(workspace, "flows")).constant_columns == []


def test_columns_that_give_the_class_away_are_found_and_honest_ones_are_not(workspace, store, flows):
    frame = flows({"normal": 1500, "dos": 900, "u2r": 300}).sort_values("label", ignore_index=True)
    attack = frame["label"] != "normal"
    store(
        workspace,
        frame.assign(
            row_number=frame.index.astype(float),
            restated="is " + frame["label"],
            absent_in_attacks=frame["size"].mask(attack),
            strong=attack * 3 + np.random.default_rng(0).normal(size=len(frame)),
            unique_text=[f"flow {row}" for row in frame.index],
        ),
    )
    powers = {power.column: power for power in audit(Dataset(workspace, "flows")).strongest_columns}
    assert {name for name in powers if powers[name].gives_away} == {"row_number", "restated", "absent_in_attacks"}
    assert powers["restated"].singles_out == ["dos", "normal", "u2r"]
    assert powers["strong"].attack_score == pytest.approx(0.933, abs=0.03)
