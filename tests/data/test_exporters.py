"""Zeek, Suricata and CICFlowMeter, and the reader as scoring uses it."""

import io
import json
import os
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest
import rarewatch
from rarewatch.errors import RarewatchError
from rarewatch.tasks.reading import Reader, Source

ZEEK_ROWS = [
    {"ts": 1700000000.25, "uid": "Cab1", "id.resp_p": 53, "proto": "udp", "history": "Dd", "local_orig": True},
    {"ts": 1700000001.5, "uid": "Cab2", "id.resp_p": 23, "proto": "tcp", "duration": 1.5, "local_orig": False},
]
ZEEK_FIELDS = ["ts", "uid", "id.resp_p", "proto", "duration", "history", "local_orig"]


def zeek_log(unset="-"):
    def cell(value):
        return "FT"[value] if isinstance(value, bool) else str(value)

    types = "time string port enum interval string bool".replace(" ", "\t")
    head = ["#separator \\x09", f"#unset_field\t{unset}", "#path\tconn", "#fields\t" + "\t".join(ZEEK_FIELDS)]
    rows = ["\t".join(cell(row.get(field, unset)) for field in ZEEK_FIELDS) for row in ZEEK_ROWS]
    return "\n".join([*head, f"#types\t{types}", *rows, "#close\t2023-11-14-23-00-00\n"])


def read(tmp_path, text, spec=None):
    (tmp_path / "conn.log").write_text(text)
    return rarewatch.read(tmp_path / "conn.log", spec)


@pytest.mark.parametrize("unset", ["-", "UNSET"])
def test_zeek_tsv_and_json_give_the_same_table(tmp_path, unset):
    from_json = read(tmp_path, "".join(json.dumps(row) + "\n" for row in ZEEK_ROWS * 2))
    from_tsv = read(tmp_path, zeek_log(unset) * 2)
    pd.testing.assert_frame_equal(from_tsv, from_json[ZEEK_FIELDS])
    assert from_tsv["duration"].isna().tolist() == [True, False] * 2


def test_zeek_labels_appended_with_spaces(ingested):
    text = "#fields\tproto\ttunnel_parents   label   detailed-label\ntcp\t-   benign   -\nudp\t-   Malicious   C&C\n"
    dataset = ingested(text, label="detailed-label", normal=("-",))
    assert dataset.class_counts == {"Normal": 1, "C&C": 1}
    assert dataset.features == ["proto"]


def test_zeek_times_as_numbers_or_text(ingested):
    rows = [{"ts": ts, "orig_bytes": 1, "label": "normal"} for ts in (1700000000.25, "2023-11-14T22:13:21.250000Z")]
    times = ingested({f"{day}.log": json.dumps(row) for day, row in enumerate(rows)}).read()["ts"]
    assert times.tolist() == [pd.Timestamp("2023-11-14 22:13:20.25"), pd.Timestamp("2023-11-14 22:13:21.25")]


def test_suricata_flows(ingested):
    def flow(label, second):
        times = {"start": f"2024-03-04T10:00:0{second}.000000+0100", "end": "2024-03-04T10:00:02.250000+0100"}
        details = {"pkts_toserver": 3, "age": 2, "alerted": label == "scan", **times}
        return {"event_type": "flow", "flow_id": second, "flow": details, "tcp": {"tcp_flags": "12"}, "label": label}

    events = [{"event_type": "stats", "stats": {"uptime": 8}}, flow("normal", 0), {"event_type": "dns", "dns": {}}]
    dataset = ingested({"eve.json": "\n".join(map(json.dumps, [*events, flow("scan", 1)]))})
    assert dataset.read(["duration", "tcp.tcp_flags"]).to_numpy().tolist() == [[2.25, 0x12], [1.25, 0x12]]
    assert set(dataset.features) == {"flow.pkts_toserver", "flow.age", "tcp.tcp_flags", "duration"}
    assert dataset.files[0].blank == 2


