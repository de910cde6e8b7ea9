import json
import shutil

import pytest
import rarewatch
from rarewatch.errors import RarewatchError
from rarewatch.tasks.model_card import ModelCard


@pytest.fixture
def folder(demo, tmp_path):
    return shutil.copytree(demo.model(), tmp_path / "model")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.json").unlink(), "no model folder"),
        (lambda folder: (folder / "model.json").write_text('{"format": 1, "esti'), "damaged: model.json cannot"),
        (lambda folder: (folder / "model.json").write_text("[" * 100_000), "damaged: model.json cannot"),
        (lambda folder: edit(folder / "model.json", classes=["a"]), "damaged: model.json has changed"),
        (lambda folder: edit(folder / "model.json", format=2, novel=1), "format 2, from a newer rarewatch"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "damaged: weights.safetensors is missing"),
        (lambda folder: (folder / "weights.safetensors").write_bytes(b""), "damaged: weights.safetensors"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(folder, damage, message):
    damage(folder)
    with pytest.raises(RarewatchError, match=message):
        rarewatch.load(folder)


def test_a_folder_cannot_name_code_to_run(folder):
    (folder / "planted.py").write_text("raise SystemExit")
    ModelCard.read(folder).model_copy(update={"estimator": "planted.Model"}).write(folder)
    with pytest.raises(RarewatchError, match=r"unknown estimator 'planted\.Model'"):
        rarewatch.load(folder)


def test_a_name_is_its_datasets_champion(demo, monkeypatch, tmp_path):
    monkeypatch.chdir(demo.root / "reports")
    champion = json.loads((demo.root / "data/runs/demo/champion.json").read_text())
    assert rarewatch.load("demo").card.origin.model == champion["model"]
    with pytest.raises(RarewatchError, match="Did you mean 'demo'"):
        rarewatch.load("dema")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RarewatchError, match="neither a model folder nor a dataset"):
        rarewatch.load("demo")
