"""A model of the user's own: one file, and one entry in params.yaml."""

import re
import shutil

import pandas as pd
import pytest
import rarewatch
from rarewatch.errors import RarewatchError
from rarewatch.tasks.files import read_json
from rarewatch.tasks.schema import read_yaml, yaml_text
from rarewatch.tasks.train.estimators import check_entry
from rarewatch.tasks.train.own import OwnEntry
from rarewatch.tasks.workspace import PACKAGE

MANUAL = (PACKAGE / "docs/own-models.md").read_text()
SOURCE = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]


def test_the_manuals_models_train_score_and_load_only_where_they_are_trusted(
    demo, demo_copy, command, same_verdicts, tmp_path, monkeypatch
):
    (demo_copy / "my_models.py").write_text(SOURCE)
    (tmp_path / "entries.yaml").write_text(re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1])
    params = read_yaml(demo_copy / "params.yaml")
    params["model"] |= read_yaml(tmp_path / "entries.yaml")["model"]
    (demo_copy / "params.yaml").write_text(yaml_text(params))
    command(demo_copy, "rarewatch", "run", "--models", "my-trees,my-network")
    scores = read_json(demo_copy / "reports/metrics.json")["demo"]["clean"]
    assert min(scores[name]["accuracy"] for name in ("my-trees", "my-network")) > 0.9

    (demo_copy / "my_models.py").write_text("raise SystemExit")  # a folder keeps the code that trained it
    monkeypatch.chdir(demo_copy)
    for name in scores:
        run = demo_copy / "data/runs/demo/clean" / name / "43"
        saved = pd.read_parquet(run / "predictions.parquet")
        same_verdicts(rarewatch.load(run).predict(demo.rows.iloc[saved["row"]]), saved)

    strangers = shutil.copytree(run / "model", demo_copy / "data/downloaded")
    with pytest.raises(RarewatchError, match="holds Python code"):
        rarewatch.load(strangers)
    monkeypatch.setenv("RAREWATCH_TRUST_CODE", "1")
    assert rarewatch.load(strangers).card.origin.model == name


@pytest.mark.parametrize(
    ("estimator", "source", "params", "message"),
    [
        ("Tres", SOURCE, {}, "m.py has no class 'Tres'. Did you mean 'Trees'?"),
        ("Trees", SOURCE, {"n_estimator": 5}, "Did you mean 'n_estimators'?"),
        ("Network", SOURCE, {"epochs": 0}, "epochs must be at least 1"),
        ("Network", SOURCE, {"widht": 8}, "Did you mean 'width'?"),
        ("A", "\nclass A(:", {}, "m.py, line 2: "),
        ("A", "\n\nimport no_such_library", {}, "m.py, line 3: ModuleNotFoundError"),
        ("SVC", "from sklearn.svm import LinearSVC as SVC", {}, "has no `predict_proba`"),
        ("Linear", "from torch.nn import Linear", {"in_features": 1, "out_features": 1}, "`features` and `classes`"),
        ("A", "class A:\n  def __init__(self, k): ...", {}, "k: Field required"),
    ],
)
def test_a_mistake_is_named_before_any_work(estimator, source, params, message):
    with pytest.raises(RarewatchError, match=re.escape(message)):
        check_entry("mine", OwnEntry(estimator=f"m.py:{estimator}", source=source, params=params))
