"""`rarewatch data`, on real DVC."""

import gzip
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import rarewatch
from rarewatch.cli.data import app
from rarewatch.errors import RarewatchError
from rarewatch.tasks.dataset import Dataset
from rarewatch.tasks.ingest import ingest
from rarewatch.tasks.ingest.add import add
from rarewatch.tasks.ingest.choices import Choices
from rarewatch.tasks.ingest.demo import write_demo
from rarewatch.tasks.specs import built_in_path
from rarewatch.tasks.workspace import Workspace
from typer.testing import CliRunner


def contents(workspace):
    return {path: path.is_file() and path.read_bytes() for path in workspace.root.glob("data/**/*")}


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [tmp_path / name]

    return write


def test_a_download_is_checked_and_tracked(workspace, mirror, rows_of, built_in):
    spec_text = built_in_path("nsl-kdd").read_text()
    for file, attack in zip(built_in["nsl-kdd"].files, ("normal", "smurf"), strict=True):
        (mirror / file.name).write_text(rows_of("nsl-kdd", {"attack": attack}, header=False))
        spec_text = spec_text.replace(file.sha256, hashlib.sha256((mirror / file.name).read_bytes()).hexdigest())
    workspace.spec("nsl-kdd").parent.mkdir(parents=True)
    workspace.spec("nsl-kdd").write_text(spec_text)

    assert add(workspace, "nsl-kdd").class_counts == {"Normal": 1, "DoS": 1}
    (workspace.raw("nsl-kdd") / "KDDTest+.txt").unlink()
    subprocess.run([sys.executable, "-m", "dvc", "checkout", "data/raw/nsl-kdd.dvc"], cwd=workspace.root, check=True)
    assert [(file.name, file.side) for file in ingest(workspace, "nsl-kdd").files] == [
        ("KDDTrain+.txt", "train"),
        ("KDDTest+.txt", "test"),
    ]


