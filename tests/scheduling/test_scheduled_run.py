"""What one scheduled run takes in, sets aside and commits."""

import errno
import gzip
import shutil
from contextlib import ExitStack
from threading import Timer

import pytest
from rarewatch.errors import RarewatchError
from rarewatch.tasks import dvc
from rarewatch.tasks.dataset import Dataset
from rarewatch.tasks.files import ALONE, locked
from rarewatch.tasks.ingest.add import add
from rarewatch.tasks.ingest.ledger import table_hashes
from rarewatch.tasks.promotion import read_decisions, read_record, roll_back
from rarewatch.tasks.report import summary
from rarewatch.tasks.run import run
from rarewatch.tasks.schedule.appended import part_appended
from rarewatch.tasks.schedule.arriving import still_arriving
from rarewatch.tasks.schedule.retrain import retrain
from rarewatch.tasks.schedule.timing import Timing
from rarewatch.tasks.schedule.trial import trial
from rarewatch.tasks.schedule.turn import in_turn
from rarewatch.tasks.specs import load_spec
from rarewatch.tasks.split import load_split
from rarewatch.tasks.train.cache import TaskCache
from rarewatch.tasks.versions.history import history, unversioned_batches
from rarewatch.tasks.versions.snapshot import read_changes


class Killed(BaseException):
    pass


def die(*_, **__):
    raise Killed


@pytest.fixture
def raw(workspace):
    return workspace.raw("office")


def night(workspace):
    return retrain(workspace, 0, print)


def files(workspace):
    return [file.name for file in Dataset(workspace, "office").files]


def test_a_version_holds_its_own_paths_only_and_then_there_is_nothing_to_do(workspace, raw, kit, ran, sh, monkeypatch):
    for name in ("staged.txt", "loose.txt", "reports/notes.md", "data/specs/other.txt"):
        (workspace.root / name).write_text("mine\n")
    sh("add", "staged.txt")
    with (workspace.root / ".gitignore").open("a") as ignored:
        ignored.write("*.bak\n")
    hook = workspace.root / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    # No identity from anywhere, and a signing key that is not there.
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    sh("config", "user.useConfigOnly", "true")
    sh("config", "commit.gpgSign", "true")
    kit.set_params(workspace, alerts={"false_alarm_budget": 0.02})
    (raw / "day-2.csv").write_text(kit.flows(2, shift=5, **{"<b>worm</b>": 30}))
    assert list(unversioned_batches(workspace, history(workspace))) == [("office", "day-2.csv")]

    assert night(workspace).version.number == 2
    left = [" M .gitignore", "A  staged.txt", "?? data/specs/other.txt", "?? loose.txt", "?? reports/notes.md"]
    assert sh("status", "--short").splitlines() == left
    assert "edited settings: params.yaml" in sh("log", "-1", "--format=%b")
    assert [version.datasets["office"].rows for version in history(workspace)] == [625, 1280]

    change, page = read_changes(workspace).datasets["office"], (workspace.reports / "index.html").read_text()
    assert change.drift["delay"] > 0.99 > 0.2 > change.drift["sent"]
    assert "From 625 rows to 1,280" in page
    assert '&lt;b&gt;worm&lt;/b&gt;</bdi> <span class="badge warn">new' in page
    assert "<b>worm" not in page

    head = sh("rev-parse", "HEAD")
    ran.clear()
    shutil.copy(raw / "day-2.csv", raw / "sent-twice.csv")
    with workspace.params.open("a") as params:
        params.write("# a remark\n")
    assert str(night(workspace)) == "Nothing new, so no version was made."
    assert (ran, sh("rev-parse", "HEAD")) == (["check", "promote"], head)
    assert len(list(workspace.set_aside.glob("office/*/sent-twice.csv"))) == 1


