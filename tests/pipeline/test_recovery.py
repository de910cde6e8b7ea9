"""The moments that random kills seldom hit: inside a swap, and inside DVC's own writes."""

import json
import os
import subprocess
import sys
from threading import Thread

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rarewatch.errors import RarewatchError
from rarewatch.tasks import dvc, files
from rarewatch.tasks.init import init

DIES_BETWEEN_RENAMES = """
import os, pathlib, sys
from rarewatch.tasks import files
files._exchange = lambda one, other: False  # as on NFS
sys.addaudithook(lambda event, paths: event == "os.rename" and str(paths[1]) == sys.argv[1] and os._exit(9))
with files.replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.mkdir()
"""


def write_folder(target, text):
    with files.replacing(target) as draft:
        draft.mkdir()
        (draft / "file").write_text(text)


def test_a_replaced_folder_is_never_missing(tmp_path):
    write_folder(tmp_path / "model", "first")
    writer = Thread(target=lambda: [write_folder(tmp_path / "model", str(number)) for number in range(200)])
    writer.start()
    while writer.is_alive():
        assert (tmp_path / "model").is_dir()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert (tmp_path / "model/file").read_text() == "199"


def test_without_an_atomic_swap_the_old_folder_comes_back(tmp_path):
    write_folder(tmp_path / "model", "old")
    assert subprocess.run([sys.executable, "-c", DIES_BETWEEN_RENAMES, tmp_path / "model"]).returncode == 9
    assert not (tmp_path / "model").exists()
    files.sweep_partials(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert (tmp_path / "model/file").read_text() == "old"


def test_a_sweep_spares_a_draft_that_is_being_written(tmp_path):
    with files.replacing(tmp_path / "file") as draft:
        draft.write_text("whole")
        files.sweep_partials(tmp_path)
    assert (tmp_path / "file").read_text() == "whole"


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    """A workspace with a pointer and a lock file, as real DVC writes them."""
    workspace = init(tmp_path_factory.mktemp("recovery") / "workspace")
    files.write_text(workspace.raw("office") / "monday.csv", "a,b\n")
    dvc.track(workspace, workspace.raw("office"))
    stage = {"cmd": "cp -r data/raw/office copy", "deps": ["data/raw/office"], "outs": ["copy"]}
    (workspace.root / "dvc.yaml").write_text(json.dumps({"stages": {"copy": stage}}))
    with dvc.opened(workspace) as repo:
        repo.reproduce()
    return workspace


def status(workspace):
    with dvc.exclusive(workspace), dvc.opened(workspace) as repo:
        return repo.status()


@settings(max_examples=15)
@given(name=st.sampled_from(["dvc.lock", "data/raw/office.dvc", ".dvc/tmp/rwlock"]), share=st.floats(0, 0.999))
def test_half_of_one_of_dvcs_files_is_not_taken_for_whole(tracked, name, share):
    assert status(tracked) == {}
    whole, pointer = (tracked.root / name).read_bytes(), dvc.pointer(tracked.raw("office")).read_bytes()
    (tracked.root / name).write_bytes(whole[: int(share * len(whole))])
    assert status(tracked).keys() <= {"copy"}
    assert dvc.pointer(tracked.raw("office")).read_bytes() == pointer
    (tracked.root / name).write_bytes(whole)


def test_a_merge_conflict_is_left_to_the_user(tracked):
    lock = tracked.root / "dvc.lock"
    whole = lock.read_text()
    lock.write_text(f"<<<<<<< HEAD\n{whole}=======\n>>>>>>> other\n")
    with pytest.raises(RarewatchError, match=r"dvc\.lock"):
        status(tracked)
    assert "<<<<<<<" in lock.read_text()
    lock.write_text(whole)


def test_a_claim_counts_only_if_its_process_made_it(tracked):
    claims = tracked.root / ".dvc/tmp/rwlock"
    claims.write_text(json.dumps({"write": {str(tracked.root / "copy"): {"pid": os.getppid(), "cmd": "dvc repro"}}}))
    with pytest.raises(RarewatchError, match="Another run"):
        status(tracked)
    os.utime(claims, (0, 0))  # older than the process that now has this number
    assert status(tracked) == {}


def test_a_lost_raw_file_is_noticed_though_another_has_come(tracked):
    monday = tracked.raw("office") / "monday.csv"
    tuesday = monday.rename(monday.with_name("tuesday.csv"))
    lost = dvc.lost_files(tracked, tracked.raw("office"))
    tuesday.rename(monday)
    assert lost == (1, ["monday.csv"])
