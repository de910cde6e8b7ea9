"""Failures that people have met with the public datasets."""

import pandas as pd
import pytest
import rarewatch
from rarewatch.errors import RarewatchError


def test_nsl_kdd_maps_attacks_to_classes_and_never_learns_the_difficulty(ingested, rows_of):
    text = rows_of("nsl-kdd", {"service": "http", "attack": "neptune", "difficulty": 21}, header=False)
    assert text.endswith(",neptune,21\n")
    dataset = ingested({"KDDTest+.txt": text}, "nsl-kdd")
    assert dataset.read().loc[0, ["label", "label_detail", "difficulty"]].tolist() == ["DoS", "neptune", 21]
    assert len(dataset.features) == 41
    assert "difficulty" not in dataset.features
    assert dataset.subset


@pytest.mark.parametrize("save", [lambda text: "Test set\n\n" + text, lambda text: text.replace("\n", ",\n")])
def test_a_headerless_file_with_a_title_or_a_last_separator(ingested, rows_of, save):
    dataset = ingested(save(rows_of("nsl-kdd", {"attack": "back"}, {"attack": "perl"}, header=False)), "nsl-kdd")
    assert (dataset.class_counts, dataset.rejected, dataset.notes) == ({"DoS": 1, "U2R": 1}, [], [])


def test_arff_files_point_to_the_ones_with_classes(ingested, rows_of):
    arff = {"KDDTrain+.arff": "@relation 'KDDTrain'\n@attribute 'duration' real\n@data\n0,anomaly\n"}
    with pytest.raises(RarewatchError, match=r"KDDTrain\+\.txt and KDDTest\+\.txt"):
        ingested(arff, "nsl-kdd")
    both = ingested(arff | {"KDDTrain+.txt": rows_of("nsl-kdd", {"attack": "normal"}, header=False)}, "nsl-kdd")
    assert [file.name for file in both.files] == ["KDDTrain+.txt"]


def test_crossed_partition_files_are_told_apart_by_content(ingested, rows_of):
    header, row = rows_of("unsw-nb15", {"attack_cat": "Normal"}).splitlines(keepends=True)
    files = {"UNSW_NB15_training-set.csv": header + row * 82_332, "UNSW_NB15_testing-set.csv": header + row * 175_341}
    dataset = ingested(files, "unsw-nb15")
    assert {file.rows: file.side for file in dataset.files} == {175_341: "train", 82_332: "test"}
    assert sum("names are crossed" in note for note in dataset.notes) == 2
    assert not dataset.subset


def test_raw_unsw_rows(ingested, rows_of):
    rows = [{"attack_cat": "", "sport": "0x000b"}, {"attack_cat": " Fuzzers "}, {"attack_cat": "Backdoors"}]
    dataset = ingested({"UNSW-NB15_1.csv": rows_of("unsw-nb15", *rows, header=False)}, "unsw-nb15")
    assert dataset.read()["label"].tolist() == ["Normal", "Fuzzers", "Backdoor"]
    assert dataset.read()["sport"][0] == 11
    assert {"sport", "srcip", "sttl", "is_attack"} <= set(dataset.left_out)


def test_every_spelling_of_no_number_is_missing_and_counted(ingested, rows_of):
    cells = ["Infinity", "inf", "-inf", "NaN", "-", " ", "", "1e999", "7"]
    dataset = ingested(
        rows_of("cic-ids2017", *({"Flow Bytes/s": cell, "Label": "Bot"} for cell in cells)), "cic-ids2017"
    )
    assert next(dataset.batches())["Flow Bytes/s"].to_pylist() == [None] * 8 + [7]
    assert dataset.missing["Flow Bytes/s"] == 8


def test_both_cic_layouts_make_one_table(ingested, rows_of, built_in):
    wide = [name.removesuffix(".1") for name in built_in["cic-ids2017"].columns] + ["Label"]
    narrow = [f" {name}" for name in [wide[4], *wide[7:]]]
    assert (len(narrow), len(wide)) == (79, 85)
    files = {
        "a.csv": rows_of("cic-ids2017", {"Flow Duration": 1, "Label": "BENIGN"}, columns=narrow),
        "b.csv": rows_of("cic-ids2017", {"Flow Duration": 2, "Label": "Bot"}, columns=wide),
    }
    dataset = ingested(files, "cic-ids2017")
    assert dataset.features == ingested(files["a.csv"], "cic-ids2017").features
    assert dataset.read(["Flow Duration", "label"]).to_numpy().tolist() == [[1, "BENIGN"], [2, "Bot"]]


def test_columns_match_by_name_without_the_repeated_one(ingested, tmp_path):
    trained = ingested("Fwd Header Length,Idle Max,Fwd Header Length,Label\n20,5,20,BENIGN\n32,6,32,Bot\n")
    assert trained.left_out == {"Fwd Header Length.1": "repeats Fwd Header Length"}
    (tmp_path / "new.csv").write_text("idle_max,Fwd Header Len\n5,20\n6,32\n")
    pd.testing.assert_frame_equal(rarewatch.read(tmp_path / "new.csv", trained.spec), trained.read(trained.features))


