import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

SERVER = """
import json, os, pathlib, sys
from rarewatch.flows.server import embedded_server
with embedded_server(pathlib.Path(sys.argv[1])) as server:
    server.wait()
    print(json.dumps({name: os.environ[name] for name in sys.argv[2:]}), flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="session")
def prefect_server(command):
    """Starts a server in a folder. Gives its process, and the environment in which commands use it."""

    @contextmanager
    def start(home):
        names = ["PREFECT_API_URL", "PREFECT_API_AUTH_STRING", "PREFECT_HOME", "no_proxy", "NO_PROXY"]
        options = {"env": command.environment, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", SERVER, home, *names], **options) as server:
            yield server, command.environment | json.loads(server.stdout.readline())

    return start


@pytest.fixture(scope="session")
def namespace(command):
    """Starts a shell script in namespaces of its own. The script says one line when ready, and ends with its input."""

    @contextmanager
    def start(kinds, script, *arguments, env=None):
        probe = subprocess.run(f"unshare {kinds} true", shell=True, capture_output=True, text=True)
        if probe.returncode:
            pytest.skip(f"needs `unshare {kinds}`, which is not allowed here: {probe.stderr.strip()}")
        words = ["unshare", kinds, "sh", "-ec", script, "sh", *map(str, arguments)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(words, env={**command.environment, **(env or {})}, **pipes) as process:
            process.ready = process.stdout.readline().strip()
            assert process.ready
            yield process

    return start
