"""The README's commands, in order and as written, with one small model in place of the nine."""

import gzip
import os
import re
import signal
import subprocess

import pandas as pd
import pytest
from rarewatch.tasks.ingest.demo import demo_flows
from rarewatch.tasks.workspace import PACKAGE

PAGES = [PACKAGE / "README.md", *sorted((PACKAGE / "docs").glob("*.md"))]
BLOCKS = "".join(re.findall(r"```sh\n(.*?)```", PAGES[0].read_text(), re.S))
COMMANDS = [line.partition("  #")[0].strip() for line in BLOCKS.splitlines()]
# The commands that never end: what to add so that they take a free port, and the words that show that they work.
ENDLESS = {
    "tail ": ("", ",true,"),
    "rarewatch serve": (" --port 0", "Serving random-forest"),
    "rarewatch schedule": (" --port 0", "At 02:00 every day"),
}


def furnish(root):
    params = (root / "params.yaml").read_text().partition("\nmodel:")[0]
    params = re.sub(r"(?ms)^models: .*?^seeds:", "models: [random-forest]\nseeds:", params)
    entry = "model:\n  random-forest: {estimator: RandomForest, params: {n_estimators: 3}}\n"
    (root / "params.yaml").write_text(f"{params}\n{entry}")
    flows = demo_flows().iloc[::5]
    flows = flows.assign(attack_type=flows["class"].replace("Normal", "benign")).drop(columns="class")
    (root / "flows").mkdir()
    flows.to_csv(root / "flows/monday.csv", index=False)
    for name in ("today.csv", "conn.log"):
        flows.drop(columns="attack_type").to_csv(root / name, index=False)


def until_it_works(line, root, environment):
    more, sign = next(value for start, value in ENDLESS.items() if line.startswith(start))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(line + more, shell=True, cwd=root, env=environment, start_new_session=True, **pipes) as shell:
        said = ""
        try:
            while sign not in said:
                news = shell.stdout.readline()
                assert news, said
                said += news
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
    return said


def test_the_readmes_commands(command, shared, mirror, tmp_path):
    for packed in (shared / "datasets/nsl-kdd").glob("*.gz"):
        (mirror / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    variables = {"HOME": str(tmp_path), **{name: os.environ[name] for name in ("RAREWATCH_MIRROR", "no_proxy")}}
    root, said = tmp_path, {}
    for line in COMMANDS:
        if line.startswith("make "):  # this suite is `make test`, and the demo has tests of its own
            said[line] = command(PACKAGE, "make", "--dry-run", line.split()[1]).output
        elif line.startswith("cd "):
            furnish(root := tmp_path / line.removeprefix("cd ~/"))
        elif line.startswith(tuple(ENDLESS)):
            until_it_works(line, root, command.environment | variables)
        elif line != "source .venv/bin/activate":
            said[" ".join(line.split()[:2])] = command(root, "sh", "-c", line, env=variables).output

    assert "rarewatch run" in said["make run"]
    assert "nsl-kdd.paper.random-forest.macro_f1" in said["dvc metrics"]
    assert "score" in said["rarewatch explain"]
    assert pd.read_csv(root / "verdicts.csv")["alert"].any()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(file):
        titles = re.findall(r"(?m)^#+ (.*)", file.read_text())
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
