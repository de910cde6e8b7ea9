import shutil
from copy import deepcopy
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from dvc.utils.serialize import parse_yaml
from rarewatch.tasks.check import check
from rarewatch.tasks.ingest import ingest
from rarewatch.tasks.ingest.add import add
from rarewatch.tasks.ingest.demo import write_demo
from rarewatch.tasks.init import init
from rarewatch.tasks.params import load_params
from rarewatch.tasks.promotion import promote
from rarewatch.tasks.report import report
from rarewatch.tasks.schedule.retrain import retrain
from rarewatch.tasks.schema import read_yaml, yaml_text
from rarewatch.tasks.selected_splits import drop_other_splits, seal_split
from rarewatch.tasks.split import split
from rarewatch.tasks.startup import skip_needless_collections
from rarewatch.tasks.train.plan import plan
from rarewatch.tasks.train.publish import publish, unfinished
from rarewatch.tasks.train.work import Work
from rarewatch.tasks.validate import validate
from rarewatch.tasks.versions import git
from rarewatch.tasks.workspace import Workspace

skip_needless_collections()  # as every stage does

MODELS = {
    "forest": {"estimator": "RandomForest", "params": {"n_estimators": 10}},
    "stump": {"estimator": "RandomForest", "params": {"n_estimators": 1, "max_depth": 1}},
}


def set_params(workspace, **values):
    document = read_yaml(workspace.params)
    for key, value in values.items():
        document[key] = document[key] | value if isinstance(value, dict) and key != "model" else value
    workspace.params.write_text(yaml_text(document))


def flows(seed, shift=0, **counts):
    """CSV text in which two columns together tell the classes apart."""
    counts = {"normal": 400, "dos": 200, "probe": 25} | counts
    random = np.random.default_rng(seed)
    codes = random.permutation(np.repeat(np.arange(len(counts)), list(counts.values())))
    columns = {
        "sent": (100 + 20 * (codes // 2) + random.normal(size=len(codes))).round(3),
        "received": (100 + 20 * (codes % 2) + random.normal(size=len(codes))).round(3),
        "delay": (shift + random.uniform(size=len(codes))).round(3),
        "label": np.array(list(counts))[codes],
    }
    return pd.DataFrame(columns).to_csv(index=False)


def sealed_split(workspace, *names):
    split(workspace, *names, load_params(workspace).split)
    seal_split(workspace, *names)


def train(workspace):
    params = load_params(workspace)
    drop_other_splits(workspace, params)
    runs = plan(workspace, params)
    work = Work(workspace, unfinished(workspace, runs))
    for task in work.tasks:
        work.cache.put(task.key, work.call(task, "cpu")())
    publish(workspace, params, runs)


STAGES = {
    "check": check,
    "demo": write_demo,
    "ingest": ingest,
    "validate": validate,
    "split": sealed_split,
    "train": train,
    "promote": promote,
    "report": lambda workspace: report(workspace, load_params(workspace)),
}


@pytest.fixture(scope="session")
def kit():
    return SimpleNamespace(MODELS=MODELS, STAGES=STAGES, set_params=set_params, flows=flows)


@cache
def parsed(text, typ):
    return parse_yaml(text, "a DVC file", typ)


def run_stages_here(patch):
    """DVC decides what runs, as ever, but each stage is a call here: a process for each would take most of the time."""
    ran = []

    def run(stage, **_):
        name, *words = stage.cmd.split()[2:]
        ran.append(name)
        STAGES[name](Workspace.find(), *words)

    patch.setattr("dvc.stage.run.cmd_run", run)
    # DVC parses the same three files dozens of times, which is a quarter of such a run.
    patch.setattr("dvc.utils.strictyaml.parse_yaml", lambda text, _, typ: deepcopy(parsed(text, typ)))
    return ran


@pytest.fixture(scope="session")
def first_version(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    workspace = init(folder / "workspace")
    (folder / "day-1.csv").write_text(flows(1))
    add(workspace, "office", [folder / "day-1.csv"])
    set_params(workspace, datasets=["office"], models=["forest"], model=MODELS)
    with pytest.MonkeyPatch.context() as patch:
        run_stages_here(patch)
        assert retrain(workspace, 0, print).version.number == 1
    return workspace


@pytest.fixture
def workspace(first_version, tmp_path, monkeypatch):
    """A workspace whose dataset `office` has one version and a champion."""
    copy = Workspace(shutil.copytree(first_version.root, tmp_path / "workspace"))
    monkeypatch.chdir(copy.root)
    return copy


@pytest.fixture
def ran(monkeypatch):
    """The stages that DVC has run."""
    return run_stages_here(monkeypatch)


@pytest.fixture
def sh(workspace):
    return lambda *words: git.text(workspace, "-c", "user.name=test", "-c", "user.email=test", *words)
