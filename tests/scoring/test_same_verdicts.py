"""Every interface against the predictions that training saved. HTTP is in test_serve.py."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
import rarewatch
from hypothesis import given, settings
from hypothesis import strategies as st
from rarewatch.errors import RarewatchError
from rarewatch.tasks.params import load_params
from rarewatch.tasks.workspace import Workspace


def test_every_model_from_a_file_and_from_python(demo, score, same_verdicts):
    for name in load_params(Workspace(demo.root)).models:
        detector, saved = rarewatch.load(demo.model(name)), demo.saved(name)
        rows = demo.rows.iloc[saved["row"]]
        same_verdicts(score(detector, rows.to_csv(index=False))[0], saved)
        same_verdicts(detector.predict(rows[5:12]), saved[5:12])
        same_verdicts(detector.predict(rows[:1]), saved[:1])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_command(demo, command, same_verdicts, tmp_path, suffix):
    target = tmp_path / f"out.{suffix}"
    command(tmp_path, "rarewatch", "predict", demo.model(), demo.file, "-o", target)
    found = getattr(pd, f"read_{suffix}")(target)
    same_verdicts(found.iloc[demo.saved()["row"]], demo.saved())
    for name in ("start", "src_ip", "src_port", "dst_port"):
        assert found[name].tolist() == demo.rows[name].tolist()
    assert found["line"].tolist() == list(range(2, len(demo.rows) + 2))


def test_standard_input(demo, command, same_verdicts, tmp_path):
    lines = demo.rows.iloc[demo.saved()["row"]].to_json(orient="records", lines=True)
    done = command(tmp_path, "rarewatch", "predict", demo.model(), "-", "--format", "jsonl", input=lines)
    same_verdicts(pd.read_json(StringIO(done.stdout), lines=True), demo.saved())


@settings(max_examples=15)
@given(start=st.integers(0, 800), size=st.integers(0, 300), order=st.permutations(range(16)), shout=st.booleans())
def test_any_batch_in_any_column_order_and_spelling(demo, detector, same_verdicts, start, size, order, shout):
    saved = demo.saved()[start : start + size]
    rows = demo.rows.iloc[saved["row"], order]
    if shout:
        rows = rows.assign(protocol=rows["protocol"].str.upper(), service=rows["service"].fillna("-"))
        rows = rows.astype({"bytes_in": str, "state": "category"}).rename(columns=lambda name: f" {name.title()}")
    found = detector.predict(rows)
    same_verdicts(found, saved)
    assert found.index.equals(rows.index)


def test_probabilities_on_request(demo, detector):
    saved = demo.saved()
    found = detector.predict(demo.rows.iloc[saved["row"]], probabilities=True)
    np.testing.assert_allclose(found.filter(like="p_"), saved.filter(like="p_"), atol=1e-5)


def test_a_bad_frame_is_refused_by_name(demo, detector):
    with pytest.raises(RarewatchError, match=r"lacks 2 .*'state', 'bytes_in'"):
        detector.predict(demo.rows.drop(columns=["state", "bytes_in"]))
    with pytest.raises(RarewatchError, match="row 11: 'duration' holds 'long'"):
        detector.predict(demo.rows[10:13].assign(duration=[1.0, "long", None]))
