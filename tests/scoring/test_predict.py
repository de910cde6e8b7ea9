import csv
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.errors import RarewatchError
from rarewatch.tasks.score.output import choose_format, write_tables
from rarewatch.tasks.score.target import check_target
from sklearn.metrics import accuracy_score, f1_score, recall_score


def text_of(rows):
    return rows.to_csv(index=False)


def test_a_copied_folder_scores_without_the_heavy_libraries(demo, command, tmp_path):
    shutil.copytree(demo.model(), tmp_path / "copy")
    (tmp_path / "few.csv").write_text(text_of(demo.rows[:100]))
    done = command(tmp_path, "rarewatch", "predict", "copy", "few.csv", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"prefect", "dvc", "great_expectations", "torch", "lightgbm", "sklearn", "scipy", "numba"}
    assert len(pd.read_csv(StringIO(done.stdout))) == 100
    assert "Macro-F1" in done.stderr


def test_each_line_is_answered_before_the_next_arrives(demo, command, tmp_path):
    header, *lines = text_of(demo.rows[:3]).splitlines(keepends=True)
    words = ["rarewatch", "predict", demo.model(), "-", "--format", "jsonl"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, env=command.environment, text=True, bufsize=1, **pipes) as process:
        process.stdin.write(header)
        for number, line in enumerate([*lines, "half,a,row\n"], start=2):
            process.stdin.write(line)
            answer = json.loads(process.stdout.readline())
            assert answer["line"] == number
        assert answer["problem"] == "3 fields where 16 were expected"
        assert "could not be read" in process.stderr.readline()
        process.terminate()
        assert "Scored 3 rows" in process.stderr.read()


def test_an_unreadable_row_keeps_its_place(demo, detector, score, same_verdicts):
    rows = demo.rows[:4].astype({"duration": object})
    rows.loc[1, "duration"] = "soon"
    found, job = score(detector, text_of(rows))
    assert found["problem"].fillna("").tolist() == ["", "'duration' holds 'soon', which is no clear number", "", ""]
    assert found.loc[1, ["predicted", "score", "alert"]].isna().all()
    same_verdicts(found.drop(1), detector.predict(rows.drop(1)))
    assert "line 3" in job.notices()["unreadable"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[:0], "has no rows"),
        (lambda rows: rows.assign(duration="soon"), "No row could be read"),
        (lambda rows: rows.drop(columns=["state", "bytes_in"]), "'state', 'bytes_in'"),
    ],
)
def test_a_file_that_cannot_be_scored(demo, detector, score, change, message):
    with pytest.raises(RarewatchError, match=message):
        score(detector, text_of(change(demo.rows[:5])))


def test_several_files_keep_their_own_identifiers(demo, detector, score, tmp_path):
    demo.rows[:2].drop(columns=["class", "src_ip"]).to_parquet(tmp_path / "a.parquet")
    demo.rows[2:4].assign(uid=["C1", "C2"], note="x").to_csv(tmp_path / "b.csv.gz", index=False)
    found, job = score(detector, tmp_path)
    assert [name.rpartition("/")[2] for name in found["file"]] == ["a.parquet"] * 2 + ["b.csv.gz"] * 2
    assert found["uid"].fillna("").tolist() == ["", "", "C1", "C2"]
    assert "note" not in found
    assert (job.totals.scored, job.totals.labelled) == (4, 2)


def test_alerts_only_and_metrics(demo, detector, score):
    saved = demo.saved()
    found, job = score(detector, text_of(demo.rows.iloc[saved["row"]]), alerts_only=True)
    assert (found["line"] - 2).tolist() == saved.index[saved["alert"]].tolist()
    overall, by_class = job.totals.figures()
    assert overall["macro_f1"] == pytest.approx(f1_score(saved["label"], saved["predicted"], average="macro"))
    assert overall["accuracy"] == pytest.approx(accuracy_score(saved["label"], saved["predicted"]))
    assert by_class["Scan"]["recall"] == recall_score(saved["label"] == "Scan", saved["predicted"] == "Scan")
    assert by_class["Normal"]["alert_rate"] == pytest.approx(saved["alert"][saved["label"] == "Normal"].mean())