def test_files_that_are_still_arriving_are_in_no_version(workspace, raw, kit, ran, monkeypatch):
    (raw / "site [a]").mkdir()
    (raw / "site [a]/day 2*.csv").write_text(kit.flows(2))
    drafts = ["open.csv", "upload.csv.part", ".rsync.csv.Xy12", "site [a]/late.csv"]
    for name in drafts[:3]:
        (raw / name).write_text(kit.flows(3)[:500])
    check = kit.STAGES["check"]
    monkeypatch.setitem(kit.STAGES, "check", lambda at: [(raw / drafts[3]).write_text("sent,rec"), check(at)])
    with (raw / "open.csv").open("a"):
        assert night(workspace).version.number == 2
    assert files(workspace) == ["day-1.csv", "site [a]/day 2*.csv"]
    with dvc.opened(workspace) as repo:
        status = repo.data_status(["data/raw/office"], granular=True)["uncommitted"]
    assert sorted(status["added"]) == sorted(f"data/raw/office/{name}" for name in drafts)
    assert not workspace.set_aside.exists()


def test_a_file_that_grows_while_it_is_watched_has_not_arrived(tmp_path):
    whole, growing = tmp_path / "whole.csv", tmp_path / "growing.csv"
    whole.write_text("a")
    growing.write_text("a")
    Timer(0.1, growing.write_text, ["ab"]).start()
    assert still_arriving([whole, growing], 1) == {growing}


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda text: gzip.compress(text.encode())[:-40], "damaged or cut short"),
        (lambda text: text.replace("received", "other").encode(), "'received'"),
        (lambda text: text.replace("normal", "benign").encode(), "sounds normal"),
        (lambda text: b"", "bad.csv"),
    ],
    ids=["cut short", "lacks a column", "new normal class", "empty"],
)
def test_a_bad_batch_is_set_aside_whole_and_trains_nothing(workspace, raw, kit, ran, sh, spoil, reason):
    (raw / "good.csv").write_text(kit.flows(2))
    (raw / "bad.csv").write_bytes(spoil(kit.flows(3)))
    [refusal] = night(workspace).refusals
    [folder] = workspace.set_aside.glob("office/*")
    assert sorted(file.name for file in folder.iterdir()) == ["README.txt", "bad.csv", "good.csv"]
    assert reason in refusal
    assert reason in (folder / "README.txt").read_text()
    assert (ran, sh("status", "--short")) == ([], "")


def test_a_kill_while_setting_aside_leaves_no_half_of_the_batch(workspace, raw, kit, ran, monkeypatch):
    (raw / "a-bad.csv").write_text("nonsense\n")
    (raw / "b-good.csv").write_text(kit.flows(2))
    move = shutil.move
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(shutil, "move", lambda *paths: die(move(*paths)))
        night(workspace)
    assert len(night(workspace).refusals) == 1
    assert len(list(workspace.set_aside.glob("office/*/*.csv"))) == 2
    assert (night(workspace).refusals, files(workspace)) == ([], ["day-1.csv"])


def test_a_bad_file_that_dvc_was_pointed_at_fails_one_run_only(workspace, raw, ran, sh):
    (raw / "bad.csv").write_text("nonsense\n")
    dvc.track(workspace, raw)
    assert night(workspace).refusals
    assert (night(workspace).refusals, sh("status", "--short")) == ([], "")


def test_a_trial_changes_nothing_and_shares_its_training(workspace, raw, kit, ran, sh):
    (raw / "day-2.csv").write_text("not taken in yet")
    cached = len(TaskCache(workspace).entries())
    result = trial(workspace, {"models": ["forest", "stump"]}, "both", print)
    assert [row[0] for row in summary(result)[0]["rows"]] == ["forest", "stump"]
    assert read_decisions(result)["office"].outcome == "not promoted"
    assert len(TaskCache(workspace).entries()) == cached + 1
    assert (sh("status", "--short"), len(read_record(workspace, "office").log)) == ("", 1)


