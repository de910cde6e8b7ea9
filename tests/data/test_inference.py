"""What `data add` decides about a user's own columns and classes."""

import numpy as np
import pandas as pd
import pytest
from rarewatch.errors import RarewatchError

ROWS = 600


@pytest.fixture(scope="module")
def columns():
    """Leaks and honest features, most under names that say nothing."""
    random = np.random.default_rng(0)
    label = pd.Series(random.choice(["normal", "flood", "scan", "theft"], ROWS, p=[0.5, 0.3, 0.18, 0.02]))
    attack = (label != "normal").astype(int)
    leaks = {
        "address": [f"10.0.0.{host}" for host in random.integers(1, 9, ROWS)],
        "v6 address": [f"fe80::{host:x}" for host in random.integers(1, 9, ROWS)],
        "hardware address": random.choice(["00:1a:2b:3c:4d:5e", "00:1a:2b:3c:4d:5f"], ROWS),
        "address as a number": 0xC0A80000 + random.integers(1, 9, ROWS),
        "counter": np.arange(ROWS) * 3,
        "shuffled counter": random.permutation(ROWS),
        "token": [f"C{number:x}z" for number in random.integers(2**40, size=ROWS)],
        "epoch": 1.7e12 + random.integers(10**8, size=ROWS),
        "date": [f"2024/03/{day} 10:00:00" for day in random.integers(10, 30, ROWS)],
        "ephemeral port": random.integers(32768, 61000, ROWS),
        "flag": attack,
        "noisy flag": attack ^ (np.arange(ROWS) == label.tolist().index("normal")),
        "code": label.map({"normal": 7, "flood": 3, "scan": 12, "theft": 5}),
        "grouping": label.map({"normal": "low", "flood": "high", "scan": "low", "theft": "high"}),
        "finer": label + random.choice(["-a", "-b"], ROWS),
        "set for attacks only": np.where(attack, random.choice(["x", "y"], ROWS), ""),
    }
    honest = {
        "separating": attack * 100 + random.random(ROWS),
        "separating count": attack * 10 + random.integers(0, 4, ROWS),
        "zero when normal": attack * random.integers(1, 9, ROWS),
        "rare signature": (label == "theft").astype(int),
        "large and varied": random.integers(2**32, size=ROWS),
        "category": np.where(random.random(ROWS) < 0.95, label.str[0], "n"),
        "constant": np.zeros(ROWS),
    }
    named = {
        "protocol": np.where(attack, "udp", "tcp"),
        "icmp_type": attack * 8,
        "dst_port": 80 + attack,
        "ARP": attack,
    }
    return label, leaks, honest, named


def test_leaks_are_found_by_their_values_and_honest_features_stay(ingested, columns):
    label, leaks, honest, named = columns
    codes = {kind: f"f{index}" for index, kind in enumerate([*leaks, *honest])}
    table = pd.DataFrame({codes[kind]: values for kind, values in (leaks | honest).items()} | named | {"label": label})
    dataset = ingested(table.to_csv(index=False))
    assert [kind for kind, code in codes.items() if code in dataset.features] == list(honest)
    assert set(named) <= set(dataset.features)
    assert dataset.time_column == codes["epoch"]


@pytest.mark.parametrize(
    ("left_out", "kept"),
    [
        ("IPV4_SRC_ADDR,L4_SRC_PORT,DNS_QUERY_ID,FLOW_START_MILLISECONDS", "L4_DST_PORT,ICMP_TYPE,MIN_TTL"),
        ("StartTime,SrcAddr,Sport,DstAddr", "Dport,sTos,SrcBytes"),
        ("Date first seen,Src IP Addr,Src Pt,attackID", "Dst Pt,Flows,Tos"),
        ("Unnamed: 0,Flow ID,id.orig_p,pkSeqID,difficulty", "id.resp_p,protocol_id,Protocol Type,Idle Mean"),
        ("Scr_IP,Scr_port,Des_IP,sp,port_src,Dataset", "Des_port,dp,Bad_checksum,file_activity"),
        ("tcp.stream,tcp.seq_raw,tcp.ack_raw,wlan.seq", "tcp.len,tcp.ack,ip.frag_offset"),
        ("src_mac,is_attack", "src_ip_bytes,ct_dst_sport_ltm,dst_host_same_src_port_rate,dns_label_count"),
    ],
)
def test_names(ingested, left_out, kept):
    width = len(f"{left_out},{kept}".split(","))
    dataset = ingested(f"{left_out},{kept},y\n" + "1," * width + "normal\n" + "1," * width + "scan\n", label="y")
    assert dataset.features == kept.split(",")


