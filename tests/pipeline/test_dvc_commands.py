"""DVC's own commands, on a workspace."""

import json

MODEL = "demo.clean.random-forest"


def test_an_experiment_is_compared_pushed_and_pulled_without_retraining(demo_copy, command, tmp_path):
    def dvc(*words, root=demo_copy):
        return command(root, "dvc", *words).output

    def commit():
        command(demo_copy, "git", "add", "--all")
        command(demo_copy, "git", "commit", "--message", "Results")

    dvc("remote", "add", "--default", "store", tmp_path / "store")
    commit()
    champion = (demo_copy / "data/champions/demo/model.json").read_bytes()
    # In a copy under .dvc/, which finds the workspace's task cache.
    said = dvc("exp", "run", "--temp", "--name", "stump", "-S", "model.random-forest.params.n_estimators=1")
    assert "Trained 1 of" in said
    assert "stump" in dvc("exp", "show", "--csv")
    dvc("exp", "apply", "stump")
    assert json.loads(dvc("metrics", "diff", "--json"))["reports/metrics.json"][f"{MODEL}.macro_f1"]["diff"] < 0
    assert dvc("plots", "diff").strip() == (demo_copy / "dvc_plots/index.html").as_uri()
    assert (demo_copy / "data/champions/demo/model.json").read_bytes() == champion

    commit()
    dvc("push")
    command(tmp_path, "git", "clone", demo_copy, clone := tmp_path / "clone")
    dvc("pull", root=clone)
    assert "Trained" not in dvc("repro", root=clone)
    for name in ("reports/metrics.json", f"data/runs/{MODEL.replace('.', '/')}/43/predictions.parquet"):
        assert (clone / name).read_bytes() == (demo_copy / name).read_bytes()
