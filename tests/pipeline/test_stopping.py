"""Ways of being stopped that only a script, a network disk or a lost server brings about."""

import signal
import subprocess

import psutil
import pytest
from rarewatch.tasks.files import read_json
from rarewatch.tasks.init import init
from rarewatch.tasks.recovery import is_alive

WORDS = ["rarewatch", "run", "--models", "forest", "--seeds", ",".join(map(str, range(8)))]


@pytest.fixture
def root(tmp_path):
    workspace = init(tmp_path / "workspace")
    params = workspace.params.read_text().partition("\nmodel:")[0]
    workspace.params.write_text(params + "\nmodel: {forest: {estimator: RandomForest, params: {n_estimators: 30}}}\n")
    return workspace.root


def test_sigint_to_the_run_alone_ends_its_stage(root, command):
    (root / "dvc.yaml").write_text("stages: {stuck: {cmd: echo $$ >&2; kill -STOP $$; rarewatch stage demo}}")
    options = {"cwd": root, "env": command.environment, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(WORDS, **options) as run:
        stage = psutil.Process(int(run.stderr.readline()))
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.stderr.read()
    assert run.returncode == 130
    assert not is_alive(stage)


def test_the_tasks_outlast_a_lost_server(root, command, prefect_server, tmp_path):
    with prefect_server(tmp_path) as (server, environment):
        options = {"cwd": root, "env": environment, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(WORDS, **options) as run:
            assert any(" finished in " in line for line in run.stderr)
            server.kill()
            said = run.stderr.read()
    assert run.returncode == 1
    assert "[8/8]" in said
    assert said.endswith("The Prefect server has stopped. The finished tasks are kept: run again to resume.\n")
    assert "Trained 0 of 8 runs" in command(root, "rarewatch", "run").stderr
    assert read_json(root / "data/runs/demo/clean/forest/0/run.json")["normal_validation_rows"] > 0


def test_a_stage_runs_though_the_disks_clock_is_behind(root, command):
    (root / "dvc.yaml").write_text(
        "stages: {demo: {cmd: touch -t 200001010000 .dvc/tmp/rwlock && rarewatch stage demo, outs: [data/raw/demo]}}"
    )
    command(root, "dvc", "repro")
    assert any((root / "data/raw/demo").iterdir())
