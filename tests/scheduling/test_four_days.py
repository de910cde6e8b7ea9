"""Four days of NSL-KDD through the served deployment, with the real server, DVC, Great Expectations and browser."""

import gzip
import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pandas as pd
import psutil
import pytest
import rarewatch
from playwright.sync_api import expect
from rarewatch.tasks.check import preflight
from rarewatch.tasks.ingest.add import add
from rarewatch.tasks.init import init
from rarewatch.tasks.params import load_params
from rarewatch.tasks.promotion import read_record
from rarewatch.tasks.recovery import is_alive
from rarewatch.tasks.specs import built_in_path, read_spec
from rarewatch.tasks.split import load_split
from rarewatch.tasks.versions.history import history
from rarewatch.tasks.workspace import Workspace
from sklearn.metrics import f1_score

NAME = "nsl-kdd"
LIMIT_SECONDS = 600
RESULTS = ("data/raw", "data/parquet", "data/runs", "data/champions", "reports", "dvc.lock")
FINAL = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")


def until(condition):
    deadline = time.monotonic() + LIMIT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return result


def snapshot(root, *paths):
    found = (file for path in paths for file in (root / path, *(root / path).rglob("*")))
    return {file.relative_to(root): file.read_bytes() for file in found if file.is_file()}


@contextmanager
def serving(command, root, log):
    words = [
        "rarewatch",
        "schedule",
        "--cron",
        "0 2 29 2 *",
        "--timezone",
        "Asia/Tokyo",
        "--port",
        "0",
        "--settle",
        "0",
    ]
    with log.open("w") as output:
        process = psutil.Popen(words, cwd=root, env=command.environment, stdout=output, stderr=subprocess.STDOUT)
    try:
        until(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        if process.poll() is None:
            process.kill()


@pytest.fixture(scope="module")
def days(shared):
    lines = gzip.decompress((shared / "datasets/nsl-kdd/KDDTrain+.txt.gz").read_bytes()).decode().splitlines(True)
    r2l = read_spec(built_in_path(NAME)).label.classes["R2L"]
    new = [line for line in lines if line.split(",")[41] in r2l]
    old = [line for line in lines if line.split(",")[41] not in r2l]
    spoilt = ["-5," + line.partition(",")[2] for line in old[4000:4100]]  # a negative duration
    parts = [old[:1500], old[1500:3000] + new[:100], old[3000:4000], spoilt, old[5000:8000] + new[100:200]]
    return dict(
        zip(["day-1.txt", "day-2.txt", "day-3a.txt", "day-3b.txt", "day-4.txt"], map("".join, parts), strict=True)
    )


@pytest.fixture(scope="module")
def served(days, kit, command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("days")
    workspace, log = init(folder / "office"), folder / "schedule.log"
    (folder / "day-1.txt").write_text(days["day-1.txt"])
    add(workspace, NAME, [folder / "day-1.txt"])
    # So few validation rows make one false alarm half a point.
    tolerances = {"false_alarms": 0.02}
    kit.set_params(workspace, datasets=[NAME], models=["forest"], model=kit.MODELS, promotion=tolerances)
    preflight(workspace, load_params(workspace))  # here, so that no further process has to import the models
    with serving(command, workspace.root, log) as process:
        page, address, deployment = re.search(r"((http://127.0.0.1:\d+)\S+/(\S+))", log.read_text()).group(1, 2, 3)
        password = (workspace.scratch / "prefect/password").read_text().strip()
        with httpx.Client(
            base_url=f"{address}/api", auth=tuple(password.split(":")), trust_env=False, timeout=60
        ) as api:

            def ask(path, **body):
                # SQLite's being busy is a 503, which Prefect's own client retries too.
                def answer():
                    response = api.request("POST" if body else "GET", path, json=body or None)
                    return response.status_code != 503 and response

                return until(answer).raise_for_status().json()

            def start(**parameters):
                return ask(f"/deployments/{deployment}/create_flow_run", parameters=parameters)["id"]

            def finished(run):
                return until(lambda: (now := ask(f"/flow_runs/{run}"))["state_type"] in FINAL and now)

            idle = process.children(recursive=True)
            yield SimpleNamespace(**locals())


@pytest.fixture(scope="module")
def played(served):
    """Each day's run, and the workspace after it."""
    root, seen = served.workspace.root, {}
    for day in (1, 2, 3, 4):
        for name, text in served.days.items():
            if day > 1 and name.startswith(f"day-{day}"):
                (served.workspace.raw(NAME) / name).write_text(text)
        # Before day two, the scheduler has missed two periods.
        run, *missed = [served.start() for _ in range(3 if day == 2 else 1)]
        seen[day] = SimpleNamespace(
            run=served.finished(run),
            missed=[served.finished(each)["state_name"] for each in missed],
            files=snapshot(root, *RESULTS),
            champion=rarewatch.load(served.workspace.champion(NAME)),
            split=load_split(served.workspace, NAME, "clean"),
        )
    return seen


def test_three_versions_and_one_failed_run(served, played, command):
    assert [day.run["state_type"] for day in played.values()] == ["COMPLETED", "COMPLETED", "FAILED", "COMPLETED"]
    assert re.search(r"set aside.*'duration' should be at least 0.*day-3b", played[3].run["state"]["message"], re.S)
    assert played[3].files == played[2].files
    assert played[2].missed == ["Skipped", "Skipped"]
    assert sorted(path.name for path in served.workspace.set_aside.glob("*/*/day*")) == ["day-3a.txt", "day-3b.txt"]
    listing = command(served.workspace.root, "rarewatch", "data", "history").stdout
    assert re.findall(rf"^ *(\d) .*{NAME} +([\d,]+)", listing, re.M) == [("1", "1,500"), ("2", "3,100"), ("3", "6,200")]
    assert command(served.workspace.root, "git", "status", "--short").stdout == ""
    assert "Traceback" not in served.log.read_text()


def test_the_right_champion(served, played):
    assert ["R2L" in played[day].champion.card.classes for day in (1, 2, 4)] == [False, True, True]
    sides = played[4].split
    assert not set(sides.validation) & {*played[1].split.train, *played[2].split.train}
    rows = pd.read_parquet(served.workspace.parquet(NAME)).iloc[sides.validation]
    models = played[2].champion, rarewatch.load(served.workspace.run(NAME, "clean", "forest", 43))

    def figures(model):
        label, predicted = rows["label"], model.predict(rows)["predicted"]
        recalls = (label == predicted).groupby(label).mean()
        rare = [recalls[name] for name in sides.summary["rare"] if name in recalls]
        return [f1_score(label, predicted, labels=label.unique(), average="macro"), recalls["Normal"], *rare]

    old, new = map(figures, models)
    wins = old[0] - new[0] <= 0.002 and all(a - b <= 0.02 for a, b in zip(old[1:], new[1:], strict=True))
    assert played[4].champion.card.id == models[wins].card.id
    measure = read_record(served.workspace, NAME).verdict.measures[0]
    assert (measure.incumbent, measure.challenger) == pytest.approx((old[0], new[0]))


def test_day_one_is_restorable_and_a_clone_retrains_nothing(served, played, command, tmp_path):
    root = Path(shutil.copytree(served.workspace.root, tmp_path / "copy", ignore=shutil.ignore_patterns(".rarewatch")))
    with (root / ".dvc/config").open("a") as config:
        config.write(f"    remote = store\n['remote \"store\"']\n    url = {tmp_path / 'store'}\n")
    command(root, "git", "commit", "--all", "-m", "Add a remote")
    command(root, "dvc", "push")
    command(tmp_path, "git", "clone", root, "clone")
    command(tmp_path / "clone", "dvc", "pull")
    preflight(clone := Workspace(tmp_path / "clone"), load_params(clone))
    assert "Nothing new" in command(tmp_path / "clone", "rarewatch", "schedule", "--once").stdout
    assert snapshot(tmp_path / "clone", *RESULTS) == played[4].files

    command(root, "git", "checkout", history(served.workspace)[0].commit)
    command(root, "dvc", "checkout")
    assert snapshot(root, *RESULTS) == played[1].files


def test_the_server_is_on_loopback_behind_a_password_that_shows_nowhere(served):
    assert httpx.post(f"{served.address}/api/flow_runs/filter", trust_env=False).status_code == 401
    family = [served.process, *served.process.children(recursive=True)]
    assert {link.laddr.ip for each in family for link in each.net_connections() if link.status == "LISTEN"} == {
        "127.0.0.1"
    }
    secret = served.password.partition(":")[2]
    assert secret not in served.log.read_text() + json.dumps([each.cmdline() for each in family])
    assert (served.workspace.scratch / "prefect/password").stat().st_mode & 0o077 == 0


def test_the_ui_shows_the_schedule_the_tasks_and_the_artifacts_and_starts_a_trial(served, played, browser):
    expect.set_options(timeout=60_000)
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(served.page)
    page.locator("input[type=password]").fill(served.password)
    page.keyboard.press("Enter")
    expect(page.get_by_text(re.compile("At 02:00 AM.*Asia/Tokyo"))).to_be_visible()

    page.get_by_role("link", name=played[2].run["name"]).click()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_role("link", name=f"results-{NAME}-clean").click()
    expect(page.get_by_role("cell", name="forest")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name=f"promotion-{NAME}").click()
    expect(page.locator("pre").first).to_contain_text("recall of R2L: 0.00% ->")
    page.go_back()
    page.get_by_role("tab", name="Subflow Runs").click()
    page.get_by_role("link", name="training").click()
    expect(page.get_by_role("link", name="rarewatch-train").first).to_be_visible()
    page.get_by_role("tab", name="Task Runs").click()
    expect(page.get_by_role("link", name=f"{NAME}/clean/forest/43")).to_be_visible()

    page.goto(f"{served.page}/run")
    page.get_by_role("tab", name="list").nth(1).click()
    page.get_by_role("button", name="Add item").click()
    page.get_by_role("tabpanel", name="list").get_by_role("textbox").fill("stump")

    def submit():
        with page.expect_response(re.compile("create_flow_run")) as answer:
            page.get_by_role("button", name="Submit").click()
        return answer.value.status != 503 and answer.value.json()

    assert until(submit)["parameters"]["models"] == ["stump"]
    assert not served.ask(f"/deployments/{served.deployment}")["parameters"]
    assert [url for url in requests if not url.removeprefix("blob:").startswith(served.address)] == []


def in_a_stage(served):
    family = served.process.children(recursive=True)
    with suppress(psutil.Error):
        return any("stage" in each.cmdline() for each in family) and family


def test_cancelling_ends_the_run_and_its_stage(served, played):
    unfinished = {"state": {"type": {"any_": ["PENDING", "RUNNING", "SCHEDULED"]}}, "tags": {"is_null_": True}}
    # The browser's trial, if that test ran.
    [run] = [each["id"] for each in served.ask("/flow_runs/filter", flow_runs=unfinished)] or [served.start(seeds=[6])]
    until(lambda: in_a_stage(served))
    served.ask(f"/flow_runs/{run}/set_state", state={"type": "CANCELLING"})
    assert served.finished(run)["state_type"] == "CANCELLED"
    until(lambda: len(served.process.children(recursive=True)) == len(served.idle))
    assert not (served.workspace.scratch / "trials").exists()


def test_a_kill_in_the_middle_of_a_trial_leaves_no_process_and_changes_nothing(served, played, command):
    served.start(seeds=[7])
    family = until(lambda: in_a_stage(served))
    served.process.kill()
    until(lambda: not any(map(is_alive, family)))
    assert snapshot(served.workspace.root, *RESULTS) == played[4].files
    assert command(served.workspace.root, "git", "status", "--short").stdout == ""


def test_after_a_restart_the_schedule_ends_with_its_server(served, command, tmp_path):
    with suppress(psutil.NoSuchProcess):
        served.process.kill()
    with serving(command, served.workspace.root, log := tmp_path / "again.log") as process:
        family = process.children(recursive=True)
        port = int(re.search(r"127.0.0.1:(\d+)", log.read_text())[1])
        [server] = [each for each in family if any(link.laddr.port == port for link in each.net_connections())]
        server.kill()
        assert process.wait(LIMIT_SECONDS) == 1
    until(lambda: not any(map(is_alive, family)))
    assert log.read_text().partition("Ctrl-C stops it.\n")[2].startswith("Error: The Prefect server has stopped.")
    assert "Traceback" not in log.read_text()