def test_a_second_label_that_cuts_across_the_classes_is_left_out(ingested):
    rows = "1,Normal,Normal\n" + "2,DoS,TCP\n3,DoS,UDP\n4,DDoS,TCP\n5,DDoS,UDP\n" * 20
    assert ingested("rate,category,subcategory\n" + rows, label="category").features == ["rate"]


def test_a_copy_of_the_label_is_left_out_whatever_it_is_called(ingested):
    rows = "".join(f"{row % 7},{('NORMAL,0,normal', 'SCAN,1,scan')[row % 2]}\n" for row in range(40))
    assert ingested("size,state,flag,class\n" + rows).features == ["size"]


def test_drop_and_keep(ingested):
    text = "src_port,size,ttl,ts,label,type\n5,1,64,1700000000,0,normal\n6,2,64,1700000009,1,scan\n"
    dataset = ingested(text, label="type", drop=("TTL",), keep=("Src Port", "ts"))
    assert dataset.features == ["src_port", "size", "ts"]
    assert dataset.left_out == {"ttl": "dropped with --drop", "original_label": "restates the label"}
    with pytest.raises(RarewatchError, match="Did you mean 'size'"):
        ingested(text, label="type", drop=("sizes",))


def test_a_column_that_only_some_files_have_is_left_out(ingested):
    dataset = ingested({"a.csv": "size,ttl,label\n1,2,normal\n", "b.csv": "label,SIZE\nscan,3\n"})
    assert dataset.left_out == {"ttl": "absent from b.csv"}
    assert dataset.read()["size"].tolist() == [1, 3]


@pytest.mark.parametrize(("position", "header"), [("-1", ""), ("4", ""), ("-1", "0,1,2,3\n")])
def test_a_headerless_file_takes_a_position_and_numbers_as_labels(ingested, position, header):
    text = header + "0.5,tcp,7,1\n0.7,udp,8,-1\n0.1,tcp,9,-2.0\n0.2,tcp,9,1.0\n"
    dataset = ingested(text, label=position, normal=("1",))
    assert dataset.class_counts == {"1": 2, "-1": 1, "-2": 1}
    assert dataset.features == ["column_1", "column_2", "column_3"]


@pytest.mark.parametrize(
    ("column", "labels", "given", "normal"),
    [
        ("label", ["BenignTraffic", "abnormal"], (), ["BenignTraffic"]),
        ("is_attack", ["0", "1"], (), ["0"]),
        ("label", ["MQTT", "Bulb", "DOS"], ("mqtt", "bulb"), ["MQTT", "Bulb"]),
        (
            "label",
            ["flow=From-Normal-1", "flow=To-Normal", "flow=Botnet"],
            ("*normal*",),
            ["flow=From-Normal-1", "flow=To-Normal"],
        ),
    ],
)
def test_normal_classes(ingested, column, labels, given, normal):
    assert ingested(f"size,{column}\n" + "".join(f"1,{label}\n" for label in labels), normal=given).normal == normal


