"""Published datasets and samples: every row is read, in the right class, within the spec's ranges."""

import pytest

REAL = [
    ("datasets/nsl-kdd", "nsl-kdd", {}, 148_517, 5, 41, {"Normal": 77_054, "R2L": 3_749, "U2R": 252}),
    ("datasets/unsw-nb15", "unsw-nb15", {}, 82_332, 10, 39, {"Worms": 44}),
    ("datasets/cic-ids2017", "cic-ids2017", {}, 21_972, 13, 76, {"Bot": 6}),
    ("datasets/bot-iot", "bot-iot", {}, 10_734, 6, 10, {"Normal": 225, "HTTP": 6}),
    ("datasets/n-baiot", "n-baiot", {}, 24_988, 11, 110, {}),
    ("datasets/ton-iot-network", "ton-iot-network", {}, 211_043, 10, 33, {"mitm": 1_043}),
    ("datasets/kdd99", "own", {"label": "-1"}, 494_021, 23, 41, {"spy": 2}),
    ("datasets/nf-bot-iot", "own", {"label": "Attack"}, 278_781, 5, 39, {"Theft": 33}),
    ("datasets/iot-23", "own", {"label": "detailed-label", "normal": ("-",)}, 32_843, 7, 13, {"C&C": 6_720}),
    ("samples/bot-iot/Data_exfiltration.csv", "bot-iot", {}, 142, 2, 19, {"Data_Exfiltration": 118}),
    ("samples/bot-iot/tab-separated.csv", "bot-iot", {}, 999, 5, 10, {"HTTP": 1}),
    ("samples/cic-ids2017", "cic-ids2017", {}, 3_677, 4, 76, {"Web Attack - XSS": 655}),
    ("samples/edge-iiotset", "edge-iiotset", {}, 2_230, 2, 34, {"MITM": 1_229, "Fingerprinting": 1_001}),
    ("samples/n-baiot/benign_traffic.csv", "n-baiot", {}, 299, 1, 110, {"benign": 299}),
    ("samples/n-baiot/tcp.zip", "n-baiot", {}, 10_1536, 1, 110, {}),
    ("samples/unsw-nb15", "unsw-nb15", {}, 10_000, 8, 38, {"Normal": 9_327, "Fuzzers": 231}),
]


@pytest.mark.parametrize(
    ("path", "name", "choices", "rows", "classes", "features", "counts"), REAL, ids=[case[0] for case in REAL]
)
def test_rows_and_classes(shared, ingested, path, name, choices, rows, classes, features, counts):
    dataset = ingested([shared / path], name, **choices)
    assert (dataset.rows, len(dataset.class_counts), len(dataset.features)) == (rows, classes, features)
    assert dataset.class_counts.items() >= counts.items()
    assert dataset.rejected == []
    table = dataset.read(dataset.features)
    for feature in dataset.features:
        column = dataset.spec.columns[feature]
        assert column.min is None or not (table[feature] < column.min).any()
        assert column.max is None or not (table[feature] > column.max).any()
