import csv
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from rarewatch.cli.console import out
from rarewatch.cli.results import print_results
from rarewatch.errors import RarewatchError
from rarewatch.tasks.evaluate import Bootstrap, Interval
from rarewatch.tasks.files import read_json, write_json
from rarewatch.tasks.init import init
from rarewatch.tasks.params import Params
from rarewatch.tasks.report import report, summary
from rarewatch.tasks.report.wording import percent, shortened
from rarewatch.tasks.split import split
from rarewatch.tasks.validate import validate
from sklearn.metrics import f1_score

COUNTS = {"normal": 1500, "dos": 600, "r2l": 80, "u2r": 10, "spy": 1}
MARKUP = [
    "<script>document.title='run'</script>",
    '"><img src=x onerror=alert(1)>',
    "</title></text></svg><h1>",
    "=HYPERLINK(1)",
    "{{ 7 * 7 }} &amp;",
    "w" * 150,
]
# Each chart's labels that leave it or touch another.
MISPLACED_LABELS = """[...document.querySelectorAll('figure > svg')].flatMap(chart => {
    const edge = chart.getBoundingClientRect(), labels = [...chart.querySelectorAll('text')];
    const boxes = labels.map(label => label.getBoundingClientRect());
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    return labels.filter((_, i) => boxes[i].left < edge.left - 1 || boxes[i].right > edge.right + 1
        || boxes.slice(0, i).some(other => meet(boxes[i], other))).map(label => label.textContent);
})"""


def save_run(folder, frame, rows, known, skill, seed):
    """Predictions of a model that is right about as often as `skill` allows."""
    label = frame["label"].to_numpy()[rows]
    odds = np.exp(np.random.default_rng(seed).normal(size=(len(rows), len(known))) + skill * (label[:, None] == known))
    chances = pd.DataFrame(odds / odds.sum(1, keepdims=True), columns=known)
    score = 1 - chances["normal"]
    columns = {"row": rows, "label": label, "predicted": chances.idxmax(axis=1), "score": score, "alert": score > 0.4}
    history = [
        {"part": f"level 1: {known[-1]}", "epoch": epoch, "train_loss": 1 / epoch, "validation_loss": None}
        for epoch in (1, 2, 3)
    ]
    record = {"estimator": "Noise", "description": "noise around the truth", "params": {"skill": skill}}
    record |= {"device": "cpu", "threads": 1, "fit_seconds": 1.5, "score_seconds": 0.01, "train_rows": 100}
    record |= {"history": history, "threshold": 0.4, "budget": 0.01, "normal_validation_rows": 120}
    write_json(folder / "run.json", record)
    pd.DataFrame(columns).join(chances.add_prefix("p_")).to_parquet(folder / "predictions.parquet")


@pytest.fixture
def compare(workspace, store, flows):
    def run(counts, skills, *, splits=("clean",), seeds=(1,), champion=None, **spec):
        frame = store(workspace, flows(counts), **spec)
        entries = {name: {"estimator": "Noise"} for name in skills}
        params = Params(format=1, datasets=["flows"], splits=splits, models=list(skills), seeds=seeds, model=entries)
        validate(workspace, "flows")
        for kind in splits:
            sides = split(workspace, "flows", kind, params.split)
            known = np.array(list(sides.summary["counts"]["train"]), object)
            for number, (name, skill) in enumerate(skills.items()):
                for seed in seeds:
                    save_run(workspace.run("flows", kind, name, seed), frame, sides.test, known, skill, [seed, number])
        if champion:
            validation = dict.fromkeys(skills, 0.5) | {champion: 0.8765}
            write_json(
                workspace.runs / "flows" / "champion.json", {"model": champion, "validation_macro_f1": validation}
            )
        report(workspace, params)
        return params

    return run


def page_text(workspace):
    return " ".join((workspace.reports / "index.html").read_text().split())


def test_metrics_are_means_over_the_seeds_of_exactly_the_chosen_runs(workspace, compare):
    compare(COUNTS, {"stale": 1})
    params = compare(COUNTS, {"weak": 2, "strong": 5}, seeds=[1, 2, 3])
    metrics = read_json(workspace.reports / "metrics.json")["flows"]["clean"]
    assert list(metrics) == ["weak", "strong"]
    runs = [
        pd.read_parquet(workspace.run("flows", "clean", "weak", seed) / "predictions.parquet") for seed in (1, 2, 3)
    ]
    scores = [f1_score(run.label, run.predicted, labels=run.label.unique(), average="macro") for run in runs]
    assert metrics["weak"]["macro_f1"] == pytest.approx(np.mean(scores))
    assert metrics["weak"]["std"]["macro_f1"] == pytest.approx(np.std(scores, ddof=1))
    assert [figures["support"] for figures in metrics["weak"]["per_class"].values()] == [300, 120, 16, 2, 0]
    assert not list(workspace.reports.rglob("*stale*"))

    before = {path: path.read_bytes() for path in workspace.reports.rglob("*") if path.is_file()}
    report(workspace, params)
    assert {path: path.read_bytes() for path in before} == before
    assert b"seconds" not in before[workspace.reports / "metrics.json"]


