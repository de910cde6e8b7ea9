"""Training on a real Ray cluster of two nodes, which see neither the workspace nor rarewatch's code."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from rarewatch.errors import RarewatchError
from rarewatch.flows import remote
from rarewatch.flows.cluster import check_cluster
from rarewatch.tasks.params import load_params
from rarewatch.tasks.train.cache import TaskCache
from rarewatch.tasks.train.plan import plan
from rarewatch.tasks.workspace import PACKAGE, Workspace

NODES = """
python=$1 script=$2; shift 2
ip link set lo up
for hidden; do mount -t tmpfs none "$hidden"; done
exec "$python" "$script"
"""


def busy_workers(cluster):
    found = []
    for process in psutil.Process(cluster.pid).children(recursive=True):
        with suppress(psutil.Error):
            if " ".join(process.cmdline()).startswith("ray::fit"):
                found.append((process, process.ppid()))
    return found


def test_a_cluster_gives_the_local_metrics_though_a_worker_is_killed(demo_run, demo_copy, command, namespace):
    pytest.importorskip("prefect_ray")
    workspace, again = Workspace(demo_copy), ("dnn", "random-forest", "svm")
    for run in plan(workspace, load_params(workspace)):
        if run.model in again:
            TaskCache(workspace).path(run.key).unlink()
            shutil.rmtree(workspace.runs / run.name)
    (demo_copy / "reports/metrics.json").unlink()

    script, hidden = Path(__file__).with_name("two_ray_nodes.py"), [demo_copy, PACKAGE / "tasks", PACKAGE / "models"]
    # A short path, since Ray keeps sockets there.
    with TemporaryDirectory() as home:
        quiet = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": home}
        with namespace("-nm", NODES, sys.executable, script, *hidden, env=quiet) as cluster:
            workspace.params.write_text(
                workspace.params.read_text().replace("address: null", f"address: {cluster.ready}")
            )
            words = ["nsenter", f"--net=/proc/{cluster.pid}/ns/net", "rarewatch", "run"]
            pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
            killed, nodes = None, set()
            with subprocess.Popen(words, cwd=demo_copy, env={**command.environment, **quiet}, **pipes) as run:
                while run.poll() is None:
                    for worker, node in busy_workers(cluster):
                        nodes.add(node)
                        if not killed:
                            (killed := worker).kill()
                    time.sleep(0.2)
                said = run.stderr.read()
            card_in_use = float(cluster.communicate()[0])

    assert run.returncode == 0, said
    assert "Traceback" not in said
    assert killed
    assert len(nodes) == 2
    assert card_in_use == 0.25
    assert all(said.count(f"demo/clean/{model}/43 finished") == 1 for model in again)
    assert (demo_copy / "reports/metrics.json").read_bytes() == (demo_run.root / "reports/metrics.json").read_bytes()


def test_a_node_with_other_libraries_is_refused_before_it_unpickles_anything():
    answer = remote.fit({**remote.environment(), "torch": "1.0"}, b"not a pickle")
    assert f"has torch {remote.environment()['torch']} (here: 1.0). Install" in str(answer)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("127.0.0.1:{port}", "Connection refused"),
        ("ray://127.0.0.1:{port}", "Connection refused"),
        ("http://127.0.0.1:{port}", "write it as ray://"),
        ("local", "write it as ray://"),  # Ray would start a cluster that listens on every interface
        ("127.0.0.1:port", "cannot be used"),
    ],
)
def test_a_cluster_that_cannot_be_reached(address, message):
    pytest.importorskip("prefect_ray")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(RarewatchError, match=message):
            check_cluster(address.format(port=deaf.getsockname()[1]))


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "prefect_ray", None)
    with pytest.raises(RarewatchError, match=r"pip install '\.\[ray\]'"):
        check_cluster("auto")
