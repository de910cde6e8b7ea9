"""`rarewatch study` as a user meets it, on a small generated file in the layout of one of FCTCNN's datasets."""

import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def workspace(command, tmp_path_factory):
    base = tmp_path_factory.mktemp("study")
    random = np.random.default_rng(0)
    kind = np.repeat(["normal", "ddos", "mitm"], [300, 150, 20])
    idle = random.normal(pd.factorize(kind)[0] * 10)
    rows = pd.DataFrame({"Processor_pct_ Idle_Time": idle, "Memory Pages": random.random(len(kind))})
    rows.assign(label=(kind != "normal").astype(int), type=kind).to_csv(base / "counters.csv", index=False)
    command(base, "rarewatch", "init", "work")
    command(base / "work", "rarewatch", "data", "add", "ton-iot-win10", base / "counters.csv")
    return base / "work"


def test_a_study_trains_once_reports_and_leaves_the_workspace_alone(command, workspace):
    command(workspace, "git", "add", "--all")
    before = command(workspace, "git", "status", "--short").stdout.splitlines()
    first = command(workspace, "rarewatch", "study", "fctcnn", "--quick")
    assert first.stderr.index("5 of 5 runs must train: roughly") < first.stderr.index("finished in")
    assert "rarewatch data add unsw-nb15 FILES" in first.stderr
    after = command(workspace, "git", "status", "--short").stdout.splitlines()
    assert set(after) ^ set(before) == {"?? reports/"}
    assert not (workspace / "data" / "champions").exists()
    assert [path.name for path in (workspace / "reports").glob("*/*")] == ["fctcnn-quick"]
    assert list((workspace / ".rarewatch" / "tasks").rglob("*.zip"))

    folder = workspace / "reports" / "studies" / "fctcnn-quick"
    metrics = (folder / "metrics.json").read_bytes()
    chain = json.loads(metrics)["trials"]["ton-iot-win10"]["models"]["fctcnn"]["chain"]
    assert [level["name"] for level in chain] == ["normal", "ddos", "mitm"]
    assert [np.sum(level["per_level"]["counts"]) for level in chain] == [94, 34, 34]
    page = (folder / "index.html").read_text()
    assert "Not comparable with the paper" in page
    assert "This is the quick variant" in page

    assert "All 5 runs are in the cache" in command(workspace, "rarewatch", "study", "fctcnn", "--quick").stderr
    assert (folder / "metrics.json").read_bytes() == metrics


@pytest.mark.parametrize(
    ("words", "message"),
    [(["hisek"], "Did you mean 'hiseq'?"), (["hiseq", "--quick", "--full"], "exclude each other")],
)
def test_bad_input_is_explained(command, workspace, words, message):
    assert message in command(workspace, "rarewatch", "study", *words, ok=False).stderr
