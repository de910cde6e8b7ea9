"""Running the suites over a dataset of any size, a slice at a time."""

from collections.abc import Iterable, Iterator
from typing import Any

import great_expectations as gx
import pandas as pd
import pyarrow as pa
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
SLICE_BYTES = 128 << 20
_EXAMPLES = 3


def run_checks(dataset: Dataset) -> list[Check]:
    # The file's own word, since the manifest's is under test.
    stored = pq.read_metadata(dataset.folder / ROWS)
    schema, rows = stored.schema.to_arrow_schema(), stored.num_rows
    checks = _run(layout_expectations(dataset.spec), [schema.empty_table().to_pandas()], dataset)
    checks += _run(length_expectations(dataset.rows), [pd.DataFrame(index=pd.RangeIndex(rows))], dataset)
    if all(check.passed for check in checks):
        checks += _run(value_expectations(dataset.spec), _slices(dataset), dataset)
    return checks


def _slices(dataset: Dataset) -> Iterator[pd.DataFrame]:
    """Frames indexed by row position."""
    held, start = [], 0
    numbers = [name for name in dataset.features if name not in dataset.categorical]
    for batch in dataset.batches([LABEL, *numbers]):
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