def test_the_answer_names_the_best_model_and_a_champion_that_is_not_it(workspace, compare):
    compare(COUNTS, {"poor": 1, "fair": 2, "strong": 7}, champion="poor", origin="generated")
    [table] = summary(workspace)
    assert table["headline"].startswith("strong is best")
    assert [row[0] for row in table["rows"]] == ["strong", "fair", "poor"]
    assert re.search(
        r"ahead of fair.*champion.* is poor, which trails by [\d.]+ points.*r2l \(16", " ".join(table["answer"])
    )
    assert table["marks"] == ["generated"]
    for caveat in (
        "These flows are generated",
        "Scores for u2r rest on fewer than 5 test rows",
        "for want of a test row: spy",
        "Too few normal rows support the 1% budget",
        "<td>87.65%",
        "× budget",
    ):
        assert caveat in page_text(workspace)


def test_a_lead_between_equally_good_models_is_called_noise(workspace, compare):
    compare(COUNTS, {"one": 3, "other": 3}, seeds=[1, 2])
    assert "within noise" in summary(workspace)[0]["headline"]


def test_a_model_is_not_called_best_while_any_other_is_within_noise(workspace, compare, monkeypatch):
    monkeypatch.setattr(Bootstrap, "lead", lambda _, model, over: Interval(-0.1 if over == "unsteady" else 0.1, 0.5))
    compare(COUNTS, {"strong": 7, "fair": 3, "unsteady": 1})
    [table] = summary(workspace)
    assert table["headline"].endswith("within noise")
    assert table["answer"][0].endswith("Its lead over unsteady is within noise.")


def test_the_answer_owns_up_to_missed_attacks_and_to_the_alerts_false_alarms(workspace, compare):
    params = compare(COUNTS, {"model": 9})
    path = workspace.run("flows", "clean", "model", 1) / "predictions.parquet"
    saved = pd.read_parquet(path)
    saved.loc[saved["label"] == "dos", "predicted"] = "normal"
    saved.loc[saved.query("label == 'normal'").index[:30], "alert"] = True
    saved.to_parquet(path)
    report(workspace, params)
    answer = " ".join(summary(workspace)[0]["answer"])
    assert "It misnames most rows of dos." in answer
    assert "10.00% of normal rows, for a budget of 1%" in answer


def test_the_terminal_table_fits_80_columns_with_long_names(workspace, compare, monkeypatch):
    counts = {"normal": 900, "PartOfAHorizontalPortScan": 40, "C&C-HeartBeat-FileDownload": 30}
    compare(counts, {"lightgbm-balanced": 3, "svm": 2}, seeds=[1, 2])
    printed = {}
    for width in (80, 120):
        monkeypatch.setattr(out, "_width", width)
        with out.capture() as capture:
            print_results(workspace)
        printed[width] = capture.get()
    assert max(len(line) for line in printed[80].splitlines() if "─" in line) <= 80
    assert all(cell in printed[80] for cell in summary(workspace)[0]["rows"][0][:2])
    assert ("Fit" in printed[80], "Fit" in printed[120]) == (False, True)


def test_shortened_names_of_one_family_stay_apart():
    names = [shortened(f"C&C-HeartBeat-{end}", 16) for end in ("Attack", "FileDownload")]
    assert names == ["C&C-Hear…-Attack", "C&C-Hear…ownload"]


def test_withheld_attacks_are_scored_by_their_alerts(workspace, compare):
    compare(COUNTS | {"u2r": 40}, {"model": 4}, splits=["unseen"], published_rows=[10_000])
    saved = pd.read_parquet(workspace.run("flows", "unseen", "model", 1) / "predictions.parquet")
    flagged = saved.query("label == 'u2r'")["alert"].mean()
    metrics = read_json(workspace.reports / "metrics.json")["flows"]["unseen"]["model"]
    assert metrics["unseen_alert_rate"] == pytest.approx(flagged)
    assert f"flag {percent(flagged)} of the 40 rows" in page_text(workspace)
    assert "subset: 2,221 of the 10,000 published rows" in page_text(workspace)


def test_too_many_classes_for_a_matrix_give_the_commonest_mistakes(workspace, compare):
    compare({"normal": 500} | {f"attack {number}": 10 for number in range(40)}, {"model": 2})
    saved = pd.read_parquet(workspace.run("flows", "clean", "model", 1) / "predictions.parquet")
    most = saved.query("label != predicted").value_counts(["label", "predicted"]).max()
    assert re.search(r"commonest mistakes.*?<td>(\d+)<td>", page_text(workspace))[1] == str(most)


