"""Bad input gets one message before any training, and changes nothing."""

import gzip

import pytest
from rarewatch.errors import RarewatchError
from rarewatch.tasks import dvc
from rarewatch.tasks.check import check
from rarewatch.tasks.init import init
from rarewatch.tasks.run import run


@pytest.fixture
def workspace(tmp_path):
    return init(tmp_path / "workspace")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--models", "hiseq"], "unknown model 'hiseq'. Did you mean 'hiseq-tcn'?"),
        (["--splits", "official"], "demo has no official split"),
        (["--splits", "claen"], "Did you mean 'clean'?"),
        (["--datasets", "nsl-kdd"], "rarewatch data add nsl-kdd"),
        (["--datasets", "$(reboot)"], "is no valid name"),
        (["--seeds", "4x"], "'4x'"),
        (["--seeds", "1,1"], "listed twice"),
        (["--models", ""], "models: cannot be empty"),
    ],
)
def test_bad_options(workspace, command, options, message):
    failed = command(workspace.root, "rarewatch", "run", *options, ok=False)
    assert message in failed.stderr
    assert failed.output.count("\n") == 1
    assert not (workspace.root / "data").exists()
    assert "params.yaml" not in command(workspace.root, "git", "diff", "--name-only").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("test_share", "test_shar", "split: unknown key 'test_shar'. Did you mean 'test_share'?"),
        ("device:", "devise:", "Did you mean 'device'?"),
        ("test_share: 0.2", "test_share: 20", "split.test_share"),
        ("recipe: fast, epochs", "recipe: fast, epoch", "model.hiseq-tcn: .*Did you mean 'epochs'?"),
        ("recipe: fast", "recipe: quick", "recipe"),
        ("n_estimators: 100", "n_estimators: many", "model.random-forest: .*n_estimators"),
        ("n_estimators: 100", "n_estimators: 0", "n_estimators must be at least 1"),
        ("n_estimators: 100", "random_state: 1", "comes from `seeds`"),
        ("estimator: SVM", "estimator: SVC", "Did you mean 'SVM'?"),
        ("seeds: [43]", "seeds: [43", "not valid YAML"),
        ("seeds: [43]", "seeds: [2020-13-45]", "not valid YAML"),
        ("C: 30.0", "C: 2020-01-01", "model.svm.params.C"),
        ("C: 30.0", "C: .inf", "model.svm.params.C.*finite"),
        ("device: auto", "", "'device' is missing"),
        ("unseen: {}", "unseen: {dmeo: [DoS]}", "split.unseen: .*Did you mean 'demo'?"),
    ],
)
def test_bad_params(workspace, old, new, message):
    assert old in workspace.params.read_text()
    workspace.params.write_text(workspace.params.read_text().replace(old, new))
    with pytest.raises(RarewatchError, match=message):
        check(workspace)
    assert not (workspace.root / "data").exists()


def test_a_second_run_at_the_same_time_stops(workspace):
    before = workspace.params.read_text()
    with dvc.exclusive(workspace), pytest.raises(RarewatchError, match="Another run"):
        run(workspace, {"seeds": [1]})
    assert workspace.params.read_text() == before


def test_bare_dvc_repro_stops_while_the_workspace_is_held(workspace, command):
    with dvc.exclusive(workspace):
        assert "Another run" in command(workspace.root, "dvc", "repro", ok=False).stderr


@pytest.fixture
def raw(workspace, command, tmp_path):
    """The one file of the dataset `office`."""
    rows = "".join(f"{row % 17},{row % 5},{'dos' if row % 3 else 'normal'}\n" for row in range(90))
    (tmp_path / "flows.csv.gz").write_bytes(gzip.compress(f"sent,received,label\n{rows}".encode()))
    command(workspace.root, "rarewatch", "data", "add", "office", tmp_path / "flows.csv.gz")
    return workspace.raw("office") / "flows.csv.gz"


def test_a_lost_raw_file_stops_the_run_until_the_user_accepts_it(workspace, command, raw):
    raw.unlink()
    workspace.params.write_text(workspace.params.read_text().replace("[demo]", "[office]"))
    for words in (["rarewatch", "run"], ["dvc", "repro"]):
        assert "data/raw/office has lost 1 of its files" in command(workspace.root, *words, ok=False).stderr
    command(workspace.root, "dvc", "add", "data/raw/office")
    check(workspace)


def test_a_corrupt_raw_file_changes_nothing_and_dvc_brings_back_the_good_one(workspace, command, raw):
    good, params = raw.read_bytes(), workspace.params.read_bytes()
    raw.write_bytes(good[:-30])

    failed = command(workspace.root, "rarewatch", "run", "--datasets", "office", ok=False)
    assert "flows.csv.gz" in failed.stderr
    assert workspace.params.read_bytes() == params
    command(workspace.root, "dvc", "checkout", "--force", "data/raw/office.dvc")
    assert raw.read_bytes() == good


def test_a_stage_that_is_killed_is_named(workspace, command):
    stages = workspace.root / "dvc.yaml"
    stages.write_text(stages.read_text().replace("rarewatch stage check", "kill -KILL $$"))
    failed = command(workspace.root, "rarewatch", "run", ok=False, env={"SHELL": "/bin/false"})
    assert "The check stage was stopped by signal 9" in failed.stderr


def test_init_under_a_file(tmp_path, command):
    (tmp_path / "file").touch()
    assert "Not a directory" in command(tmp_path, "rarewatch", "init", "file/w", ok=False).stderr


def test_init_leaves_a_full_folder_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(RarewatchError, match="not an empty folder"):
        init(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_outside_a_workspace(tmp_path, command):
    assert "rarewatch init DIR" in command(tmp_path, "rarewatch", "run", ok=False).stderr