def test_the_published_files_pass_their_hashes(workspace, mirror, shared):
    for file in (shared / "datasets" / "nsl-kdd").iterdir():
        (mirror / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
    assert sum(add(workspace, "nsl-kdd").class_counts.values()) == 148_517


def test_a_refusal_changes_nothing(workspace, mirror, save, flows, rows_of, tmp_path):
    add(workspace, "own", save("first.csv", flows))
    before = contents(workspace)

    def refused(message, name, paths=(), **choices):
        with pytest.raises(RarewatchError, match=message):
            add(workspace, name, paths, Choices(**choices))
        assert contents(workspace) == before

    refused("answered 404", "nsl-kdd")
    (mirror / "KDDTrain+.txt").write_text("something else")
    refused("SHA-256 hash is", "nsl-kdd")
    refused("cannot be downloaded directly.*MachineLearningCSV.zip", "cic-ids2017")
    refused("Did you mean 'nsl-kdd'", "nsl-kd")
    refused("no valid name", "../up", save("a.csv", flows))
    refused("does not exist", "nsl-kdd", [tmp_path / "absent"])
    refused("lacks 40 of the dataset's 41 feature columns", "nsl-kdd", save("a.csv", flows))
    refused("no class 'anomaly'", "nsl-kdd", save("a.txt", rows_of("nsl-kdd", {"attack": "anomaly"}, header=False)))
    good = save("good.csv", flows.replace("25", "75"))
    refused(r"bad\.gz is damaged", "own", good + save("bad.gz", gzip.compress(flows.encode())[:-9]))
    refused("'Benign' sounds normal", "own", save("a.csv", flows.replace("normal", "Benign")))
    refused("comes from 'class'", "own", good, label="proto")


def test_a_failure_of_dvc_changes_nothing(workspace, save, flows):
    with (workspace.root / ".gitignore").open("a") as ignored:
        ignored.write("*.dvc\n")
    before = contents(workspace)
    with pytest.raises(RarewatchError, match="DVC"):
        add(workspace, "own", save("flows.csv", flows))
    assert contents(workspace) == before


def test_data_grows_in_arrival_order(workspace, save, flows):
    header = flows.splitlines()[0]
    add(workspace, "own", save("z.csv", flows))
    ingest(workspace, "own")
    first = Dataset(workspace, "own").read()

    assert add(workspace, "own", save("again.gz", gzip.compress(flows.encode()))).files == []
    second = add(
        workspace, "own", save("z.csv", f"{header}\n,gre,1e9,1,worm\n,tcp,1,1,Benign\n"), Choices(normal=("Benign",))
    )
    assert second.notes[0] == "New since the spec was written, and counted as attacks: 'worm'."
    (workspace.raw("own") / "a.csv").write_text(f"{header}\n,tcp,1,2,WORM\n")
    ingest(workspace, "own")

    dataset = Dataset(workspace, "own")
    assert [(file.name, file.batch, file.first_row) for file in dataset.files] == [
        ("z.csv", 1, 0),
        ("copy-2/z.csv", 2, 40),
        ("a.csv", 3, 42),
    ]
    pd.testing.assert_frame_equal(dataset.read(rows=range(40)), first)
    assert (dataset.class_counts["worm"], dataset.normal) == (2, ["normal", "Benign"])
    assert add(workspace, "own", choices=Choices(drop=("bytes",))).files == ["a.csv"]
    assert "yours to edit" in workspace.spec("own").read_text()


def test_a_deleted_spec_is_written_again_and_absent_data_is_not_replaced(workspace, save, flows):
    add(workspace, "own", save("first.csv", flows))
    workspace.spec("own").unlink()
    assert add(workspace, "own", choices=Choices(label="proto", normal=("tcp",))).spec.label.column == "proto"
    shutil.rmtree(workspace.raw("own"))
    with pytest.raises(RarewatchError, match="dvc pull"):
        add(workspace, "own", save("second.csv", flows))


def test_the_commands_print_decisions_and_users_text_stays_text(workspace, save, flows, monkeypatch):
    monkeypatch.chdir(workspace.root)
    (path,) = save("flows.csv", flows.replace("Port Scan", "[red]scan\x1b[2J"))
    printed = CliRunner().invoke(app, ["add", "own", str(path), "--drop", "bytes"], catch_exceptions=False).output
    for decision in ("40 rows", r"[red]scan\x1b[2J", "text: proto", "start: a timestamp", "bytes: dropped with --drop"):
        assert decision in printed
    listing = {line.split()[0]: line for line in CliRunner().invoke(app, ["list"]).output.splitlines() if line}
    assert "present: 1 file" in listing["own"]
    assert "can be downloaded" in listing["nsl-kdd"]
    assert "generated" in listing["demo"]


def test_the_demo_is_the_same_each_time(tmp_path):
    workspaces = [Workspace(tmp_path / name) for name in "ab"]
    for workspace in workspaces:
        write_demo(workspace)
        ingest(workspace, "demo")
    first, second = (list(map(contents(workspace).get, sorted(contents(workspace)))) for workspace in workspaces)
    assert first == second
    demo = Dataset(workspaces[0], "demo")
    assert demo.spec.generated
    assert [name for name, rows in demo.class_counts.items() if rows < 0.05 * demo.rows] == [
        "BruteForce",
        "Exfiltration",
    ]
    assert demo.missing["service"] and demo.missing["round_trip_ms"]
    assert pd.read_parquet(demo.folder).shape == (4500, 16)


def test_the_manuals_spec_works(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "datasets.md").read_text()
    (tmp_path / "office.yaml").write_text(manual.split("```yaml\n")[1].split("```")[0])
    (tmp_path / "flows.csv").write_text("Proto,sent,verdict\nTCP,1,-\nudp,2,C&C-Torii\nudp,3,okiru\n")
    flows = rarewatch.read(tmp_path / "flows.csv", spec=tmp_path / "office.yaml")
    assert flows.to_numpy().tolist() == [["tcp", 1, "Normal"], ["udp", 2, "Botnet"], ["udp", 3, "Botnet"]]
