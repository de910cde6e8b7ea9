"""The Great Expectations suites that a spec implies."""

# pyright: reportPrivateImportUsage=false
# (Great Expectations documents these names, but leaves them out of `__all__`.)

import sys

import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation
from great_expectations.expectations.metadata_types import FailureSeverity

from ..specs import LABEL, LABEL_DETAIL, Column, Spec

_PANDAS_TYPES = {"number": "float64", "text": "str", "time": "datetime64"}
_LARGEST = sys.float_info.max


def layout_expectations(spec: Spec) -> list[Expectation]:
    """What the table's schema can show. Value checks mean nothing until these pass."""
    types = {name: column.type for name, column in spec.columns.items()} | {LABEL: "text"}
    if spec.label.detail:
        types[LABEL_DETAIL] = "text"
    return [
        gxe.ExpectTableColumnsToMatchSet(column_set=list(types), description="have the columns of its spec"),
        *(
            gxe.ExpectColumnValuesToBeOfType(column=name, type_=_PANDAS_TYPES[kind], description=f"be of type {kind}")
            for name, kind in types.items()
        ),
    ]


def length_expectations(rows: int) -> list[Expectation]:
    return [
        gxe.ExpectTableRowCountToBeBetween(min_value=1, description="have rows"),
        gxe.ExpectTableRowCountToEqual(value=rows, description=f"have the {rows:,} rows that were ingested"),
    ]


def value_expectations(spec: Spec) -> list[Expectation]:
    """In a user's own data the spec records what was seen so far, so going beyond it is only a warning.

    Each must fail on a column's extremes whenever it fails on any row: `checks` screens with those.
    """
    novelty = FailureSeverity.WARNING if spec.own else FailureSeverity.CRITICAL
    expectations: list[Expectation] = [
        # A set check passes nulls.
        gxe.ExpectColumnValuesToNotBeNull(column=LABEL, description="be present"),
        gxe.ExpectColumnValuesToBeInSet(
            column=LABEL, value_set=spec.classes, severity=novelty, description="be a class of the spec"
        ),
    ]
    for name in spec.features:
        column = spec.columns[name]
        if column.type != "number":
            continue
        expectations.append(
            gxe.ExpectColumnValuesToBeBetween(
                column=name, min_value=-_LARGEST, max_value=_LARGEST, description="be finite"
            )
        )
        if column.min is not None or column.max is not None:
            expectations.append(
                gxe.ExpectColumnValuesToBeBetween(
                    column=name,
                    min_value=column.min,
                    max_value=column.max,
                    severity=novelty,
                    description=_range(column),
                )
            )
    return expectations


def _range(column: Column) -> str:
    bounds = {"at least": column.min, "at most": column.max}
    return "be " + " and ".join(f"{words} {bound:.15g}" for words, bound in bounds.items() if bound is not None)