def test_attacks_alone_and_a_model_without_a_threshold(workspace, compare):
    params = compare({"normal": 100, "0": 50, "1": 50}, {"model": 3}, normal=["absent"])
    path = workspace.run("flows", "clean", "model", 1) / "run.json"
    write_json(path, read_json(path) | {"threshold": None, "normal_validation_rows": 0, "history": []})
    report(workspace, params)
    assert read_json(workspace.reports / "metrics.json")["flows"]["clean"]["model"]["false_alarm_rate"] is None
    assert "false alarms cannot be measured" in page_text(workspace)
    assert "no threshold" in page_text(workspace)
    assert "Beyond the spec" not in page_text(workspace)


def test_a_missing_or_stale_run_is_refused_and_the_last_report_stays(workspace, compare):
    params = compare(COUNTS, {"model": 3})
    before = page_text(workspace)
    with pytest.raises(RarewatchError, match="holds no finished run"):
        report(workspace, params.model_copy(update={"seeds": [2]}))
    split(workspace, "flows", "clean", params.split.model_copy(update={"seed": 5}))
    with pytest.raises(RarewatchError, match="another split"):
        report(workspace, params)
    assert page_text(workspace) == before


def test_dvc_draws_the_plots_and_class_names_stay_text_in_them(workspace, compare):
    init(workspace.root)
    compare({"normal": 100} | dict.fromkeys(MARKUP, 20), {"model": 3})
    with (workspace.reports / "plots" / "recall" / "flows.clean.csv").open() as file:
        cells = [row["class"] for row in csv.DictReader(file)]
    assert len(cells) == 7
    assert not [cell for cell in cells if "<" in cell or cell[0] in "=+-@"]
    shown = subprocess.run([sys.executable, "-m", "dvc", "plots", "show"], cwd=workspace.root, capture_output=True)
    assert (shown.returncode, shown.stderr) == (0, b"")
    page = (workspace.root / "dvc_plots" / "index.html").read_text()
    assert page.count("vegaEmbed(") == 4
    assert "document.title" in page
    assert MARKUP[0] not in page


def test_the_summary_needs_no_table_library():
    code = "import sys, json; from rarewatch.tasks.report import summary; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    assert not {"numpy", "pandas", "jinja2"} & set(loaded)


@pytest.mark.parametrize(
    ("fraction", "text"), [(0, "0.0%"), (1e-5, "<0.1%"), (0.1234, "12.3%"), (0.99996, ">99.9%"), (1, "100.0%")]
)
def test_only_a_perfect_figure_reads_as_perfect(fraction, text):
    assert percent(fraction) == text


@pytest.mark.parametrize(
    ("attacks", "models", "splits"),
    [(["attack"], 1, ["clean"]), ([*MARKUP, *(f"attack {number}" for number in range(16))], 15, ["clean", "unseen"])],
    ids=["2 classes, 1 model", "23 classes, 15 models"],
)
def test_the_page_in_a_browser(workspace, compare, browser, attacks, models, splits):
    counts = {"normal": 600} | {name: 200 // rank for rank, name in enumerate(attacks, 1)}
    skills = {f"model-{number}": 3 + number / 4 for number in range(models)}
    compare(counts, skills, splits=splits, champion="model-0", title=MARKUP[0])
    address = (workspace.reports / "index.html").as_uri()
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address)
    assert (requests, complaints) == ([address], [])
    assert page.locator("script, img").count() == 0
    assert page.title().startswith(MARKUP[0])

    section = page.locator("[id='flows.clean']")
    assert section.locator("h1").all_inner_texts() == [summary(workspace)[0]["headline"]]
    assert section.locator(".ranking tr:has(td)").count() == models
    assert section.locator(".radar").count() == (len(attacks) > 1)
    assert set(section.locator(".model[open] .confusion bdi").all_inner_texts()) == set(counts)
    panels = section.locator("figure:has(.rule)")
    assert [panel.locator(".series").count() for panel in panels.all()] == ([5, 5, 5] if models > 1 else [1])
    curves = section.locator(".model[open] .curves")
    curves.locator(".legend li").last.focus()
    shown = "all => all.filter(curve => getComputedStyle(curve).opacity == 1).map(curve => curve.textContent)"
    assert curves.locator(".series").evaluate_all(shown) == [curves.locator(".legend li").last.inner_text()] * 2
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    for width in (1400, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("h1").first.bounding_box()["y"] < 400
        assert page.evaluate(MISPLACED_LABELS) == []


def test_a_test_side_of_one_class_is_no_comparison(workspace, compare):
    compare({"normal": 90, "dos": 1}, {"a": 9, "b": 9})
    assert summary(workspace)[0]["headline"].startswith("Only normal has test rows")
