"""Rows in = rows kept + rows rejected, each rejected one with its file, line and reason."""

import io
import math
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rarewatch.errors import RarewatchError
from rarewatch.tasks.reading import Reader, Source, blocks
from rarewatch.tasks.reading.values import parse_number
from rarewatch.tasks.specs import Column, Label

READER = Reader(
    {"n": Column(), "note": Column(type="text"), "size": Column()},
    Label(column="class", normal=["ok"], classes={"ok": []}),
    need_labels=True,
)
KEPT = [
    "{},a,1.5,ok",
    "{},,-,bad",
    '{},"a,b",0x10,ok',
    '{},"say ""hi""",inf,ok',
    '{},"two\nlines",2,ok',
    '{},"three\n\nlines, here",2,ok',
    "{},é\udc96,3,ok",
]
REJECTED = ["{},a,1", "{},a,1,ok,extra", "{},a,many,ok", "{},a,1,", '{},"open,1,ok', '{},a,1,"ok']
NO_ROW = ["", ",,,", "  ", "n,note,size,class", "# a remark"]


def source(data):
    return Source("flows.csv", lambda: io.BufferedReader(io.BytesIO(data)))


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(KEPT + REJECTED + NO_ROW), max_size=40),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([7, 64, 2**20]),
)
def test_every_row_is_kept_or_rejected_at_its_own_line(forms, line_end, block_bytes):
    text, kept, rejected = "n,note,size,class\n", [], []
    for form in [KEPT[0]] * 3 + forms:
        line = text.count("\n") + 1
        text += form.format(line) + "\n"
        (kept if form in KEPT else rejected if form in REJECTED else []).append(line)
    data = text.replace("\n", line_end).encode(errors="surrogateescape")
    with patch.multiple(blocks, BLOCK_BYTES=block_bytes, FIRST_BLOCK_BYTES=64):
        batches = list(READER.batches(source(data)))

    assert [line for batch in batches for line in batch.lines] == kept
    assert [number for batch in batches for number in batch.table["n"].to_pylist()] == kept
    assert [row.line for batch in batches for row in batch.rejected] == rejected
    assert 1 + len(kept) + len(rejected) + sum(batch.skipped for batch in batches) == text.count("\n")


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'\n\n\r,,;\t"# 01a-.{}\0é', "n", "size", "ok"]), max_size=60).map("".join))
def test_any_text_below_a_header_is_accounted_for_or_clearly_refused(tail):
    text = "n,note,size,class\n" + "1,a,2,ok\n" * 9 + tail + "\n"
    try:
        batches = list(READER.batches(source(text.encode())))
    except RarewatchError as error:
        assert str(error).startswith("flows.csv")
    else:
        assert sum(len(batch.table) + len(batch.rejected) + batch.skipped for batch in batches) == text.count("\n") - 1
        assert batches[0].table["size"].to_pylist()[:9] == [2] * 9


def test_line_numbers_hold_deep_into_a_file(ingested):
    rows = "1.5,tcp,normal\n\n2.5,udp,scan\n" * 60_000
    dataset = ingested(f"rate,proto,class\n{rows}7,tcp\n{rows}oops,tcp,scan\n")
    assert dataset.rows == 240_000
    assert dataset.rejected == [
        {"file": "flows.csv", "line": 180_002, "reason": "2 fields where 3 were expected"},
        {"file": "flows.csv", "line": 360_003, "reason": "'rate' holds 'oops', which is no clear number"},
    ]


def test_too_many_unreadable_rows_fail_the_file(ingested, flows):
    assert len(ingested(flows + "1,2\n" * 5).rejected) == 5
    with pytest.raises(RarewatchError, match=r"6 of 46 rows cannot be read, over the limit of 5%.*line 42"):
        ingested(flows + "1,2\n" * 6)


@pytest.mark.parametrize(
    ("late", "expected"), [("0.5,normal\n", 0.5), ("A,normal\n" * 30, "A"), ("A,worm\n", "A"), ("1e30,scan\n", 1e30)]
)
def test_a_type_holds_however_late_the_column_changes(ingested, late, expected):
    dataset = ingested("size,class\n" + "1,normal\n2,scan\n3,normal\n" * 20_000 + late)
    assert dataset.rejected == []
    assert dataset.read()["size"].iloc[-1] == expected


@pytest.mark.parametrize(
    ("cell", "mark", "number"),
    [
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("1,234", None, None),
        ("1,5", None, 1.5),
        ("1,5", ".", None),
        ("1.234,5", ",", 1234.5),
        ("1\xa0234,5", ",", 1234.5),
        ("   1.2 M", ".", 1_200_000),
        ("−3", ".", -3),
        ("4G", ".", None),
        ("10.0.0.1", ",", None),
        ("e5", ".", None),
    ],
)
def test_number_spellings(cell, mark, number):
    assert parse_number(cell, mark) == number


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["", " ", "\xa0"]))
def test_the_quick_and_the_careful_parse_agree(number, padding):
    text = f"n,note,size,class\n{number!r},a,1,ok\n{padding}{number!r},a,0x1,ok\n"
    quick, careful = (next(READER.batches(source(data.encode()))) for data in (text.rsplit("\n", 2)[0] + "\n", text))
    assert quick.table["n"].to_pylist() * 2 == careful.table["n"].to_pylist() == [number] * 2
    assert math.isnan(parse_number(padding, "."))
