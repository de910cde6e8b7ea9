import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import rarewatch
from rarewatch.cli.verdicts import print_explanation
from rarewatch.errors import RarewatchError
from rarewatch.models.alerts import AlertRule
from rarewatch.models.baselines.forest import RandomForest
from rarewatch.tasks.params import DEFAULT_SELECTION
from rarewatch.tasks.reading import find_sources
from rarewatch.tasks.score.explain import explain_classes, explain_row, find_row
from rarewatch.tasks.score.inputs import open_inputs
from rarewatch.tasks.specs import Spec


@pytest.fixture(scope="module")
def planted(train, tmp_path_factory):
    """A model and its file, in which `size` alone makes a flood and `service` alone a rare login attack."""
    random, file = np.random.default_rng(0), tmp_path_factory.mktemp("planted") / "flows.csv"
    label = np.repeat(["ok", "flood", "login"], [500, 200, 20])
    rows = pd.DataFrame({"noise": random.random(720), "size": random.random(720) + 5 * (label == "flood")})
    rows = rows.assign(service=np.where(label == "login", "ssh", random.choice(["dns", "http"], 720)), label=label)
    rows.to_csv(file, index=False)
    classes = {"column": "label", "normal": ["ok"], "classes": {"ok": [], "flood": [], "login": []}}
    columns = {"noise": "number", "size": "number", "service": "text"}
    spec = Spec(format=1, name="a", title="A", label=classes, columns=columns)
    return train(RandomForest(20, random_state=0), spec, rows), file


def test_each_class_gets_its_own_feature(planted):
    detector, file = planted
    with open_inputs(detector.spec, find_sources([file])) as inputs:
        from_file = explain_classes(detector, inputs)
    for importance in (detector.card.profile.importance, from_file):
        assert (next(iter(importance["flood"])), next(iter(importance["login"]))) == ("size", "service")
        assert all(falls.get("noise", 0) < max(falls.values()) / 4 for falls in importance.values())


@pytest.mark.parametrize("model", DEFAULT_SELECTION["models"])
def test_every_default_model_explains_a_file_and_a_row(demo, model):
    detector = rarewatch.load(demo.model(model))
    with open_inputs(detector.spec, find_sources([demo.file])) as inputs:
        assert sorted(explain_classes(detector, inputs)) == detector.card.classes
        why = explain_row(detector, find_row(inputs, 1, by_line=False))
    assert sum(driver.effect for driver in why.drivers) == pytest.approx(why.probability - why.start)


def test_a_row_is_explained_by_what_was_planted(planted):
    detector, file = planted
    with open_inputs(detector.spec, find_sources([file])) as inputs:
        row = find_row(inputs, 720, by_line=False)
        assert find_row(inputs, 721, by_line=True) == row
        with pytest.raises(RarewatchError, match="only 720 rows"):
            find_row(inputs, 721, by_line=False)
    why = explain_row(detector, row)
    first = why.drivers[0]
    assert (why.predicted, first.feature, first.value) == ("login", "service", "ssh")
    assert first.usual in ("dns", "http")
    assert first.effect > 0.8
    assert sum(driver.effect for driver in why.drivers) == pytest.approx(why.probability - why.start)


def test_an_alert_on_a_row_predicted_normal_is_suspicious(planted, score, capsys):
    detector, file = planted
    jumpy = replace(detector, card=detector.card.model_copy(update={"alerts": AlertRule(threshold=-1)}))
    found, job = score(jumpy, file.read_text())
    assert job.totals.suspicious == (found["predicted"] == "ok").sum() > 0
    with open_inputs(jumpy.spec, find_sources([file])) as inputs:
        print_explanation(explain_row(jumpy, find_row(inputs, 1, by_line=False)), {}, 5)
    assert capsys.readouterr().out.startswith("Suspicious, of unknown kind (predicted ok)")


def test_the_command_and_the_report(demo, command):
    saved = demo.saved().query("predicted == 'Flood'").iloc[0]
    text = command(demo.root, "rarewatch", "explain", demo.model(), demo.file, "--line", saved["row"] + 2).stdout
    assert text.startswith(f"Flood: score {saved['score']:.3f}")
    assert "7 other features" in text
    importance = json.loads(command(demo.root, "rarewatch", "explain", "demo", "--json").stdout)
    page = (demo.root / "reports/index.html").read_text().partition("What the champion")[2]
    assert set(importance) == set(demo.rows["class"])
    for falls in importance.values():
        feature, fall = next(iter(falls.items()))
        assert f"<bdi>{feature}</bdi> <small>{100 * fall:.1f}</small>" in page