JAVA_ROW = "2000000,3,1,2,120,40,8192,500000,32,7"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "Flow Duration,Tot Fwd Pkts,Tot Bwd Pkts,Flow Pkts/s,TotLen Fwd Pkts,Pkt Len Min,Init Fwd Win Byts,"
            "Fwd IAT Tot,Fwd Seg Size Min,Fwd Byts/b Avg",
            JAVA_ROW,
        ),
        (
            "Flow Duration,Total Fwd Packet,Total Bwd packets,Flow Packets/s,Total Length of Fwd Packet,"
            "Packet Length Min,FWD Init Win Bytes,Fwd IAT Total,Fwd Seg Size Min,Fwd Bytes/Bulk Avg",
            JAVA_ROW,
        ),
        *(
            (
                "flow_duration,tot_fwd_pkts,tot_bwd_pkts,flow_pkts_s,totlen_fwd_pkts,pkt_len_min,init_fwd_win_byts,"
                "fwd_iat_tot,fwd_seg_size_min,fwd_byts_b_avg",
                row,
            )
            for row in ("2.0,3,1,2,120,40,8192,0.5,32,7", JAVA_ROW)
        ),
    ],
    ids=["2018", "Java 4", "Python", "early Python"],
)
def test_flowmeter_dialects_and_units_agree(ingested, tmp_path, header, row):
    trained = ingested(
        " Flow Duration, Total Fwd Packets, Total Backward Packets, Flow Packets/s,Total Length of Fwd Packets,"
        " Min Packet Length,Init_Win_bytes_forward,Fwd IAT Total, min_seg_size_forward,Fwd Avg Bytes/Bulk, Label\n"
        f"{JAVA_ROW},BENIGN\n"
    )
    assert len(trained.features) == 10
    pd.testing.assert_frame_equal(read(tmp_path, f"{header}\n{row}\n", trained.spec), trained.read(trained.features))


@pytest.fixture(scope="module")
def reader(ingested, flows):
    return Reader.of(ingested(flows).spec)


def test_a_stream_is_answered_line_by_line(reader):
    out, into = os.pipe()
    with os.fdopen(out, "rb") as pipe, os.fdopen(into, "wb", buffering=0) as sensor:
        batches = reader.batches(Source.from_stream("sensor", pipe))
        sensor.write(b"bytes,duration,proto\n10,1,tcp\n")
        assert next(batches).table["bytes"].to_pylist() == [10]
        sensor.write(b"20,1,udp\n3")
        assert next(batches).table["bytes"].to_pylist() == [20]
        sensor.write(b"0,1,udp\n")
        assert next(batches).table["bytes"].to_pylist() == [30]


def test_a_conn_log_is_known_without_its_header(tmp_path):
    row = "1700000000.250000 CHhAvVGS1DHFjwGM9 192.0.2.1 40000 192.0.2.2 53 udp dns 0.5 30 90 SF T F 0 Dd 1 58 1 118 -"
    table = read(tmp_path, row.replace(" ", "\t") + "\n")
    assert table.loc[0, ["id.resp_p", "history", "resp_ip_bytes"]].tolist() == [53, "Dd", 118]


def test_an_unreadable_row_keeps_its_place(reader):
    text = b"proto,duration,bytes\ntcp,1,10\ntcp,1\nudp,soon,20\nudp,2,30\n"
    (batch,) = reader.batches(Source.from_stream("request", io.BytesIO(text)))
    assert batch.in_place(pa.table({"score": batch.table["bytes"]})).to_pydict() == {
        "score": [10, None, None, 30],
        "line": [2, 3, 4, 5],
        "problem": [None, "2 fields where 3 were expected", "'duration' holds 'soon', which is no clear number", None],
    }


def test_missing_features_are_listed(reader):
    with pytest.raises(RarewatchError, match="request lacks 2 of the dataset's 3 feature columns: 'proto', 'bytes'"):
        next(reader.batches(Source.from_stream("request", io.BytesIO(b"duration,colour\n1,red\n"))))


def test_read_warns_of_the_rows_that_it_leaves_out(tmp_path, flows):
    with pytest.warns(UserWarning, match="line 42"):
        table = read(tmp_path, flows + "1,2\n")
    assert (len(table), len(table.attrs["rejected"])) == (40, 1)


def test_the_reader_and_the_specs_import_nothing_heavy():
    code = (
        "import sys, rarewatch.tasks.specs; light = set(sys.modules); import rarewatch.tasks.reading;"
        "print({'pyarrow'} & light, {'pandas', 'dvc', 'prefect', 'torch', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set() set()\n"


def test_a_json_list_of_numbers_is_never_one_number(tmp_path):
    rows = [{"sizes": [1, 234], "tags": ["a", "b"]}, {"sizes": [5, 678], "tags": ["c"]}]
    (tmp_path / "flows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    frame = rarewatch.read(tmp_path / "flows.jsonl")
    assert frame.to_dict("list") == {"sizes": ["[1,234]", "[5,678]"], "tags": ["a,b", "c"]}
