import os
import shutil
import signal
import subprocess
import sysconfig
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import sync_playwright

# Before any library loads: on two busy cores, torch's threads spend most of a small fit waiting for each other.
os.environ["OMP_NUM_THREADS"] = "1"
# A shell starts background jobs with SIGINT ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The files that run whole pipelines go first, so that no core is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("pipeline", "scheduling"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real datasets and samples, which the project may not hold itself."""
    folder = os.environ.get("RAREWATCH_SHARED")
    if not folder or not (Path(folder) / "datasets").is_dir():
        pytest.skip("needs the real datasets: set RAREWATCH_SHARED to the folder that holds datasets/ and samples/")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def command():
    """Runs a command as a user with the environment active would: `command(folder, "rarewatch", "run")`."""
    identity = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = {**os.environ, **identity, "PATH": path}
    for name in ("PREFECT_API_URL", "OMP_NUM_THREADS"):
        environment.pop(name, None)

    def run(folder, *words, ok=True, env=None, **options):
        words = list(map(str, words))
        variables = {**environment, **(env or {})}
        done = subprocess.run(words, cwd=folder, env=variables, capture_output=True, text=True, **options)
        done.output = done.stdout + done.stderr
        assert (done.returncode == 0) == ok, done.output
        assert "Traceback" not in done.output, done.output
        return done

    run.environment = environment
    return run


@pytest.fixture(scope="session")
def demo_run(command, tmp_path_factory, worker_id):
    """A workspace in which `rarewatch run` has trained every default model on the demo. Read it; change a copy."""
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent
    with FileLock(base / "demo.lock"):
        if not (base / "demo.out").exists():
            command(base, "rarewatch", "init", "demo")
            (base / "demo.out").write_text(command(base / "demo", "rarewatch", "run").stdout)
    return SimpleNamespace(root=base / "demo", stdout=(base / "demo.out").read_text())


@pytest.fixture
def demo_copy(demo_run, tmp_path):
    return Path(shutil.copytree(demo_run.root, tmp_path / "demo"))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        quiet = [
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder that a loopback server offers in place of the publisher."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("RAREWATCH_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()