def test_what_an_earlier_selection_left_behind_is_no_input(workspace, kit, ran):
    leftovers = [workspace.parquet("old") / "rows.parquet", workspace.validation("old")]
    for file in (*leftovers, workspace.split("old", "clean") / "split.json"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("{}")
    assert night(workspace).version is None


def full_disk(workspace, patch, sh):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    patch.setattr("pyarrow.parquet.ParquetWriter.write_table", refuse)


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (full_disk, "disk is full"),
        (lambda at, *_: edit(at.params, "test_share", "test_shar"), "unknown key"),
        (lambda at, *_: edit(at.spec("office"), "received", "receipts"), "does not fit the files that office had"),
        (lambda at, *_: edit(at.raw("office") / "day-1.csv", "dos", "probe"), "changed or removed.*day-1.csv"),
        (lambda at, patch, sh: sh("checkout", "--detach"), "on no branch"),
        (lambda at, *_: (at.root / ".git/MERGE_HEAD").touch(), "middle of a merge"),
    ],
    ids=["full disk", "bad params", "bad spec", "an old file rewritten", "detached", "merging"],
)
def test_a_fault_that_is_not_the_batchs_sets_nothing_aside(workspace, raw, kit, ran, sh, monkeypatch, fault, message):
    (raw / "day-2.csv").write_text(kit.flows(2))
    fault(workspace, monkeypatch, sh)
    with pytest.raises(RarewatchError, match=message):
        night(workspace)
    assert (raw / "day-2.csv").is_file()
    assert (ran, workspace.set_aside.exists()) == ([], False)


@pytest.mark.parametrize("lock", [".rarewatch/run.lock", ".dvc/tmp/lock"])
def test_a_run_waits_its_turn(workspace, lock, monkeypatch):
    monkeypatch.setattr("rarewatch.tasks.dvc._FOLLOW_SECONDS", 0)
    told = []
    with ExitStack() as other:
        other.enter_context(locked(workspace.root / lock, ALONE))
        with monkeypatch.context() as patch, pytest.raises(RarewatchError, match="Another run has held"):
            patch.setattr("rarewatch.tasks.schedule.turn.WAIT_HOURS", 0)
            night(workspace)
        with in_turn(workspace, lambda news: [told.append(news), other.close()]):
            assert "Waiting" in told[0]
            with pytest.raises(RarewatchError, match="Another run"), dvc.exclusive(workspace):
                pass


def test_appended_rows_are_a_batch_of_their_own(workspace, raw, kit, ran, sh):
    log, first = raw / "day-1.csv", kit.flows(1)
    before = load_split(workspace, "office", "clean").rows["side"].to_pylist()
    log.write_text(first + kit.flows(2).partition("\n")[2])
    with log.open("a"), pytest.raises(RarewatchError, match="being written to"):
        night(workspace)
    assert night(workspace).version.number == 2
    assert (log.read_text(), (raw / "day-1.added-1.csv").read_text()) == (first, kit.flows(2))
    assert load_split(workspace, "office", "clean").rows["side"].to_pylist()[: len(before)] == before
    assert sh("status", "--short") == ""


def test_each_appended_row_is_moved_once_however_the_log_comes_back(workspace, kit, tmp_path):
    header = "#separator \\x09\n#fields\tsent\treceived\tdelay\tlabel\n#types\tdouble\tdouble\tdouble\tstring\n"
    old, one, two, three = (kit.flows(seed).partition("\n")[2].replace(",", "\t") for seed in range(4))
    log, spec = tmp_path / "conn.log", load_spec(workspace, "office")
    log.write_text(header + old)
    [taken] = table_hashes(log)

    def moved(*rows):
        log.write_text("".join([header, *rows]))
        added = part_appended(log, taken, spec)
        return added and added.read_text().removeprefix(header)

    assert [moved(old, one), moved(old, one), moved(old, one, two), moved(old, three)] == [one, None, two, three]
    assert log.read_text() == header + old
    assert (moved(one, old), log.read_text()) == (None, header + one + old)


