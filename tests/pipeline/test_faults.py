"""Kills, a full disk and a second run lose nothing: the next run ends with the metrics of an undisturbed one."""

import errno
import math
import os
import random
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from hashlib import md5
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from rarewatch.tasks.ingest.demo import demo_flows
from rarewatch.tasks.init import init
from rarewatch.tasks.recovery import is_alive

TASKS = 16
KILLS = {"check": 3, "ingest": 3, "validate": 2, "split": 3, "train": 4, "promote": 2, "report": 3}
PATIENCE_SECONDS = 300


class Attempt:
    """A command in a session of its own, watched from outside."""

    def __init__(self, words, root, environment, log):
        self.log = log
        with log.open("w") as file:
            options = {"stdout": file, "stderr": file, "start_new_session": True}
            self.top = subprocess.Popen(words, cwd=root, env=environment, **options)

    @property
    def said(self):
        return self.log.read_text()

    def processes(self):
        found = []
        for pid in psutil.pids():
            with suppress(ProcessLookupError, psutil.Error):
                if os.getsid(pid) == self.top.pid and is_alive(process := psutil.Process(pid)):
                    found.append((process, process.cmdline()))
        return found

    def stage(self):
        """The running stage's name, process and CPU seconds."""
        for process, words in self.processes():
            with suppress(psutil.NoSuchProcess):
                if words[2:3] == ["stage"]:
                    return words[3], process, sum(process.cpu_times()[:2])
        return None, None, math.inf

    def finished(self):
        return re.findall(r"\] (\S+) finished", self.said)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            assert self.top.poll() is None or condition(), self.said
            assert time.monotonic() < deadline, self.said
            time.sleep(0.03)
        return result

    def end(self):
        """Its exit status, once none of its processes is left."""
        status = self.top.wait(PATIENCE_SECONDS)
        deadline = time.monotonic() + 30
        while left := self.processes():
            assert time.monotonic() < deadline, left
            time.sleep(0.03)
        assert "Traceback" not in self.said, self.said
        return status


def contents(root, *folders):
    files = (path for folder in folders for path in (root / folder).rglob("*") if path.is_file())
    return {path.relative_to(root): path.read_bytes() for path in files if ".partial-" not in str(path)}


@pytest.fixture(scope="module")
def start(command, prefect_server, tmp_path_factory):
    """Starts commands that share one Prefect server."""
    home = tmp_path_factory.mktemp("server")
    with prefect_server(home) as (_, environment):
        logs = (home / f"{number}.log" for number in count())
        yield lambda root, *words: Attempt(words, root, environment, next(logs))


@pytest.fixture(scope="module")
def undisturbed(command, start, tmp_path_factory):
    """A workspace with raw data that has run to its end, and each stage's CPU seconds."""
    workspace = init(tmp_path_factory.mktemp("faults") / "undisturbed")
    root, flows = workspace.root, workspace.root.with_name("flows.csv")
    demo_flows().iloc[::5].to_csv(flows, index=False)
    command(root, "rarewatch", "data", "add", "office", flows)
    # Without the networks' entries, no stage waits for torch.
    params = workspace.params.read_text().partition("\nmodel:")[0]
    params = re.sub(r"(?ms)^datasets: .*?^seeds: .*?$", "", params)
    workspace.params.write_text(
        f"{params}\ndatasets: [office]\nsplits: [clean]\nmodels: [forest]\nseeds: {list(range(TASKS))}\n"
        "model: {forest: {estimator: RandomForest, params: {n_estimators: 30}}}\n"
    )
    run, seconds = start(root, "rarewatch", "run"), {}
    while run.top.poll() is None:
        name, _, seconds[name] = run.stage()
        time.sleep(0.03)
    assert run.end() == 0, run.said
    return SimpleNamespace(root=root, seconds=seconds, metrics=(root / "reports/metrics.json").read_bytes())


def copy_without(source, target, *paths):
    shutil.copytree(source, target, dirs_exist_ok=True)
    subprocess.run(["rm", "-r", *paths], cwd=target, check=True)
    return target


def wait_for_moment(run, stage, moment, undisturbed):
    """`moment` is a share of the stage's CPU time, or from 1 on a time after it, while DVC records what it made."""
    run.until(lambda: run.stage()[0] == stage)
    if moment >= 1:
        run.until(lambda: run.stage()[0] != stage)
        return time.sleep(moment - 1)
    run.top.send_signal(signal.SIGSTOP)  # however slow this test is, DVC does not get past the stage
    if stage == "train" and moment > 1 / 3:
        # Most of this stage is imports, so these wait for the tasks.
        run.until(lambda: run.finished() or not run.stage()[0])
        return time.sleep(moment / 10)
    return run.until(lambda: run.stage()[2] >= moment * undisturbed.seconds[stage])


