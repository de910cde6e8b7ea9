from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rarewatch
from rarewatch.tasks.fingerprint import file_digest
from rarewatch.tasks.model_card import ModelCard, Origin
from rarewatch.tasks.profile import Profile
from rarewatch.tasks.reading import Source, find_sources
from rarewatch.tasks.score.inputs import open_inputs
from rarewatch.tasks.score.job import Job


@pytest.fixture(scope="session")
def demo(demo_run):
    """The demo's raw file and rows, and `demo.model(name)` and `demo.saved(name)`: a run's folder and predictions."""
    data = demo_run.root / "data"
    (file,) = (data / "raw/demo").glob("*.csv")

    def run(name):
        return data / "runs/demo/clean" / name / "43"

    return SimpleNamespace(
        root=demo_run.root,
        file=file,
        rows=pd.read_csv(file),
        model=lambda name="rarenet": run(name) / "model",
        saved=lambda name="rarenet": pd.read_parquet(run(name) / "predictions.parquet"),
    )


@pytest.fixture(scope="session")
def detector(demo):
    return rarewatch.load(demo.model())


@pytest.fixture(scope="session")
def same_verdicts():
    # A float32 matrix product can round a row's last bit by its place in the batch.
    def check(found, expected, tolerance=1e-5):
        found = pd.DataFrame(found)
        assert found["predicted"].tolist() == expected["predicted"].tolist()
        assert found["alert"].tolist() == expected["alert"].tolist()
        np.testing.assert_allclose(found["score"], expected["score"], atol=tolerance)

    return check


@pytest.fixture(scope="session")
def score():
    """What `predict` does, in this process, for paths or for the text of a stream. Gives the rows and the job."""

    def run(detector, *inputs, alerts_only=False):
        is_text = isinstance(inputs[0], str)
        sources = [Source.from_stream("text", BytesIO(inputs[0].encode()))] if is_text else find_sources(inputs)
        with open_inputs(detector.spec, sources) as opened:
            job = Job(detector, opened, alerts_only=alerts_only, probabilities=False)
            return pa.concat_tables(job.results()).to_pandas(), job

    return run


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Fits an estimator to typed rows, and loads it from a model folder."""

    def run(estimator, spec, rows):
        folder, x, y = tmp_path_factory.mktemp("model"), rows[spec.features], rows["label"]
        state = estimator.fit(x, y).save(folder)
        ModelCard(
            estimator=type(estimator).__name__,
            origin=Origin(dataset="flows", split="clean", model="m", seed=0, data_hash="", split_hash="", libraries={}),
            classes=state["classes"],
            files={path.name: file_digest(path) for path in folder.iterdir()},
            spec=spec,
            profile=Profile.of(estimator, spec.label.normal, (x, y), None),
            state=state,
        ).write(folder)
        return rarewatch.load(folder)

    return run
