"""The whole pipeline, through its commands, with the real DVC, Prefect and Great Expectations."""

import json

import numpy as np
import pandas as pd
import pytest
import rarewatch
from rarewatch.tasks.params import DEFAULT_SELECTION
from sklearn.metrics import accuracy_score, f1_score

MODELS = DEFAULT_SELECTION["models"]


def metrics(root):
    return json.loads((root / "reports/metrics.json").read_text())["demo"]["clean"]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_run_prints_the_table_and_the_reports_path(demo_run):
    assert "generated" in demo_run.stdout
    assert all(model in demo_run.stdout for model in MODELS)
    assert str(demo_run.root / "reports/index.html") in demo_run.stdout
    assert max(len(line) for line in demo_run.stdout.splitlines() if "─" in line) <= 80


@pytest.mark.parametrize("model", MODELS)
def test_metrics_and_model_folder_agree_with_the_saved_predictions(demo_run, model):
    run = demo_run.root / "data/runs/demo/clean" / model / "43"
    saved = pd.read_parquet(run / "predictions.parquet")
    rows = pd.read_parquet(demo_run.root / "data/parquet/demo").iloc[saved["row"]]
    assert rows["label"].tolist() == saved["label"].tolist()
    figures = metrics(demo_run.root)[model]
    assert figures["accuracy"] == pytest.approx(accuracy_score(saved["label"], saved["predicted"]), abs=1e-5)
    assert figures["macro_f1"] == pytest.approx(f1_score(saved["label"], saved["predicted"], average="macro"), abs=1e-5)
    assert figures["accuracy"] > saved["label"].value_counts(normalize=True).max() + 0.1

    again = rarewatch.load(run / "model").predict(rows)
    assert again["predicted"].tolist() == saved["predicted"].tolist()
    assert again["alert"].tolist() == saved["alert"].tolist()
    np.testing.assert_allclose(again["score"], saved["score"], atol=1e-6)


def test_the_champion_is_the_best_on_validation_rows(demo_run):
    def validation_f1(model):
        rows = pd.read_parquet(demo_run.root / "data/runs/demo/clean" / model / "43/validation.parquet")
        return f1_score(rows["label"], rows["predicted"], average="macro")

    champion = rarewatch.load(demo_run.root / "data/champions/demo").card.origin.model
    assert validation_f1(champion) == pytest.approx(max(map(validation_f1, MODELS)))


def test_a_missing_champion_comes_back_though_no_stage_has_changed(demo_run, demo_copy, command):
    command(demo_copy, "rm", "-r", "data/champions")
    assert command(demo_copy, "rarewatch", "run").stderr == ""
    card = "data/champions/demo/model.json"
    assert (demo_copy / card).read_bytes() == (demo_run.root / card).read_bytes()


def test_a_second_run_does_nothing_and_a_changed_param_retrains_one_model(demo_copy, command):
    command(demo_copy, "git", "add", "--all")
    command(demo_copy, "git", "commit", "-m", "First run")
    before = metrics(demo_copy)
    assert command(demo_copy, "rarewatch", "run").stderr == ""
    assert command(demo_copy, "git", "status", "--short").stdout == ""

    edit(demo_copy / "params.yaml", "n_estimators: 100", "n_estimators: 1")
    # Without the task cache, as after `dvc pull`, the saved runs still count.
    command(demo_copy, "rm", "-r", ".rarewatch")
    output = command(demo_copy, "dvc", "repro").output
    assert f"Trained 1 of {len(MODELS)} runs" in output
    assert "Report:" in output
    assert [model for model in MODELS if metrics(demo_copy)[model] != before[model]] == ["random-forest"]
    assert "demo.clean.random-forest.macro_f1" in command(demo_copy, "dvc", "metrics", "diff").stdout
    assert "index.html" in command(demo_copy, "dvc", "plots", "diff").stdout


def test_a_new_budget_moves_the_alerts_without_training(demo_copy, command):
    edit(demo_copy / "params.yaml", "false_alarm_budget: 0.01", "false_alarm_budget: 0.1")
    assert "Trained 0 of" in command(demo_copy, "rarewatch", "run").stderr
    rows = pd.read_parquet(demo_copy / "data/runs/demo/clean/lightgbm/43/validation.parquet")
    normal = rarewatch.load(demo_copy / "data/champions/demo").card.spec.label.normal
    assert 0.09 < rows["alert"][rows["label"].isin(normal)].mean() <= 0.1


def test_a_failed_task_is_named_and_the_others_are_kept(demo_copy, command):
    params, report = demo_copy / "params.yaml", (demo_copy / "reports/metrics.json").read_bytes()
    # A layer too large for any machine passes every check, and fails only when it is built.
    params.write_text(params.read_text() + "  huge: {estimator: DNN, params: {hidden: [1000000000000]}}\n")
    failed = command(demo_copy, "rarewatch", "run", "--models", "huge,svm", "--seeds", "1", ok=False)
    assert "1 of 2 training tasks failed" in failed.stderr
    assert "demo/clean/huge/1: " in failed.stderr
    assert "memory" in failed.stderr
    assert (demo_copy / "reports/metrics.json").read_bytes() == report
    assert "Trained 0 of 1 runs" in command(demo_copy, "rarewatch", "run", "--models", "svm").stderr