@pytest.mark.parametrize(
    ("text", "choices", "message"),
    [
        ("size,Label,Attack\n1,0,Benign\n", {}, r"Candidates: 'Label' \('0'\); 'Attack' \('Benign'\)"),
        ("1,tcp,normal\n2,udp,scan\n", {}, "Candidates: 'column_2'.*'column_3'.*-1 is the last"),
        ("size,label\n1,0\n2,1\n", {}, r"which class.*'0' \(1 rows\), '1' \(1 rows\).*--normal 0"),
        ("size,label\n1,normal\n2,Background\n3,bot\n", {}, "which class.*'normal'.*'Background'"),
        ("size,label\n1,Normal-DoS\n2,Normal\n", {}, "as in --normal Normal;"),
        ("size,label\n1,ok\n", {"normal": ("fine",)}, "never holds 'fine'. It holds 'ok'"),
        ("size,label\n1,ok\n", {"label": "lable"}, "Did you mean 'label'"),
        ("1,ok\n", {"label": "0"}, "positions run from 1 to 2"),
        ("src_ip,label\n1,normal\n", {}, "no column is left to learn from"),
    ],
)
def test_what_cannot_be_told_is_asked(ingested, text, choices, message):
    with pytest.raises(RarewatchError, match=message):
        ingested(text, **choices)


def test_argus_and_nfdump_exports(ingested):
    argus = (
        "StartTime,Dur,Proto,SrcAddr,Sport,Dir,DstAddr,Dport,sTos,Label\n"
        "2011/08/10 09:46:53.047277,3.5,icmp,192.0.2.1,0x0303,   ->,192.0.2.9,0x0050,,flow=From-Normal-V42\n"
        "2011/08/10 09:46:54.000001,0.0,tcp,192.0.2.2,1025,  <?>,192.0.2.9,443,0,flow=From-Botnet-V42\n"
    )
    dataset = ingested(argus, normal=("*Normal*",))
    assert dataset.read(["Dir", "Dport"]).to_numpy().tolist() == [["->", 80], ["<?>", 443]]
    assert dataset.read()[dataset.time_column][0] == pd.Timestamp("2011-08-10 09:46:53.047277")

    nfdump = (
        "Date first seen,Proto,Src IP Addr,Bytes,Flags,class,attackType,attackID\n"
        "2017-03-15 00:01:16.632,TCP  ,EXT_SERVER,   1.2 M,.AP...,normal,---,---\n"
        "2017-03-15 00:01:17.552,UDP  ,10004_35,     108,......,attacker,portScan,7\n"
    )
    dataset = ingested(nfdump, label="attackType", normal=("---",))
    assert dataset.read(dataset.features).to_numpy().tolist() == [["TCP", 1.2e6, ".AP..."], ["UDP", 108, "......"]]


def test_a_built_in_file_under_another_name_keeps_its_leaks_out(ingested, rows_of):
    rows = [{"attack": "normal", "difficulty": 20}, {"attack": "neptune", "difficulty": 21}]
    dataset = ingested(rows_of("nsl-kdd", *rows, header=False), label="-2", drop=("-3",))
    assert list(dataset.left_out) == ["column_41", "column_43"]


def test_features_that_all_give_the_class_away_stay_with_a_note(ingested):
    dataset = ingested("a,b,is_attack,class\n" + "1,x,0,normal\n2,y,1,scan\n" * 20, label="class")
    assert dataset.features == ["a", "b"]
    assert "Every feature gives the class away" in dataset.notes[0]


@pytest.mark.parametrize(
    ("cell", "reason"), [("{0},250", "1234 or 1.234"), ("{0} {1}", "mixed units"), ("{0},250 ms", "unclear marks")]
)
def test_numbers_that_cannot_be_read_for_certain_do_not_become_categories(ingested, cell, reason):
    cells = [cell.format(1 + row % 25, "ms" if row % 5 else "s") for row in range(100)]
    rows = "".join(f"{cell}\t{row % 3}\t{('normal', 'scan')[row % 2]}\n" for row, cell in enumerate(cells))
    assert reason in ingested("delay\tsize\tclass\n" + rows).left_out["delay"]


