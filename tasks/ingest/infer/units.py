"""Columns of numbers that carry their unit in each cell, as `12 ms` does."""

import pyarrow as pa

from ...reading.values import pc

WITH_UNIT = r"^[+-]?\d[\d.,]* ?(?P<unit>[\pL%/]{1,7})$"
_UNCLEAR = r",\d{3}|[.,].*[.,]"
# With fewer values and any other ending, they may be names, as 3G, 4G and 5G are.
_MANY_VALUES = 20
_PLAIN_UNITS = {"%", "ns", "us", "ms", "s", "sec", "bytes", "KB", "MB", "bps", "kbps", "Mbps", "dBm"}


def find_unit(values: pa.Array) -> str | None:
    """The one unit that all the values have, but for any zeros."""
    if values.type != pa.string():
        return None
    distinct = values.unique()
    distinct = distinct.filter(pc.not_equal(distinct, "0"))
    parts = pc.extract_regex(distinct, WITH_UNIT)
    if parts.null_count or pc.match_substring_regex(distinct, _UNCLEAR).true_count:
        return None
    units = parts.field("unit").unique().to_pylist()
    return units[0] if len(units) == 1 and (len(distinct) > _MANY_VALUES or units[0] in _PLAIN_UNITS) else None
