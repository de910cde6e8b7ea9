"""Zeek's logs as they reach a detector: rotated, mixed, and through pandas."""

import json
from io import StringIO

import pandas as pd
import pytest
from rarewatch.errors import RarewatchError
from rarewatch.models.baselines.forest import RandomForest
from rarewatch.tasks.reading import find_sources
from rarewatch.tasks.score.explain import find_by_id
from rarewatch.tasks.score.inputs import open_inputs
from rarewatch.tasks.specs import Spec

FEATURES = {"id.resp_p": "number", "local_orig": "text", "conn_state": "text", "orig_pkts": "number"}
ROW = {"ts": 1700000000.25, "uid": "C1", "id.resp_p": 80, "local_orig": "T", "conn_state": "SF", "orig_pkts": 1}
OUTSIDER = ROW | {"uid": "C2", "local_orig": "F"}


@pytest.fixture(scope="module")
def model(train):
    """Flows from outside are attacks, and a blank label means normal."""
    label = {"column": "kind", "normal": ["Normal"], "classes": {"Normal": [""], "Outside": []}}
    rows = pd.DataFrame([ROW, OUTSIDER] * 10).assign(label=["Normal", "Outside"] * 10)
    spec = Spec(format=1, name="zeek", title="Zeek", label=label, columns=FEATURES)
    return train(RandomForest(5, random_state=0), spec, rows)


def log(*rows):
    lines = [["#separator \\x09"], ["#fields", *rows[0]], *(map(str, row.values()) for row in rows), ["#close", "x"]]
    return "".join("\t".join(line) + "\n" for line in lines)


def json_log(*rows):
    return "".join(json.dumps(row).replace('"T"', "true").replace('"F"', "false") + "\n" for row in rows)


def test_a_rotation_that_brings_other_fields(model, score):
    upgraded = dict(reversed(OUTSIDER.items())) | {"ip_proto": 6}
    found, job = score(model, log(ROW) + log(upgraded, upgraded) + log(ROW))
    assert found[["line", "uid", "predicted"]].to_numpy().tolist() == [
        [3, "C1", "Normal"],
        [7, "C2", "Outside"],
        [8, "C2", "Outside"],
        [12, "C1", "Normal"],
    ]
    assert job.totals.skipped == 8
    with pytest.raises(RarewatchError, match="line 6: a second header"):
        score(model, log(ROW) + log({"ts": 1.5, "uid": "C3", "query": "a.test"}))


def test_a_tail_that_starts_inside_the_header(model, score):
    row = "1700000000.250000 CAbCdE1fGhIjKlMnO 192.0.2.1 40000 192.0.2.9 80 tcp - - - - SF F T 0 S 1 1 1 1 -\n"
    found, _ = score(model, ("#types" + " count" * 21 + "\n" + row * 9).replace(" ", "\t"))
    assert found["predicted"].tolist() == ["Outside"] * 9


def test_a_record_of_another_log_gets_no_verdict(model, score):
    found, _ = score(model, json_log(ROW, {"ts": 1.5, "uid": "C3", "id.resp_p": 53, "query": "a.test"}, OUTSIDER))
    assert found["predicted"].fillna("").tolist() == ["Normal", "", "Outside"]
    assert found["problem"][1] == "lacks 3 of the 4 features: 'local_orig', 'conn_state', 'orig_pkts'"


def test_json_without_labels_is_not_measured_as_normal(model, score):
    assert score(model, json_log(ROW, OUTSIDER))[1].totals.labelled == 0
    assert score(model, json_log(ROW, OUTSIDER | {"kind": "Outside"}))[0]["label"].tolist() == ["Normal", "Outside"]


def test_the_booleans_that_pandas_makes_of_json(model, score, same_verdicts):
    frame = pd.read_json(StringIO(json_log(ROW, OUTSIDER)), lines=True)
    found = model.predict(frame)
    same_verdicts(score(model, frame.to_csv(index=False))[0], found)
    assert found["predicted"].tolist() == ["Normal", "Outside"]
    same_verdicts(found, model.predict([ROW, OUTSIDER]))


def test_an_unreadable_row_keeps_what_identifies_it(model, score):
    row = ROW | {"ts": "1700000000.250000", "uid": "CAbCdE1fGhIjKlMnO"}
    whole = "\t".join(map(str, row.values()))
    cut = [whole[:-3], whole[: whole.index("\t80") + 2], whole[20:]]  # the last has lost its start
    found, _ = score(model, log(row, row | {"orig_pkts": "many"}) + "\n".join([*cut, ""]))
    assert found["problem"].notna().tolist() == [False, True, True, True, True]
    assert found["uid"].fillna("").tolist() == [row["uid"]] * 4 + [""]
    assert found["id.resp_p"].fillna(0).tolist() == [80, 80, 80, 0, 0]


def test_an_alert_is_found_again_by_its_uid(model, tmp_path):
    (tmp_path / "conn.log").write_text(log(ROW, OUTSIDER, ROW | {"uid": "C3", "orig_pkts": "many"}))
    with open_inputs(model.spec, find_sources([tmp_path / "conn.log"])) as inputs:
        assert find_by_id(inputs, "C2")["local_orig"].to_pylist() == ["F"]
        for wanted, message in [("C3", "line 5: 'orig_pkts'"), ("C9", "no row"), (str(ROW["ts"]), "Several rows")]:
            with pytest.raises(RarewatchError, match=message):
                find_by_id(inputs, wanted)