def test_two_datasets_and_a_model_of_ones_own(workspace, raw, kit, ran, sh, tmp_path):
    code = "from sklearn.tree import DecisionTreeClassifier\n\nclass Tree(DecisionTreeClassifier):\n    pass\n"
    for file in (workspace.root / "mine.py", tmp_path / "outside.py"):
        file.write_text(code)
    own = {"mine": {"estimator": "mine.py:Tree"}, "outside": {"estimator": "../outside.py:Tree"}}
    (tmp_path / "lab.csv").write_text(kit.flows(5))
    add(workspace, "lab", [tmp_path / "lab.csv"])
    kit.set_params(workspace, datasets=["office", "lab"], models=["mine"], model=own)
    assert [now.champion[:4] for now in night(workspace).version.datasets.values()] == ["mine", "mine"]
    assert (sh("ls-files", "mine.py"), sh("status", "--short")) == ("mine.py", "")

    roll_back(workspace, "office")
    (raw / "bad.csv").write_text("nonsense\n")
    (workspace.raw("lab") / "day-2.csv").write_text(kit.flows(6, worm=30))
    outcome = night(workspace)
    assert [refusal[:7] for refusal in outcome.refusals] == ["office:"]
    assert [(now.rows, now.champion[:4]) for now in outcome.version.datasets.values()] == [
        (625, "fore"),
        (1280, "mine"),
    ]
    assert read_decisions(workspace)["office"].reason == "it was rolled back"
    assert read_decisions(workspace)["lab"].measures
    assert night(workspace).version is None

    result = trial(workspace, {"datasets": ["lab"], "models": ["mine", "outside"]}, "own", print)
    assert len(summary(result)[0]["rows"]) == 2


def test_a_run_that_is_cut_off_at_each_step_in_turn_ends_as_one_version(workspace, raw, kit, ran, sh, monkeypatch):
    (raw / "day-2.csv").write_text(kit.flows(2, worm=30))
    steps = [
        "rarewatch.tasks.dvc.track",  # the batch is in the ledger
        "rarewatch.tasks.promotion.store.replacing",  # the promotion is recorded, and the folder not yet swapped
        "rarewatch.tasks.versions.git.commit",
    ]
    for step in steps:
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(step, die)
            night(workspace)
        assert len(history(workspace)) == 1
    assert night(workspace).version.number == 2
    assert (ran.count("train"), sh("status", "--short")) == (1, "")
    assert [event.decision.outcome for event in read_record(workspace, "office").log] == ["promoted", "promoted"]
    assert '"worm"' in (workspace.champion("office") / "model.json").read_text()
    with dvc.opened(workspace) as repo:
        assert repo.data_status(["data/champions"])["uncommitted"] == {}


def test_files_dropped_before_manual_runs_keep_their_sides_and_show_in_the_report(workspace, raw, kit, ran):
    (raw / "z.csv").write_text(kit.flows(2))
    run(workspace, {})
    before = load_split(workspace, "office", "clean").rows["side"].to_pylist()
    (raw / "a.csv").write_text(kit.flows(3))
    run(workspace, {})
    assert files(workspace) == ["day-1.csv", "z.csv", "a.csv"]
    assert load_split(workspace, "office", "clean").rows["side"].to_pylist()[: len(before)] == before
    assert "From 1,250 rows to 1,875" in (workspace.reports / "index.html").read_text()
    assert night(workspace).version.number == 2


@pytest.mark.parametrize("cron", ["", "nightly", "0 2 * *", "61 2 * * *", "0 2 31 2 *", "0 0 2 * * *"])
def test_a_bad_cron_is_refused(cron):
    with pytest.raises(RarewatchError, match="is no schedule"):
        Timing.parse(cron, "UTC")


def test_the_time_zone_is_checked_and_stated():
    assert str(Timing.parse("0 2 * * *", "Asia/Tokyo")).endswith("02:00 JST")
    with pytest.raises(RarewatchError, match="no time zone"):
        Timing.parse("0 2 * * *", "Mars/Olympus")
