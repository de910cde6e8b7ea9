"""Failures that people have reported of other detectors, at scoring time."""

import json

import numpy as np
import pandas as pd
import pytest
from rarewatch.models.baselines.forest import RandomForest
from rarewatch.tasks.serve.records import read_records
from rarewatch.tasks.specs import Spec, built_in_path, read_spec


def spec_of(columns, **more):
    label = {"column": "Label", "normal": ["BENIGN"], "classes": {"BENIGN": [], "Slow": []}}
    return Spec(format=1, name="flows", title="Flows", label=label, columns=columns, **more)


@pytest.fixture(scope="module")
def flowmeter(train):
    """Trained on the Java CICFlowMeter's columns, where flows of over a second are attacks."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"Flow Duration": 10 ** random.uniform(0, 8, 200), "Total Fwd Packets": 3.0})
    rows["Fwd Header Length"] = random.integers(20, 60, 200).astype(float)
    rows["label"] = np.where(rows["Flow Duration"] > 1e6, "Slow", "BENIGN")
    repeat = {"Fwd Header Length.1": {"left_out": "repeats Fwd Header Length"}}
    return train(RandomForest(5, random_state=0), spec_of(dict.fromkeys(rows.columns[:3], "number") | repeat), rows)


def test_a_file_without_the_repeated_column_and_reordered(flowmeter, score, same_verdicts):
    repeated = " Flow Duration, Total Fwd Packets, Fwd Header Length, Fwd Header Length\n2000000,3,40,40\n9,3,20,20\n"
    reordered = "Fwd Header Length,Total Fwd Packets,Flow Duration\n40,3,2000000\n20,3,9\n"
    expected, _ = score(flowmeter, repeated)
    assert expected["predicted"].tolist() == ["Slow", "BENIGN"]
    same_verdicts(score(flowmeter, reordered)[0], expected)


def test_seconds_from_the_python_flowmeter(flowmeter, score, same_verdicts):
    python = pd.DataFrame({"flow_duration": [2.0], "tot_fwd_pkts": 3, "fwd_header_len": 40})
    java = flowmeter.predict({"Flow Duration": [2_000_000], "Total Fwd Packets": [3], "Fwd Header Length": [40]})
    assert java["predicted"].tolist() == ["Slow"]
    same_verdicts(flowmeter.predict(python), java)
    same_verdicts(score(flowmeter, python.to_csv(index=False))[0], java)


@pytest.mark.parametrize("label", ["No Label", "NeedManualLabel"])
def test_placeholder_labels_are_scored_and_not_measured(demo, detector, score, label):
    found, job = score(detector, demo.rows[:5].assign(**{"class": label}).to_csv(index=False))
    assert found["predicted"].notna().all()
    assert (job.totals.scored, job.totals.labelled) == (5, 0)


def test_a_service_that_training_never_saw(demo, detector, score):
    row = demo.rows[:1]
    found, job = score(detector, pd.concat([row.assign(service="gopher"), row.assign(service="quic"), row]).to_csv())
    assert found["score"][0] == pytest.approx(found["score"][1], abs=1e-5)
    assert job.notices() == {"unknown service": "Unknown categories in 'service': 2 rows, such as 'gopher', 'quic'."}


def test_every_spelling_of_a_missing_number(demo, detector, score, same_verdicts):
    spellings = ["Infinity", "inf", "NaN", "-", " ", ""]
    rows = demo.rows.iloc[[0] * len(spellings)].assign(round_trip_ms=spellings)
    expected = detector.predict(rows.assign(round_trip_ms=np.nan))
    same_verdicts(score(detector, rows.to_csv(index=False))[0], expected)
    same_verdicts(detector.predict(rows), expected)


def test_headerless_nsl_kdd_rows(train, score, same_verdicts, tmp_path):
    spec = read_spec(built_in_path("nsl-kdd"))
    rows = pd.DataFrame({name: ["tcp" if spec.columns[name].type == "text" else 0.0] * 20 for name in spec.features})
    rows = rows.assign(count=[1.0, 200.0] * 10, label=["Normal", "DoS"] * 10)
    model = train(RandomForest(3, random_state=0), spec, rows)
    lines = rows[spec.features][:2].assign(attack=["normal", "neptune"], difficulty=21).set_axis(range(43), axis=1)
    found, _ = score(model, lines.to_csv(index=False, header=False))
    assert found["label"].tolist() == found["predicted"].tolist() == ["Normal", "DoS"]
    same_verdicts(model.predict(lines), found)
    for name in ("KDDTest+.txt", "KDDTest-21.txt"):
        lines.to_csv(tmp_path / name, index=False, header=False)
    found, job = score(model, tmp_path)
    assert (len(found), list(job.notices())) == (2, ["files"])


def test_the_tail_of_a_zeek_log_and_its_json_form(train, score, same_verdicts):
    columns = {"id.resp_p": "number", "proto": "text", "service": "text", "duration": "number"}
    rows = pd.DataFrame({"id.resp_p": 80.0, "proto": "tcp", "service": ["http", None] * 10})
    rows = rows.assign(duration=[0.5, None] * 10, label=["BENIGN", "Slow"] * 10)
    model = train(RandomForest(3, random_state=0), spec_of(columns), rows)
    start = "1700000000.250000 CAbCdE1fGhIjKlMnO 192.0.2.1 40000 192.0.2.9 80 tcp"
    tail = "".join(f"{start} {middle} 1 1 SF - - 0 S 1 1 1 1 -\n" for middle in ("http 0.5", "- -"))
    found, _ = score(model, tail.replace(" ", "\t"))
    assert found["predicted"].tolist() == ["BENIGN", "Slow"]
    identifiers = found.loc[0, ["ts", "uid", "id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p"]].tolist()
    assert identifiers == [*start.split()[:3], 40000, "192.0.2.9", 80]
    unset = {"ts": 1700000000.25, "uid": "C1", "id.orig_h": "192.0.2.1", "id.resp_p": 80, "proto": "tcp"}
    records = [unset | {"service": "http", "duration": 0.5}, unset]
    same_verdicts(score(model, "\n".join(map(json.dumps, records)))[0], found)
    same_verdicts(model.verdicts(read_records(model, json.dumps({"records": records}).encode())), found)


def test_python_takes_one_row_and_logs_what_is_unknown(demo, detector, same_verdicts, caplog):
    rows = demo.rows[:1]
    for row in (rows.iloc[0], rows.iloc[0].to_dict()):
        same_verdicts(detector.predict(row), detector.predict(rows))
    detector.warm_up(large_batches=True)
    detector.predict(rows.assign(service="gopher"))
    assert caplog.messages == ["Unknown categories in 'service': 1 row, such as 'gopher'."]
