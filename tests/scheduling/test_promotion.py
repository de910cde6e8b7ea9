"""The rule, on made-up predictions and on real models."""

import shutil

import numpy as np
import pandas as pd
import pytest
import rarewatch
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.errors import RarewatchError
from rarewatch.tasks import dvc
from rarewatch.tasks.files import read_json
from rarewatch.tasks.params import PromotionParams
from rarewatch.tasks.promotion import promote, promote_by_hand, read_decisions, read_record, roll_back
from rarewatch.tasks.promotion.contest import Calls, measures
from rarewatch.tasks.report import summary
from rarewatch.tasks.schedule.retrain import retrain
from rarewatch.tasks.split import load_split
from sklearn.metrics import f1_score, recall_score

CLASSES = ["normal", "dos", "u2r"]
STRICT = PromotionParams(macro_f1=0, rare_recall=0, false_alarms=0)


def failed(label, old, new, tolerances=STRICT):
    calls = (Calls(np.array(each, object), ["normal"]) for each in (old, new))
    return [each.name for each in measures(np.array(label, object), *calls, ["u2r"], tolerances, {}) if not each.passed]


@given(st.lists(st.tuples(*[st.sampled_from(CLASSES)] * 3), min_size=1, max_size=30))
def test_the_rule_agrees_with_scikit_learn(rows):
    label, old, new = map(list, zip(*rows, strict=True))

    def figures(predicted):
        return {
            "macro-F1": f1_score(label, predicted, labels=sorted(set(label)), average="macro"),
            "recall of u2r": recall_score(label, predicted, labels=["u2r"], average="macro", zero_division=0),
            "false alarms": recall_score(label, predicted, labels=["normal"], average="macro", zero_division=0),
        }

    before, after = figures(old), figures(new)
    assert failed(label, old, new) == [name for name in before if after[name] < before[name] - 1e-9]


def test_one_of_two_rare_rows_outweighs_a_better_macro_f1_and_a_tolerance_is_inclusive():
    label = ["u2r"] * 2 + ["dos"] * 50 + ["normal"] * 50
    old, new = ["u2r"] * 2 + ["normal"] * 100, ["u2r", "dos", *label[2:]]
    assert failed(label, old, new) == ["recall of u2r"]
    assert failed(label, old, new, PromotionParams(rare_recall=0.5)) == []


@pytest.fixture
def rerun(workspace, kit):
    """The stages from ingest to promote, without DVC's bookkeeping."""

    def run(**params):
        kit.set_params(workspace, **params)
        for name, *words in (["ingest", "office"], ["split", "office", "clean"], ["train"], ["promote"]):
            kit.STAGES[name](workspace, *words)
        return read_decisions(workspace)["office"]

    return run


def champion(workspace):
    return {file.name: file.read_bytes() for file in workspace.champion("office").iterdir()}


def test_a_worse_model_is_refused_and_can_be_promoted_and_rolled_back_by_hand(workspace, rerun, kit, ran, sh):
    first = champion(workspace)
    with pytest.raises(RarewatchError, match="no earlier champion"):
        roll_back(workspace, "office")
    kit.set_params(workspace, models=["stump"])
    assert retrain(workspace, 0, print).version.datasets["office"].champion.startswith("forest")
    assert "stump was not promoted: it is worse on macro-F1" in " ".join(summary(workspace)[0]["answer"])
    assert champion(workspace) == first

    assert promote_by_hand(workspace, "office", None, None).outcome == "promoted"
    assert promote(workspace) == {}
    assert rarewatch.load("office").card.origin.model == "stump"
    assert roll_back(workspace, "office").challenger.model == "forest"
    assert (champion(workspace), sh("status", "--short")) == (first, "")
    assert retrain(workspace, 0, print).version is None
    lax = {"macro_f1": 1, "rare_recall": 1, "false_alarms": 1}
    assert rerun(promotion=lax, alerts={"false_alarm_budget": 0.4}).reason == "it was rolled back"
    assert champion(workspace) == first
    outcomes = [event.decision.outcome for event in read_record(workspace, "office").log]
    assert outcomes == ["promoted", "not promoted", "promoted", "restored", "not promoted"]


def spoil(run):
    """Make a run miss the rare class on the validation rows."""
    rows = pd.read_parquet(run / "validation.parquet")
    rows.assign(predicted=rows["predicted"].replace("probe", "dos")).to_parquet(run / "validation.parquet")


