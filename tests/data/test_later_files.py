"""Files that arrive after the spec was written, and differ from the first."""

import json

import pytest
from rarewatch.errors import RarewatchError
from rarewatch.tasks.dataset import Dataset
from rarewatch.tasks.ingest import ingest
from rarewatch.tasks.workspace import Workspace


def later(first, content):
    workspace = Workspace(first.folder.parents[2])
    (workspace.raw("own") / "later.txt").write_text(content)
    ingest(workspace, "own")
    return Dataset(workspace, "own")


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_json_may_lack_only_the_features_that_had_gaps(ingested):
    first = ingested("a,b,c,d,label\n1,2,3,4,normal\n5,6,7,,scan\n")
    assert later(first, lines({"a": 1, "b": 2, "c": 3, "label": "scan"})).missing["d"] == 2
    with pytest.raises(RarewatchError, match=r"later.txt lacks 1 of the dataset's 4 feature columns: 'c'.*--drop"):
        later(first, lines({"a": 1, "b": 2, "d": 3, "label": "scan"}))


def test_zeek_may_lack_its_optional_fields_and_no_others(ingested):
    row = {"ts": 1.7e9, "uid": "C1", "id.orig_h": "192.0.2.1", "proto": "tcp", "orig_pkts": 3, "label": "scan"}
    first = ingested(lines(row | {"service": "http"}, row | {"service": "dns", "label": "normal"}))
    assert later(first, lines(row)).missing["service"] == 1
    del row["orig_pkts"]
    with pytest.raises(RarewatchError, match="feature columns: 'orig_pkts'"):
        later(first, lines(row | {"service": "dns"}))


def test_another_unit_is_never_read_as_the_first(ingested):
    first = ingested("delay,label\n5 ms,normal\n7 ms,scan\n")
    both = later(first, "delay,label\n1ms,normal\n2,normal\n3 s,normal\n")
    assert both.read()["delay"].tolist() == [5, 7, 1, 2]
    assert "'3 s', which is no clear number" in both.notes[0]


def test_unclear_dates_and_newly_filled_columns_are_reported(ingested):
    first = ingested("ts,size,vlan,label\n2024-03-01,1,,normal\n2024-03-02,2,,scan\n")
    filled, undated = later(first, "ts,size,vlan,label\n03/04/2024,1,7,normal\n").notes
    assert "filled in later files" in filled
    assert "no clear time in 1 of 3 rows" in undated


def test_a_changed_type_names_the_way_out(ingested):
    with pytest.raises(RarewatchError, match=r"line 2: 'code' holds 'a'.*`type: text`"):
        later(ingested("code,label\n1,normal\n2,scan\n"), "code,label\n" + "a,normal\n" * 9)
