import subprocess
from contextlib import contextmanager

import pytest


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