def test_the_runner_up_is_promoted_where_the_best_is_worse_on_a_rare_class(workspace, kit):
    grove = {"estimator": "RandomForest", "params": {"n_estimators": 12}}
    kit.set_params(workspace, model=kit.MODELS | {"grove": grove})
    kit.set_params(workspace, models=["forest", "grove"], seeds=[7], promotion={"macro_f1": 1})
    kit.STAGES["train"](workspace)
    best, second = read_json(workspace.runs / "office/champion.json")["validation_macro_f1"]
    spoil(workspace.run("office", "clean", best, 7))
    decision = promote(workspace)["office"]
    assert (decision.outcome, rarewatch.load("office").card.origin.model) == ("promoted", second)
    assert decision.notes[-1] == f"{best} ranks higher, but it is worse on recall of probe."
    roll_back(workspace, "office")
    assert promote(workspace) == {}


def test_small_losses_do_not_add_up(workspace, rerun, monkeypatch):
    """Each challenger is made to lose 0.0015 of macro-F1 against its forerunner, or to win it back."""
    outcomes = []
    for seed, loss in enumerate([0.0015, 0.0015, -0.0015, 0.0015]):
        scores = iter([0.9, 0.9 - loss])
        monkeypatch.setattr("rarewatch.tasks.promotion.contest.macro_f1", lambda *_, scores=scores: next(scores))
        outcomes.append(rerun(seeds=[seed]).outcome)
    assert outcomes == ["promoted", "not promoted", "promoted", "promoted"]


def test_after_a_new_split_seed_the_champion_is_not_judged_on_rows_that_it_trained_on(workspace, rerun):
    learnt = load_split(workspace, "office", "clean").train
    decision = rerun(split={"seed": 7})
    validation = load_split(workspace, "office", "clean").validation
    fair = len(np.setdiff1d(validation, learnt))
    assert 0 < decision.measures[0].rows == fair < len(validation)
    assert f"Left out: {len(validation) - fair} validation rows" in decision.notes[0]


def test_rows_are_known_again_in_replaced_data_with_other_features(workspace, rerun):
    file, spec = workspace.raw("office") / "day-1.csv", workspace.spec("office")
    pd.read_csv(file).iloc[load_split(workspace, "office", "clean").train[::-1]].to_csv(file, index=False)
    spec.write_text(spec.read_text().replace("delay: {", "delay: {left_out: noise, "))
    decision = rerun()
    assert (decision.outcome, decision.notes[0]) == ("not promoted", "The champion trained on every validation row.")


def test_a_champion_that_cannot_read_the_new_data_stays(workspace, rerun):
    for file in (workspace.raw("office") / "day-1.csv", workspace.spec("office")):
        file.write_text(file.read_text().replace("delay", "wait"))
    decision = rerun()
    assert (decision.outcome, decision.reason) == ("not promoted", "the two cannot be compared")
    assert "delay" in decision.notes[0]


def test_a_class_that_the_champion_never_knew_counts_against_it(workspace, rerun, kit):
    (workspace.raw("office") / "day-2.csv").write_text(kit.flows(2, worm=30))
    decision = rerun()
    [worm] = [measure for measure in decision.measures if measure.name == "recall of worm"]
    assert (decision.outcome, worm.incumbent, worm.challenger) == ("promoted", 0, 1)


def test_a_lost_or_damaged_champion_comes_back_and_is_not_replaced_unjudged(workspace, rerun, command):
    first = champion(workspace)
    (workspace.champion("office") / "model.json").write_text("{")
    promote(workspace)
    assert champion(workspace) == first
    shutil.rmtree(workspace.champions)
    assert rerun(models=["stump"]).outcome == "not promoted"
    assert champion(workspace) == first

    with dvc.opened(workspace) as repo, repo.config.edit() as config:
        config["remote"]["store"] = {"url": str(workspace.root.parent / "store")}
    for folder in (workspace.champions, workspace.root / ".dvc/cache"):
        shutil.rmtree(folder)
    with pytest.raises(RarewatchError, match="dvc pull"):
        promote(workspace)


def test_dvc_exp_run_promotes_nothing(workspace, kit, monkeypatch):
    def stage(stage, run_env, **_):
        name, *words = stage.cmd.split()[2:]
        with monkeypatch.context() as patch:
            for variable, value in run_env.items():
                patch.setenv(variable, value)
            kit.STAGES[name](workspace, *words)

    monkeypatch.setattr("dvc.stage.run.cmd_run", stage)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test")
    first = champion(workspace)
    with dvc.opened(workspace) as repo:
        assert repo.experiments.run(params=["seeds=[7]"])
    decision = read_decisions(workspace)["office"]
    assert (decision.challenger.seed, decision.outcome, champion(workspace)) == (7, "not promoted", first)
