"""What a fit may see, and what survives a crash."""

import os
import signal
import socket
import subprocess
from threading import Event

import pandas as pd
import pytest
from rarewatch.flows.processes import following
from rarewatch.flows.workers import workers
from rarewatch.tasks.params import load_params
from rarewatch.tasks.split import load_split
from rarewatch.tasks.train.cache import TaskCache
from rarewatch.tasks.train.plan import plan
from rarewatch.tasks.train.publish import publish
from rarewatch.tasks.train.work import Work
from rarewatch.tasks.workspace import Workspace


def test_test_rows_cannot_move_a_model(demo_copy):
    workspace = Workspace(demo_copy)
    params = load_params(workspace)
    params = params.model_copy(update={"models": ["hiseq-tcn", "lightgbm", "svm"]})
    path, test = workspace.parquet("demo") / "rows.parquet", load_split(workspace, "demo", "clean").test
    folders = [workspace.run("demo", "clean", model, 43) / "model" for model in params.models]

    def retrained():
        runs = plan(workspace, params)
        TaskCache(workspace).clear()
        work = Work(workspace, runs)
        for task in work.tasks:
            work.cache.put(task.key, work.call(task, "cpu")())
        publish(workspace, params, runs)
        return {file: file.read_bytes() for folder in folders for file in folder.iterdir()}

    before = retrained()
    rows = pd.read_parquet(path)
    rows.loc[test, "label"] = rows.loc[test, "label"].to_numpy()[::-1]
    rows.loc[test[0], rows.select_dtypes("float").columns] = 1e25
    rows.to_parquet(path)
    assert retrained() == before


def test_the_device_is_in_the_key_of_networks_alone(demo_run):
    workspace = Workspace(demo_run.root)
    params = load_params(workspace).model_copy(update={"models": ["dnn", "svm"]})
    auto, cpu = (plan(workspace, params.model_copy(update={"device": device})) for device in ("auto", "cpu"))
    assert [one.model for one, other in zip(auto, cpu, strict=True) if one.key != other.key] == ["dnn"]


def test_a_prefect_server_that_is_down_gets_one_message(demo_copy, command):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = {"PREFECT_API_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}/api", "no_proxy": "127.0.0.1"}
        failed = command(demo_copy, "rarewatch", "run", "--models", "svm", "--seeds", "1", ok=False, env=address)
    assert "PREFECT_API_URL cannot be used" in failed.stderr


def test_ctrl_c_says_only_how_to_resume(demo_copy, command):
    odd = demo_copy.rename(demo_copy.with_name("my ws 50% #a?"))
    words = ["rarewatch", "run", "--models", "svm", "--seeds", ",".join(map(str, range(20)))]
    options = {"env": command.environment, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(words, cwd=odd / "data", **options) as run:
        assert "finished" in run.stderr.readline()
        os.killpg(run.pid, signal.SIGINT)
        said = [line for line in run.stderr if " finished in " not in line]
    assert said == ["Stopped. The finished tasks are kept: run again to resume.\n"]
    assert run.returncode == 130
    assert list(odd.parent.iterdir()) == [odd]


def test_a_worker_ignores_ctrl_c_from_its_first_moment():
    with workers(1, []) as (worker,):
        pid = worker.process.pid
        os.kill(pid, signal.SIGINT)
        assert worker.run(os.getpid) == pid


def test_a_worker_that_dies_fails_one_task_and_carries_on():
    with workers(1, []) as (worker,):
        first = worker.run(os.getpid)
        os.kill(first, signal.SIGKILL)
        with pytest.raises(MemoryError, match="killed"):
            worker.run(os.getpid)
        assert worker.run(os.getpid) not in (first, os.getpid())


def test_the_death_of_a_followed_child_stops_its_parent():
    stopped = Event()
    before = signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    try:
        with workers(1, []) as (worker,), following(worker.process):
            worker.process.kill()
            assert stopped.wait(60)
    finally:
        signal.signal(signal.SIGTERM, before)


def test_a_chain_resumes_at_its_unfinished_levels(demo_copy):
    workspace = Workspace(demo_copy)
    (run,) = (run for run in plan(workspace, load_params(workspace)) if run.model == "fctcnn")
    for key in (run.key, f"{run.key}-1"):
        TaskCache(workspace).path(key).unlink()
    assert {task.key for task in Work(workspace, [run]).tasks} == {run.key, f"{run.key}-1"}