def csv_of(columns, **options):
    return pd.DataFrame(columns | {"class": ["normal", "scan"] * (ROWS // 2)}).to_csv(index=False, **options)


def test_a_source_port_after_both_addresses_is_told_from_a_byte_count(ingested):
    random = np.random.default_rng(0)
    hosts = {"a": "192.0.2.1", "b": "192.0.2.2", "c": random.integers(1024, 65535, ROWS)}
    ports, packets = random.choice([80, 443, 5000], ROWS), random.integers(1, 20, ROWS)
    assert ingested(csv_of(hosts | {"d": ports}, header=False), label="-1").features == ["column_4"]
    assert ingested(csv_of(hosts | {"d": ports}, header=["a", "b", "port 1", "port 2", "y"])).features == ["port 2"]
    assert ingested(csv_of(hosts | {"d": packets}, header=False), label="-1").features == ["column_3", "column_4"]


def test_clocks_and_positions_are_left_out_and_spans_stay(ingested):
    random = np.random.default_rng(0)
    leaks = {
        "": random.integers(200, size=ROWS),
        "Offset": random.integers(10**7, size=ROWS),
        "Time": np.sort(random.integers(300, size=ROWS)),
        "Idle Max": np.where(random.random(ROWS) < 0.3, 1.6e15 + random.integers(10**10, size=ROWS), 0),
    }
    spans = {"Idle Min": random.integers(4 * 10**9, size=ROWS), "run time": random.integers(300, size=ROWS)}
    assert ingested(csv_of(leaks | spans)).features == list(spans)


def test_the_time_split_follows_the_start_time_and_not_the_day(ingested):
    start = 1.7e9 + np.arange(ROWS) // 2 * 600
    days = pd.to_datetime(start, unit="s").strftime("%Y-%m-%d")
    dataset = ingested(csv_of({"date": days, "frame.time": start, "ltime": start + np.arange(ROWS), "size": 1}))
    assert dataset.time_column == "frame.time"


@pytest.mark.parametrize(("afternoon", "ordered"), [("01:10:00", False), ("13:10:00", True), ("01:10:00 PM", True)])
def test_a_12_hour_clock_without_pm_gives_no_time_split(ingested, afternoon, ordered):
    dataset = ingested(f"Timestamp,size,class\n14/02/2018 09:00:00,1,normal\n14/02/2018 {afternoon},2,scan\n")
    assert dataset.time_column == ("Timestamp" if ordered else None)
    assert ordered or "no AM or PM" in dataset.spec.lacks_split("time")


def test_year_first_dates_say_nothing_of_day_and_month_in_later_files(ingested, flows):
    assert ingested(flows).spec.columns["start"].day_first is None


def test_a_list_of_codes_is_not_taken_for_a_decimal_comma(ingested):
    assert ingested(csv_of({"codes": ["0"] * (ROWS - 40) + ["a(1),b(2)"] * 40}, sep="\t")).features == ["codes"]


def test_one_unit_in_every_cell_is_taken_off(ingested):
    delays = np.arange(ROWS) * 7 % 51 / 2
    columns = {
        "delay": [f"{delay} ms" for delay in delays],
        "load": ["5%", "0", "-"] * 200,
        "net": ["4G", "5G", "5G"] * 200,
    }
    rows = ingested(csv_of(columns)).read()
    assert rows["delay"].tolist() == delays.tolist()
    assert rows["load"][:3].fillna(-1).tolist() == [5, 0, -1]
    assert rows["net"][:2].tolist() == ["4G", "5G"]


def test_one_garbled_row_does_not_turn_numbers_into_text(ingested):
    dataset = ingested(csv_of({"dur": np.arange(ROWS) * 7 % 601 / 8}) + "flows,packets\n")
    assert (dataset.features, dataset.categorical) == (["dur"], [])
    assert [row["line"] for row in dataset.rejected] == [ROWS + 2]


def test_a_stamp_that_most_rows_lack_does_not_order_them(ingested):
    assert ingested(csv_of({"icmp.timestamp": [0] * (ROWS - 2) + [7e7, 8e7], "size": 1})).time_column is None


def test_a_built_in_file_under_another_name_keeps_its_time(ingested, rows_of):
    rows = [{"attack_cat": name, "stime": 1421927414 + row} for row, name in enumerate(["Normal", "Worms"])]
    assert ingested(rows_of("unsw-nb15", *rows, header=False), label="-2").time_column == "column_29"