@pytest.mark.parametrize("name", ["cic-ids2017", "own"])
def test_every_dash_gives_one_class(ingested, rows_of, name):
    text = rows_of("cic-ids2017", *[{"Label": "Web Attack ? XSS"}] * 4, {"Label": "BENIGN"}).encode()
    for dash in (b"\x96", "\ufffd".encode(), "\x96".encode(), "–".encode()):
        text = text.replace(b"?", dash, 1)
    assert ingested(text, name).class_counts == {"Web Attack - XSS": 4, "BENIGN": 1}


def test_lines_of_commas_are_skipped_and_counted(ingested, flows):
    file = ingested(flows + ",,,,\r\n" * 288_602).files[0]
    assert (file.rows, file.rejected, file.blank) == (40, 0, 288_602)


@pytest.mark.parametrize("label", ["No Label", "NeedManualLabel"])
def test_unlabelled_flows_can_be_read_but_not_trained_on(ingested, rows_of, tmp_path, label):
    text = rows_of("cic-ids2017", *[{"Label": label}] * 3)
    for name in ("cic-ids2017", "own"):
        with pytest.raises(RarewatchError, match="training needs labels"):
            ingested(text, name)
    (tmp_path / "new.csv").write_text(text)
    assert rarewatch.read(tmp_path / "new.csv", "cic-ids2017")["label"].isna().tolist() == [True] * 3


def test_the_spelling_of_zero_cannot_give_the_class_away(ingested, rows_of):
    rows = [
        {"http.request.method": zero, "tcp.len": zero, "Attack_type": label}
        for zero, label in (("0", "Normal"), ("0.0", "MITM"))
    ]
    dataset = ingested(rows_of("edge-iiotset", *rows), "edge-iiotset")
    assert len(dataset.read(dataset.features).drop_duplicates()) == 1


def test_classes_of_one_two_and_nine_rows_stay(ingested, flows):
    rare = "".join(f",tcp,1,2,{name}.\n" * rows for name, rows in (("spy", 1), ("perl", 2), ("phf", 9)))
    assert ingested(flows + rare).class_counts == {"normal": 30, "Port Scan": 10, "phf": 9, "perl": 2, "spy": 1}


@pytest.mark.parametrize(("normal", "other"), [("-", ""), ("", "-"), ("NaN", "")])
def test_a_label_that_looks_missing_is_normal_if_named_and_rejected_if_not(ingested, flows, normal, other):
    dataset = ingested(flows.replace("normal", normal) + f",tcp,1,2,{other}\n", normal=(normal,))
    assert dataset.class_counts == {"Normal": 30, "Port Scan": 10}
    assert dataset.rejected == [{"file": "flows.csv", "line": 42, "reason": f"no label ({other!r})"}]


def test_a_feature_with_no_values_is_reported(ingested, rows_of):
    assert ingested("a,b,class\n1,,normal\n2,-,scan\n").left_out == {"b": "no value in any row"}
    dataset = ingested(rows_of("cic-ids2017", {"Idle Max": "", "Label": "Bot"}), "cic-ids2017")
    assert dataset.notes == ["No value in any row: 'Idle Max'."]


def test_n_baiot_takes_the_class_from_the_path(ingested, rows_of):
    paths = [
        "1.gafgyt.udp.csv",
        "cam/benign_traffic.csv",
        "cam/mirai_attacks/udp.csv",
        "cam/mirai_attacks/udpplain.csv",
    ]
    dataset = ingested(dict.fromkeys(paths, rows_of("n-baiot", {})), "n-baiot")
    assert dataset.read()["label"].tolist() == ["gafgyt_udp", "benign", "mirai_udp", "mirai_udpplain"]
    with pytest.raises(RarewatchError, match=r"scan\.csv names no single class"):
        ingested({"scan.csv": rows_of("n-baiot", {})}, "n-baiot")


def test_bot_iot_full_files_have_no_header(ingested, rows_of):
    rows = [{"subcategory": "Keylogging ", "sport": "", "dport": -1, "stime": 1528089600.5, "pkts": 4}]
    dataset = ingested(rows_of("bot-iot", *rows, header=False), "bot-iot")
    row = dataset.read().loc[0, ["label", "pkts", dataset.time_column]]
    assert row.tolist() == ["Keylogging", 4, pd.Timestamp("2018-06-04 05:20:00.5")]


def test_windows_counters_are_taken_under_their_own_names(ingested):
    counter = "LogicalDisk(_Total) Avg  Disk Bytes Write"
    text = f"ts,Processor_pct_ Idle_Time,{counter},label,type\n1554206309,9.5,3e14,0,normal\n1554206324,8, ,1,mitm\n"
    dataset = ingested(text, "ton-iot-win10")
    assert dataset.features == ["Processor_pct_ Idle_Time", counter]
    assert next(dataset.batches())[counter].to_pylist() == [3e14, None]
