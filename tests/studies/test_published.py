"""The committed pages, against the committed metrics files."""

import pytest
from rarewatch.errors import RarewatchError
from rarewatch.tasks.studies import STUDIES, find_study
from rarewatch.tasks.studies.blocks import Table
from rarewatch.tasks.studies.fctcnn import SOURCES
from rarewatch.tasks.studies.page import document, write_report
from rarewatch.tasks.studies.publish import published_files
from rarewatch.tasks.studies.record import Record, report_folder
from rarewatch.tasks.workspace import PACKAGE, Workspace

CHECKOUT = Workspace(PACKAGE)


def committed(name):
    return Record.read(report_folder(CHECKOUT, name))


def test_the_pages_are_what_the_metrics_files_give():
    for path, text in published_files(CHECKOUT, PACKAGE / "docs").items():
        assert path.read_text("utf-8") == text, f"{path} is out of date: run `rarewatch study --publish docs`"


@pytest.mark.parametrize("name", [name for name in STUDIES if report_folder(CHECKOUT, name).is_dir()])
def test_the_committed_runs_are_the_studys_own(name):
    record = committed(name)
    trials = {trial.name: trial for trial in find_study(name).trials_at("standard", [])}
    assert {*record.trials, *record.not_run} == set(trials)
    for trial, outcome in record.trials.items():
        assert (list(outcome.models), outcome.seeds) == (list(trials[trial].models), list(trials[trial].seeds))
        assert outcome.cap in (None, trials[trial].sides.max_rows_per_class)
    for table in (block for block in document(record) if isinstance(block, Table)):
        assert {len(row) for row in table.rows} == {len(table.columns)}


def test_only_the_papers_own_rows_are_comparable():
    record = committed("fctcnn")
    rows = {name: count or 477 for name, count in SOURCES["bot-iot"].rows.items()}

    def verdict(**changes):
        outcome = record.trials["bot-iot"].model_copy(update={"class_rows": rows, "cap": None, **changes})
        blocks = document(record.model_copy(update={"trials": {"bot-iot": outcome}}))
        return " ".join(getattr(block, "text", "") for block in blocks)

    assert "These are the paper's rows" in verdict()
    assert "Not comparable with the paper: the training rows are capped" in verdict(cap=100)
    assert "HTTP has 9, not 2,474" in verdict(class_rows=rows | {"HTTP": 9})


def test_a_class_name_stays_text(tmp_path):
    record, name = committed("imbalance"), "<img src=x> | *[a](b)*"
    outcome = record.trials["nsl-kdd"].model_copy(update={"rare": [name], "test_rows": {name: 1}})
    workspace = Workspace(tmp_path)
    with pytest.raises(RarewatchError, match="no finished study"):
        published_files(workspace, tmp_path)
    write_report(report_folder(workspace, "imbalance"), record.model_copy(update={"trials": {"nsl-kdd": outcome}}))
    markdown, page = published_files(workspace, tmp_path).values()
    assert r"| \<img src=x> \| \*\[a\](b)\* recall |" in markdown
    assert "&lt;img src=x&gt;" in page
    assert "<img" not in page
