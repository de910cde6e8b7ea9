"""A file as people save it gives the same table as a clean one, or a message that names the cause."""

import bz2
import gzip
import io
import re
import zipfile

import pandas as pd
import pytest
from rarewatch.errors import RarewatchError


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def frame(text):
    return pd.read_csv(io.StringIO(text))


def halves(text, between):
    lines = text.splitlines(keepends=True)
    return "".join(lines[:20]) + between.format(header=lines[0]) + "".join(lines[20:])


def european(text):
    return text.replace(",", ";").replace(".", ",")


def dates(text, spelling):
    return re.sub(r"2024-03-(\d\d)", spelling, text)


SAME = {
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "decimal commas": european,
    "thousands points": lambda text: re.sub(r";(\d)(\d{3});", r";\1.\2;", european(text)),
    "thousands commas": lambda text: re.sub(r",(\d)(\d{3}),", r',"\1,\2",', text),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "title": lambda text: "Flows, March 2024\n\n" + text,
    "padded title": lambda text: "Flows,,,,\nRows:,40,,,\n,,,,\n" + text,
    "sep line": lambda text: "sep=;\n" + european(text),
    "blank rows": lambda text: halves(text, "\n,,,,\n   \n,,\n") + "\n\n",
    "comment": lambda text: halves(text, "# sensor restarted, 2 s lost\n"),
    "joined": lambda text: halves(text, "\ufeff{header}"),
    "joined under titles": lambda text: "Flows\n" + halves(text, "Flows\n{header}"),
    "upper-case names": lambda text: text.replace(
        "start,proto,duration,bytes,class", "START,Proto,DURATION,Bytes,CLASS"
    ),
    "spaces": lambda text: text.replace(",", " , "),
    "quotes after spaces": lambda text: re.sub(r",([^,\n]+)", r', "\1"', text),
    "all quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "label spellings": lambda text: text.replace("normal", " NORMAL", 3).replace("Port Scan", "port_scan ", 2),
    "keyword case": lambda text: text.replace("tcp", "TCP", 2),
    "separator at each end": lambda text: text.replace("\n", ",\n"),
    "separator after rows only": lambda text: text.replace("\n", ",\n").replace("class,", "class"),
    "day first": lambda text: dates(text, r"\1/03/2024"),
    "month first": lambda text: dates(text, r"3/\1/24"),
    "month name": lambda text: dates(text, r"\1 Mar 2024"),
    "zone": lambda text: text.replace(" 10:", "T12:").replace(":00,", ":00+02:00,"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "zip": lambda text: zipped({"a/flows.csv.gz": gzip.compress(text.encode()), "__MACOSX/x": "?", "README.txt": "Hi"}),
    "JSON Lines": lambda text: frame(text).to_json(orient="records", lines=True),
    "Parquet": lambda text: frame(text).astype({"start": "datetime64[ns]", "proto": "category"}).to_parquet(),
    "Parquet in a zip": lambda text: zipped({"flows.parquet": frame(text).to_parquet()}),
}

REFUSED = {
    "only a header": lambda text: text.splitlines()[0],
    "is empty": lambda text: "\n\n",
    "not text in UTF-8": lambda text: text.encode("utf-16-le"),
    "the label 'Sond.' is not in UTF-8": lambda text: text.replace("Port Scan", "Sondé").encode("cp1252"),
    "damaged or cut short": lambda text: gzip.compress(text.encode())[:-30],
    "is damaged or cut": lambda text: zipped({"flows.csv": text})[:-30],
    "damaged Parquet": lambda text: frame(text).to_parquet()[:-30],
    "line 21: a second header": lambda text: halves(text, "start,proto,bytes,duration,class\n"),
    "names 4 columns, but the rows have 5": lambda text: text.replace("start,", ""),
    "is no table": lambda text: "Dear colleague\nhere are the flows\n",
    "spreadsheet": lambda text: zipped({"[Content_Types].xml": "<Types/>"}),
    "packet capture": lambda text: b"\xd4\xc3\xb2\xa1\x02\x00\x04\x00",
    "web page": lambda text: "<!DOCTYPE html><p>Sign in, please</p>",
    "not JSON Lines": lambda text: frame(text).to_json(orient="records", indent=2),
    "line 2: longer than the limit": lambda text: "a,class\n" + "1" * 2**21,
    "2,001 columns": lambda text: "a," * 2000 + "class\n" + "1," * 2000 + "normal\n",
    "more classes than the limit": lambda text: "a,class\n" + "".join(f"1,c{row}\n" for row in range(1001)),
}


@pytest.fixture(scope="module")
def clean(ingested, flows):
    table = ingested(flows).read()
    assert table.iloc[3].tolist() == [pd.Timestamp("2024-03-14 10:03"), "tcp", 10.25, 2931, "Port Scan"]
    return table


@pytest.mark.parametrize("form", SAME)
def test_the_table_is_the_same(ingested, flows, clean, form):
    dataset = ingested(SAME[form](flows))
    pd.testing.assert_frame_equal(dataset.read().rename(columns=str.lower), clean)
    assert dataset.rejected == []


@pytest.mark.parametrize("cause", REFUSED)
def test_the_message_names_the_file_and_the_cause(ingested, flows, cause):
    with pytest.raises(RarewatchError, match=f"flows.csv.*{cause}"):
        ingested(REFUSED[cause](flows))


@pytest.mark.parametrize("pack", [lambda text: gzip.compress(text.encode()), lambda text: zipped({"a.csv": text})])
def test_an_archive_that_expands_too_far_is_refused(ingested, flows, pack, monkeypatch):
    monkeypatch.setattr("rarewatch.tasks.reading.limits.FREE_EXPANSION_BYTES", 2**20)
    with pytest.raises(RarewatchError, match="expands to over 250 times"):
        ingested(pack(flows + "\n" * 2**22))


def test_dates_that_could_be_read_two_ways_are_not_guessed(ingested, flows):
    dataset = ingested(re.sub(r"2024-03-1(\d)", lambda day: f"{int(day[1])}/03/2024", flows))
    assert dataset.time_column is None
    assert "day_first" in dataset.spec.lacks_split("time")
