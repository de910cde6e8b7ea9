import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rarewatch.errors import RarewatchError
from rarewatch.models.fctcnn.chain import end_to_end
from rarewatch.tasks.dataset import Dataset
from rarewatch.tasks.ingest import ingest
from rarewatch.tasks.params import parse_params
from rarewatch.tasks.schema import read_yaml
from rarewatch.tasks.specs import built_in_path, read_spec
from rarewatch.tasks.studies import STUDIES, find_study
from rarewatch.tasks.studies.bench import Bench
from rarewatch.tasks.studies.fctcnn import SOURCES
from rarewatch.tasks.studies.measure import levels
from rarewatch.tasks.studies.selection import Selection, select
from rarewatch.tasks.studies.study import shortened
from rarewatch.tasks.train.estimators import check_entry
from rarewatch.tasks.workspace import PACKAGE, Workspace
from sklearn import metrics


@pytest.mark.parametrize("name", STUDIES)
def test_every_size_names_valid_models_and_one_set_of_rows_for_a_split(name):
    study = find_study(name)
    entries = parse_params(read_yaml(PACKAGE / "params.yaml")).model | study.variants
    for size in ("quick", "standard", "full"):
        rows = {}
        for trial in study.trials_at(size, []):
            chosen = trial.sides, trial.selection
            assert rows.setdefault((trial.dataset, trial.split), chosen) == chosen
            for model in trial.models:
                check_entry(model, shortened(entries[model]) if size == "quick" else entries[model])


def test_a_study_without_data_says_how_to_add_it(tmp_path):
    with pytest.raises(RarewatchError, match=r"(?s)`rarewatch data add nsl-kdd` downloads it.*add kdd99 FILES --label"):
        Bench(Workspace(tmp_path), find_study("leaderboard"), "standard").prepare(print)


@pytest.mark.parametrize("name", SOURCES)
def test_the_papers_classes_are_the_specs(name):
    source = SOURCES[name]
    assert set(source.rows) <= set(read_spec(built_in_path(name)).classes)
    for scores in (source.scores, *source.quoted.values()):
        assert list(scores) == list(source.rows)
        assert all(len(row) == 7 and max(filter(None, row), default=0) <= 100 for row in scores.values())


@pytest.mark.parametrize(
    ("classes", "values"),
    [(["normal", "ddos"], [3, 4]), (["normal", "ddos", "mitm"], [0, 1, 2, 3, 4])],
    ids=["the paper's file has them all", "it lacks one"],
)
def test_the_papers_files_and_classes_are_selected(tmp_path, classes, values):
    workspace, name = Workspace(tmp_path), "ton-iot-win10"
    workspace.raw(name).mkdir(parents=True)
    workspace.spec(name).parent.mkdir()
    workspace.spec(name).write_bytes(built_in_path(name).read_bytes())
    header = "Processor_pct_ Idle_Time,label,type\n"
    (workspace.raw(name) / "Other.csv").write_text(header + "0,0,normal\n1,1,ddos\n2,1,mitm\n")
    (workspace.raw(name) / "Train_Test_Windows_10.csv").write_text(header + "3,0,normal\n9,1,xss\n4,1,ddos\n")
    whole = ingest(workspace, name)
    select(workspace, name, Selection(files=SOURCES[name].files, classes=classes))
    dataset = Dataset(workspace, name)
    rows = dataset.read()
    assert rows["Processor_pct_ Idle_Time"].tolist() == values
    assert dataset.class_counts == rows["label"].value_counts().to_dict()
    assert dataset.rows == len(values)
    assert dataset.fingerprint != whole.fingerprint


@settings(max_examples=10)
@given(st.integers(2, 4), st.integers(0, 99))
def test_both_ways_of_scoring_a_chain_are_scikit_learns(classes, seed):
    random, chain = np.random.default_rng(seed), np.array(list("dcba"[:classes]))
    depth, own = np.arange(80) % classes, random.random((80, classes - 1))
    probabilities = end_to_end(own)
    predictions = pd.DataFrame(probabilities, columns=[f"p_{name}" for name in chain])
    predictions = predictions.assign(label=chain[depth], predicted=chain[probabilities.argmax(axis=1)])

    def expected(actual, claimed, score):
        return {
            "precision": metrics.precision_score(actual, claimed, zero_division=0),
            "recall": metrics.recall_score(actual, claimed),
            "f1": metrics.f1_score(actual, claimed),
            "mcc": metrics.matthews_corrcoef(actual, claimed),
            "kappa": metrics.cohen_kappa_score(actual, claimed),
            "specificity": metrics.recall_score(~actual, ~claimed),
            "auc": metrics.roc_auc_score(actual, score),
        }

    for at, level in enumerate(levels(chain.tolist(), own, predictions)):
        whole = expected(depth == at, probabilities.argmax(axis=1) == at, probabilities[:, at])
        assert level.end_to_end.figures == pytest.approx(whole, abs=1e-6)
        score, rows = (own[:, at], depth >= at) if at < classes - 1 else (1 - own[:, -1], depth >= at - 1)
        alone = expected(depth[rows] == at, score[rows] >= 0.5, score[rows])
        assert level.per_level.figures == pytest.approx(alone, abs=1e-6)
