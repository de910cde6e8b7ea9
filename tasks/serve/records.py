"""From a request's body to typed rows, or to a refusal that names the record and the field."""

from typing import Any, NamedTuple

import pyarrow as pa
from pydantic_core import from_json

from ..detector import Detector
from ..reading.flowmeter import Seconds
from ..reading.json_lines import Joined, as_columns, as_row, exporter_omits
from ..reading.limits import MAX_COLUMNS
from ..reading.memory import InMemory
from ..reading.names import match_names
from ..reading.values import quoted

MAX_BODY_BYTES = 8 * 2**20
MAX_RECORDS = 10_000
_MAX_NAME = 200
_FAULTS_SHOWN = 100


class Fault(NamedTuple):
    place: list[str | int]
    message: str


class RefusedError(Exception):
    def __init__(self, status: int, *faults: Fault) -> None:
        self.status = status
        # The shape in which FastAPI reports its own refusals.
        self.detail = [{"loc": ["body", *fault.place], "msg": fault.message} for fault in faults[:_FAULTS_SHOWN]]


def read_records(detector: Detector, body: bytes) -> pa.Table:
    records = [_flat(index, record) for index, record in enumerate(_records(body))]
    spec = detector.card.spec
    keys = dict.fromkeys(key for record in records for key in record)
    if len(keys) > MAX_COLUMNS:
        raise RefusedError(413, Fault(["records"], f"over the limit of {MAX_COLUMNS:,} different fields"))
    names = [key for key in keys if len(key) <= _MAX_NAME]
    found = match_names({name: spec.columns[name].aliases for name in spec.features}, names)
    fields = [found.get(name, name) for name in spec.features]
    # An absent field is more likely a client's slip than an unset value, unless Zeek or Suricata wrote the record.
    for index, record in enumerate(records):
        if absent := [field for field in fields if field not in record and not exporter_omits(record, field)]:
            advice = "is missing; send null where its value is unknown"
            raise RefusedError(422, *(Fault(["records", index, name], f"{quoted(name)} {advice}") for name in absent))
    # A list is read as its items joined by commas, and [1, 234] must not become 1,234.
    for field in (field for name, field in found.items() if spec.columns[name].type == "number"):
        for index in (index for index, record in enumerate(records) if isinstance(record.get(field), Joined)):
            raise RefusedError(422, Fault(["records", index, field], f"{quoted(field)} holds a list, not a number"))
    # Only what a model reads, since other keys would cost a cell in every record.
    columns = as_columns(records, [*fields, *Seconds(names).evidence])
    batch = detector.read(InMemory("The request", columns, len(records)))
    if batch.rejected:
        faults = (Fault(["records", row.line, found[str(row.column)]], row.reason) for row in batch.rejected)
        raise RefusedError(422, *faults)
    return batch.table


def _records(body: bytes) -> list[Any]:
    try:
        content = from_json(body)
    except ValueError as error:
        raise RefusedError(400, Fault([], f"not JSON: {error}")) from None
    records = content.get("records") if isinstance(content, dict) else None
    if not isinstance(records, list):
        raise RefusedError(422, Fault(["records"], 'send {"records": [...]}, with one object for each flow'))
    if len(records) > MAX_RECORDS:
        raise RefusedError(413, Fault(["records"], f"over the limit of {MAX_RECORDS:,} records; send several requests"))
    return records


def _flat(index: int, record: Any) -> dict[str, Any]:
    if not isinstance(record, dict) or (row := as_row(record)) is None:
        raise RefusedError(422, Fault(["records", index], "not an object that describes a flow"))
    return row
