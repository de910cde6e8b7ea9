"""Running the suites over a dataset of any size, in bounded memory."""

from collections.abc import Iterable, Iterator
from typing import Any

import great_expectations as gx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations.expectation import Expectation

from ..dataset import ROWS, Dataset
from ..specs import LABEL
from .stored import Check
from .suite import layout_expectations, length_expectations, value_expectations

# Each validation has a fixed cost, so slices are as large as memory comfortably allows.
SLICE_BYTES = 64 << 20
_EXAMPLES = 3


def run_checks(dataset: Dataset) -> list[Check]:
    # The file's own word, since the manifest's is under test.
    stored = pq.read_metadata(dataset.folder / ROWS)
    schema, rows = stored.schema.to_arrow_schema(), stored.num_rows
    checks = _run(layout_expectations(dataset.spec), [schema.empty_table().to_pandas()], dataset)
    checks += _run(length_expectations(dataset.rows), [pd.DataFrame(index=pd.RangeIndex(rows))], dataset)
    if all(check.passed for check in checks):
        checks += _value_checks(dataset)
    return checks


def _value_checks(dataset: Dataset) -> list[Check]:
    """The extremes decide what passes. Only a check that fails goes over every row, to count and name the culprits."""
    checks = _run(value_expectations(dataset.spec), [_extremes(dataset)], dataset)
    failed = [number for number, check in enumerate(checks) if not check.passed]
    if failed:
        columns = sorted({checks[number].column or LABEL for number in failed})
        fresh = value_expectations(dataset.spec)  # an expectation can belong to one suite only
        recounted = _run([fresh[number] for number in failed], _slices(dataset, columns), dataset)
        for number, check in zip(failed, recounted, strict=True):
            checks[number] = check
    return checks


def _extremes(dataset: Dataset) -> pd.DataFrame:
    """Every distinct label, and each number column's least and greatest value in every batch."""
    found: dict[str, list[Any]] = {name: [] for name in dataset.features if name not in dataset.categorical}
    labels = set()
    for batch in dataset.batches([LABEL, *found]):
        labels.update(batch[LABEL].unique().to_pylist())
        for name, values in found.items():
            values += pc.call_function("min_max", [batch[name]]).as_py().values()
    rows = max([len(labels), *map(len, found.values())])
    numbers = {name: np.resize(np.array(values, float), rows) for name, values in found.items()}
    return pd.DataFrame({LABEL: np.resize(np.array(list(labels), object), rows), **numbers})


def _slices(dataset: Dataset, columns: list[str]) -> Iterator[pd.DataFrame]:
    """Frames indexed by row position."""
    held, start = [], 0
    for batch in dataset.batches(columns):
        held.append(batch)
        end = start + sum(map(len, held))
        if end == dataset.rows or len(held) * batch.nbytes >= SLICE_BYTES:
            frame = pa.Table.from_batches(held).to_pandas(split_blocks=True).set_axis(pd.RangeIndex(start, end))
            held, start = [], end
            yield frame


def _run(expectations: list[Expectation], frames: Iterable[pd.DataFrame], dataset: Dataset) -> list[Check]:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    source = gx.get_context(config, mode="ephemeral").data_sources.add_pandas("rarewatch")
    definition = source.add_dataframe_asset("rows").add_batch_definition_whole_dataframe("slice")
    for number, expectation in enumerate(expectations):
        # Results come back in another order.
        expectation.meta = {"number": number}
    suite = gx.ExpectationSuite("spec", expectations)
    failures: list[list[dict[str, Any]]] = [[] for _ in expectations]
    for frame in frames:
        for result in definition.get_batch({"dataframe": frame}).validate(suite, result_format="SUMMARY").results:
            if not result.success and result.expectation_config:
                failures[result.expectation_config.meta["number"]].append(result.result)
    return [_check(expectation, failed, dataset) for expectation, failed in zip(expectations, failures, strict=True)]


def _check(expectation: Expectation, failures: list[dict[str, Any]], dataset: Dataset) -> Check:
    examples = [
        f"{value!r} in {_place(dataset, row)}"
        for failure in failures
        for row, value in zip(
            failure.get("partial_unexpected_index_list", []), failure.get("partial_unexpected_list", []), strict=True
        )
    ]
    return Check(
        expectation=expectation.expectation_type,
        column=getattr(expectation, "column", None),
        should=expectation.description or "",
        critical=expectation.severity.value == "critical",
        passed=not failures,
        observed=_observed(failures[0]) if failures and not examples else None,
        unexpected_rows=sum(failure.get("unexpected_count", 0) for failure in failures),
        examples=examples[:_EXAMPLES],
    )


def _observed(failure: dict[str, Any]) -> str:
    if mismatched := failure.get("details", {}).get("mismatched"):
        return "; ".join(f"{kind} {', '.join(names)}" for kind, names in mismatched.items())
    # An expectation on an absent column fails with an empty result.
    return str(failure.get("observed_value", "no such column"))


def _place(dataset: Dataset, row: int) -> str:
    file = next(file for file in dataset.files if row < file.first_row + file.rows)
    return f"row {row - file.first_row + 1:,} of {file.name}"