def test_a_shift_is_reported_and_usual_traffic_is_not(demo, detector, score):
    rows = demo.rows[:400]
    for usual in (rows, rows[rows["class"] == "Normal"], rows[:3]):
        assert score(detector, text_of(usual))[1].notices() == {}
    shifted = rows.assign(duration=rows["duration"] * 1e6, bytes_out=0, host_connections=None)
    _, job = score(detector, text_of(shifted))
    assert {name for name, shift in job.drift.shifts.items() if shift > 0.5} == {
        "duration",
        "bytes_out",
        "host_connections",
    }
    assert "3 of 9 number columns" in job.notices()["shift"]


@given(st.text(st.sampled_from('=+-@;" a1,\t\r\n\x1b\x9b\u202e'), max_size=8))
def test_text_stays_text(tmp_path_factory, text):
    target = tmp_path_factory.getbasetemp() / "inert.csv"
    write_tables(iter([pa.table({text: [text]})]), target, "csv", live=False)
    lines = target.read_text().splitlines()
    assert len(lines) == 2
    assert all(line.isprintable() for line in lines)
    for separator in ",;":
        assert not any(
            cell.strip().startswith(tuple("=+-@")) for row in csv.reader(lines, delimiter=separator) for cell in row
        )


def test_no_output_overwrites_what_is_read(tmp_path):
    model, flows = tmp_path / "model", tmp_path / "flows"
    for folder in (model, flows):
        folder.mkdir()
    (flows / "a.csv").write_text("a")
    (tmp_path / "link.csv").symlink_to(flows / "a.csv")
    for target in (flows / "a.csv", tmp_path / "link.csv", flows, model / "out.csv"):
        with pytest.raises(RarewatchError, match=r"also an input|is a folder|inside the model"):
            check_target(target, model, [flows])
    with pytest.raises(RarewatchError, match=r"end the name in \.csv"):
        choose_format(tmp_path / "out.xlsx", None)


def test_a_failure_leaves_the_last_output(tmp_path):
    def failing():
        yield pa.table({"line": [1]})
        raise RarewatchError("cut short")

    (tmp_path / "out.csv").write_text("yesterday")
    with pytest.raises(RarewatchError, match="cut short"):
        write_tables(failing(), tmp_path / "out.csv", "csv", live=False)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "yesterday")]


@pytest.mark.parametrize(("live", "kept"), [(True, {"out.1.csv": "1", "out.2.csv": "2"}), (False, {})])
def test_a_restarted_stream_keeps_the_earlier_verdicts_and_their_privacy(tmp_path, live, kept):
    target, told = tmp_path / "new" / "out.csv", []
    for run in "123":
        write_tables(iter([pa.table({"run": [int(run)]})]), target, "csv", live, told.append)
        if run == "1":
            target.chmod(0o600)
    assert {path.name: path.read_text().split()[1] for path in target.parent.iterdir()} == {"out.csv": "3", **kept}
    assert target.stat().st_mode & 0o777 == 0o600
    assert told == [f"The earlier {target} is now {name}." for name in kept]


def test_an_interrupted_stream_leaves_whole_parquet_in_few_row_groups(tmp_path):
    def stream():
        yield from (pa.table({"line": [line]}) for line in range(1500))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_tables(stream(), tmp_path / "out.parquet", "parquet", live=True)
    assert pq.read_table(tmp_path / "out.parquet")["line"].to_pylist() == list(range(1500))
    assert pq.read_metadata(tmp_path / "out.parquet").num_row_groups == 2


def test_lines_without_a_flow_are_counted(demo, detector, score):
    found, job = score(detector, text_of(demo.rows[:2]) + ",,,\n" * 7)
    assert (len(found), job.totals.skipped) == (2, 7)


def test_a_named_pipe_is_scored(demo, detector, score, same_verdicts, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (tmp_path / "out.csv").touch()
    check_target(tmp_path / "out.csv", demo.model(), [pipe])
    with ThreadPoolExecutor(1) as pool:
        pool.submit(pipe.write_text, text_of(demo.rows[:5]))
        same_verdicts(score(detector, pipe)[0], detector.predict(demo.rows[:5]))


def test_ports_are_whole_numbers_in_json(tmp_path):
    rows = pa.table({"id.resp_p": [80.0, 3.1, None], "score": [1.0] * 3})
    write_tables(iter([rows]), tmp_path / "out", "jsonl", live=False)
    expected = [f'{{"id.resp_p": {port}, "score": 1.0}}' for port in ("80", "3.1", "null")]
    assert (tmp_path / "out").read_text().splitlines() == expected
