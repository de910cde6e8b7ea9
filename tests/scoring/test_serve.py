import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from rarewatch.errors import RarewatchError
from rarewatch.models.alerts import AlertRule
from rarewatch.tasks.detector import Detector
from rarewatch.tasks.files import replacing
from rarewatch.tasks.model_card import ModelCard
from rarewatch.tasks.serve.current import Current
from rarewatch.tasks.serve.records import MAX_BODY_BYTES, MAX_RECORDS, RefusedError, read_records
from rarewatch.tasks.serve.server import serve


@pytest.fixture(scope="module")
def records(demo):
    return json.loads(demo.rows.iloc[demo.saved()["row"]].to_json(orient="records"))


@contextmanager
def serving(command, folder, **variables):
    words, environment = ["rarewatch", "serve", folder, "--port", "0"], command.environment | variables
    with subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.findall(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                yield SimpleNamespace(client=client, folder=folder, news=process.stderr)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def service(demo, command, tmp_path_factory):
    with serving(command, shutil.copytree(demo.model(), tmp_path_factory.mktemp("served") / "champion")) as running:
        yield running


@pytest.mark.parametrize(("size", "rows"), [(1, 10), (7, 50), (1000, 1000)])
def test_the_saved_verdicts_in_any_batch_size(service, demo, records, same_verdicts, size, rows):
    batches = [records[:rows][start : start + size] for start in range(0, rows, size)]
    answers = [service.client.post("/predict", json={"records": batch}).json() for batch in batches]
    same_verdicts([result for answer in answers for result in answer["results"]], demo.saved()[:rows])


def test_it_describes_itself(service, detector):
    details = service.client.get("/model").json()
    assert (details["classes"], list(details["features"])) == (detector.card.classes, detector.card.spec.features)
    assert service.client.get("/health").json() == {"status": "ok", "model": details["id"]}
    answer = service.client.post("/predict", json={"records": [details["example"] | {"service": "gopher"}]}).json()
    assert "'gopher'" in answer["notices"][0]
    assert service.client.post("/predict", json={"records": []}).json()["results"] == []
    assert set(service.client.get("/openapi.json").json()["paths"]) == {"/predict", "/model", "/health"}
    assert service.client.get("/docs").status_code == 404


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"duration": "long"}, "duration"),
        ({"duration": "1" * 300_000 + "x"}, "duration"),
        ({"duration": True}, "duration"),
        ({"bytes_in": [1, 234]}, "bytes_in"),
        ({"state": {"a": 1}}, "state"),
        ({"service": ...}, "service"),
    ],
)
def test_a_bad_record_is_named_with_its_field(service, records, change, field):
    bad = {key: value for key, value in (records[0] | change).items() if value is not ...}
    answer = service.client.post("/predict", json={"records": [records[1], bad]})
    assert answer.status_code == 422
    assert [fault["loc"] for fault in answer.json()["detail"]] == [["body", "records", 1, field]]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (lambda: b"{", 400),
        (lambda: b"[" * 10_000, 400),
        (lambda: b'{"rows": []}', 422),
        (lambda: b'{"records": [1]}', 422),
        (lambda: json.dumps({"records": [{}] * (MAX_RECORDS + 1)}), 413),
        (lambda: json.dumps({"records": [{"k" * 100_000: dict.fromkeys(range(3000))}]}), 413),
        (lambda: b" " * (MAX_BODY_BYTES + 1), 413),
        (lambda: iter([b" " * MAX_BODY_BYTES, b" "]), 413),
    ],
)
def test_a_bad_or_large_body(service, body, status):
    assert service.client.post("/predict", content=body()).status_code == status


def test_who_may_call(service, demo, command):
    for host, status in {"rebound.test": 403, "a!b{.test": 403, "": 403, "LOCALHOST": 200, "[::1]:80": 200}.items():
        assert service.client.get("/model", headers={"Host": host}).status_code == status
    with pytest.raises(RarewatchError, match="needs a token"):
        serve(demo.model(), "0.0.0.0", 0, None, print)
    with serving(command, demo.model(), RAREWATCH_TOKEN="a" * 16) as guarded:
        assert guarded.client.get("/health").status_code == 200
        assert guarded.client.post("/predict", json={"records": []}).status_code == 401
        for token, status in (("b" * 16, 401), ("a" * 16, 200)):
            assert guarded.client.get("/model", headers={"Authorization": f"Bearer {token}"}).status_code == status


def test_a_new_champion_drops_no_request(service, demo, records):
    card = ModelCard.read(demo.model())
    jumpy = card.model_copy(update={"alerts": AlertRule(threshold=0.0)})
    quiet = next(record for record, alert in zip(records, demo.saved()["alert"], strict=True) if not alert)
    answers, done = [], []

    def ask():
        while not done:
            answer = service.client.post("/predict", json={"records": [quiet]}).raise_for_status().json()
            answers.append((answer["model"], answer["results"][0]["alert"]))

    def crown(new, whole=True):
        with replacing(service.folder) as draft:
            new.write(shutil.copytree(demo.model(), draft))
            if not whole:
                (draft / "weights.safetensors").unlink()
        return service.news.readline()

    with ThreadPoolExecutor(2) as pool:
        clients = [pool.submit(ask) for _ in range(2)]
        try:
            assert crown(jumpy).startswith("Now serving")
            assert "is damaged" in crown(card, whole=False)
            assert service.client.get("/health").json() == {"status": "stale", "model": jumpy.id}
            assert crown(card).startswith("Now serving")
        finally:
            done.append(True)
    assert [client.exception() for client in clients] == [None, None]
    assert {alert for _, alert in answers} == {False, True}
    assert all(alert == (model != card.id) for model, alert in answers)


def test_a_nested_list_is_no_number(detector, records):
    record = {key: value for key, value in records[0].items() if key != "bytes_in"} | {"bytes": {"in": [1, 234]}}
    with pytest.raises(RefusedError) as refusal:
        read_records(detector, json.dumps({"records": [record]}).encode())
    assert [fault["msg"] for fault in refusal.value.detail] == ["'bytes.in' holds a list, not a number"]


def test_a_new_model_that_loads_but_cannot_score_leaves_the_old_one(demo, tmp_path, monkeypatch):
    current = Current(shutil.copytree(demo.model(), tmp_path / "model"), print)
    old = current.detector
    monkeypatch.setattr(Detector, "verdicts", lambda *_: [][0])
    (tmp_path / "model/model.json").touch()
    current.refresh()
    assert current.detector is old
    assert current.problem == "list index out of range"