def test_twenty_kills_lose_nothing(undisturbed, start, tmp_path):
    made = ["dvc.lock", "reports", "data/parquet", "data/validation", "data/splits", "data/runs", ".rarewatch"]
    root = copy_without(undisturbed.root, tmp_path / "killed", *made)
    precious = contents(root, "data/raw", "data/champions")
    assert Path("data/champions/office/model.json") in precious
    chance, cached, finished, kills = random.Random(20), {}, Counter(), 0

    for stage, times in KILLS.items():
        moments = [(place + chance.random()) / times for place in range(times)]
        if stage in ("ingest", "validate", "split", "train"):
            moments = [(place + chance.random()) / (times - 1) for place in range(times - 1)]
            moments.append(1 + chance.random() / 10)
        for place, moment in enumerate(moments):
            run = start(root, *(("dvc", "repro") if place == 1 else ("rarewatch", "run")))
            wait_for_moment(run, stage, moment, undisturbed)
            victim, process = chance.choice(["top", "group", "stage"]), run.stage()[1]
            if victim == "group":
                os.killpg(run.top.pid, signal.SIGKILL)
            elif victim == "stage" and process and moment < 0.5:
                process.kill()
                run.top.send_signal(signal.SIGCONT)
            else:
                run.top.kill()
            assert run.end() != 0, run.said
            kills += 1
            finished.update(run.finished())
            assert contents(root, "data/raw", "data/champions") == precious
            # A task that ran again would record another time.
            before, cached = cached, contents(root, ".rarewatch/tasks")
            assert before.items() <= cached.items()

    last = start(root, "rarewatch", "run")
    assert last.end() == 0, last.said
    assert kills == 20
    assert set((finished + Counter(last.finished())).values()) == {1}
    assert (root / "reports/metrics.json").read_bytes() == undisturbed.metrics
    assert contents(root, "data/raw", "data/champions") == precious
    assert contents(root, ".rarewatch/tasks") == cached
    assert not list(root.rglob(".partial-*"))
    for path, content in contents(root, ".dvc/cache/files/md5").items():
        assert path.suffix == ".tmp" or md5(content).hexdigest() == path.parent.name + path.stem


def test_a_full_disk_a_killed_worker_and_a_second_run(undisturbed, start, namespace, tmp_path):
    (mount := tmp_path / "disk").mkdir()
    with namespace("-m", 'mount -t tmpfs -o size=32m none "$1"; echo ready; cat', mount) as disk:
        seen = Path(f"/proc/{disk.pid}/root{mount}")
        root = copy_without(undisturbed.root, seen / "workspace", "data/runs", "reports", ".rarewatch/tasks")
        precious = contents(root, "data/raw", "data/champions")

        def inside(*words):
            enter = ["nsenter", f"--mount=/proc/{disk.pid}/ns/mnt", "env", f"--chdir={mount}/workspace"]
            return start(tmp_path, *enter, *words)

        def fill():
            with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)), (seen / "ballast").open("ab", 0) as file:
                while True:
                    file.write(bytes(2**16))

        first = inside("rarewatch", "run")
        first.until(lambda: first.stage()[0] == "train")
        for words in (["rarewatch", "run"], ["dvc", "repro"]):
            first.stage()[1].suspend()
            second = inside(*words)
            assert second.end() != 0
            assert re.search("Another run|is busy", second.said)
        first.stage()[1].resume()
        first.until(first.finished)
        fill()
        assert first.end() == 1
        assert first.said.count("The disk is full") == 1, first.said

        fill()
        second = inside("rarewatch", "run")
        assert second.end() == 1
        assert second.said.count("The disk is full") == 1, second.said

        (seen / "ballast").unlink()
        last = inside("rarewatch", "run")
        last.until(last.finished)
        next(process for process, words in last.processes() if "--multiprocessing-fork" in words).kill()
        assert last.end() == 0, last.said
        assert not set(first.finished()) & set(last.finished())
        assert (root / "reports/metrics.json").read_bytes() == undisturbed.metrics
        assert contents(root, "data/raw", "data/champions") == precious
