import json
import re
from pathlib import Path

import numpy as np
import onnx
import pyarrow as pa
import pytest
import rarewatch
from rarewatch.errors import RarewatchError
from rarewatch.tasks.export import export, run
from rarewatch.tasks.specs import Spec


@pytest.mark.parametrize("name", ["hiseq-tcn", "fctcnn", "rarenet"])
def test_onnxruntime_alone_gives_the_saved_verdicts(demo, same_verdicts, tmp_path, name):
    saved, target = demo.saved(name), tmp_path / "model.onnx"
    export(rarewatch.load(demo.model(name)), target)
    onnx.checker.check_model(target, full_check=True)
    classes = json.loads(next(each.value for each in onnx.load(target).metadata_props if each.key == "classes"))
    rows = demo.rows.iloc[saved["row"]]
    raw = pa.table({n: pa.array(v, pa.string() if v.dtype == "str" else pa.float64()) for n, v in rows.items()})
    for size in (len(raw), 1):
        found = run(target.read_bytes(), raw[:size])
        np.testing.assert_allclose(found.pop("probabilities"), saved[[f"p_{c}" for c in classes]][:size], atol=1e-4)
        same_verdicts(found, saved[:size], tolerance=1e-4)


@pytest.mark.parametrize(
    ("kind", "params"),
    [("HiSeqTCN", {"recipe": "paper"}), ("FCTCNN", {"recipe": "paper"}), ("RareNet", {"rounds": 5, "novelty": False})],
)
def test_awkward_columns_and_the_papers_recipes(train, tmp_path, kind, params):
    random = np.random.default_rng(0)
    columns = {
        "score": random.choice([-3.7, 0.1, 1e-12, 2e-12, 1e9], 200),
        "constant": np.ones(200),
        "gaps": np.where(random.random(200) < 0.3, np.nan, random.normal(size=200)),
        "code": random.choice(["6", "17", None], 200),
    }
    rows = pa.table(columns).to_pandas().assign(label=np.where(columns["score"] > 1e-12, "bad", "ok"))
    label = {"column": "label", "normal": ["ok"], "classes": {"ok": [], "bad": []}}
    spec = Spec(format=1, name="a", title="A", label=label, columns=dict.fromkeys(columns, "number") | {"code": "text"})
    detector = train(getattr(rarewatch, kind)(epochs=2, device="cpu", random_state=0, **params), spec, rows)
    assert export(detector, tmp_path / "a.onnx") < 1e-4
    odd = pa.table({"score": [np.inf, 2e-12], "constant": [1.0, 1.0], "gaps": [np.nan, -np.inf], "code": ["6.0", "-"]})
    expected = detector.predict(odd.to_pandas(), probabilities=True).filter(like="p_")
    np.testing.assert_allclose(run((tmp_path / "a.onnx").read_bytes(), odd)["probabilities"], expected, atol=1e-4)


def test_the_command_and_its_refusal(demo, command, tmp_path):
    assert "Wrote demo-rarenet.onnx" in command(tmp_path, "rarewatch", "export", demo.model()).stdout
    with pytest.raises(RarewatchError, match="only hiseq-tcn, fctcnn and rarenet"):
        export(rarewatch.load(demo.model("lightgbm")), tmp_path / "trees.onnx")
    assert [path.name for path in tmp_path.iterdir()] == ["demo-rarenet.onnx"]


def test_the_manuals_example_with_gaps_and_through_a_link(demo, detector, same_verdicts, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/scoring.md").read_text()
    monkeypatch.chdir(tmp_path)
    Path("demo-rarenet.onnx").symlink_to("kept.onnx")
    export(detector, Path("demo-rarenet.onnx"))
    assert Path("kept.onnx").is_file()
    rows, names = demo.rows[:20].assign(service=None, duration=None), {}
    rows.to_csv("flows.csv", na_rep="-")
    exec(re.findall(r"```python\n(import onnxruntime.*?)```", manual, re.DOTALL)[0], names)
    same_verdicts({name: names[name] for name in ("predicted", "score", "alert")}, detector.predict(rows), 1e-4)


def test_a_graph_with_a_wrong_alert_rule_is_not_written(detector, tmp_path, monkeypatch):
    monkeypatch.setattr("rarewatch.tasks.export.sigmoid", lambda graph, x: x)
    with pytest.raises(RarewatchError, match="differs from the model in its verdicts"):
        export(detector, tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())
