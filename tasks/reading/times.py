"""Cells as points in time, in UTC where they name a zone. What cannot be read for certain is null."""

import numpy as np
import pyarrow as pa

from .table import DecimalMark
from .values import pc, to_numbers, to_text

TIME = pa.timestamp("us")
# Day and month in either order, then the year.
YEAR_LAST = r"^(?P<first>\d{1,2})[/.-](?P<second>\d{1,2})[/.-](?:20)?(?P<year>\d\d|19\d\d)(?P<clock>$|[ T,].*)"
_YEAR_FIRST = r"^\d{4}[/.-]\d{1,2}[/.-]\d{1,2}($|[ T])"
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_MONTH_NAMED = rf"^(\w+,? )?(\d\d?[ -]{_MONTH}|{_MONTH} +\d\d?)\b.*\d{{4}}"
DATED = f"{YEAR_LAST}|{_YEAR_FIRST}|{_MONTH_NAMED}"
# In seconds this is the year 5138, so a larger count is of milli-, micro- or nanoseconds.
_MAX_EPOCH_SECONDS = 1e11


def epoch_seconds(counts: np.ndarray) -> np.ndarray:
    for _ in range(3):
        counts = np.where(np.abs(counts) > _MAX_EPOCH_SECONDS, counts / 1000, counts)
    return np.where(np.abs(counts) > _MAX_EPOCH_SECONDS, np.nan, counts)


def to_times(column: pa.Array, mark: DecimalMark, day_first: bool | None) -> pa.Array:
    if pa.types.is_string(column.type):
        dated = pc.match_substring_regex(column, r"\d[/:-]\d|\d\.\d+\.\d|[A-Za-z]{3}")
        if dated.true_count:
            counted = to_times(pc.if_else(dated, None, column), mark, day_first)
            return pc.coalesce(_parse_dates(to_text(column), day_first), counted)
    seconds = epoch_seconds(to_numbers(column, mark)[0].to_numpy(zero_copy_only=False))
    return pa.array((seconds * 1e6).round(), from_pandas=True).cast(pa.int64(), safe=False).cast(TIME)


def find_day_first(dates: pa.Array) -> bool | None:
    """Whether dates such as 03/04/2024 start with the day; None if none of them shows it."""
    parts = pc.extract_regex(dates, YEAR_LAST).drop_null()
    if not len(parts):
        return None
    first, second = (parts.field(name).cast(pa.int64()).to_numpy() for name in ("first", "second"))
    if (first > 12).any() != (second > 12).any():
        return bool((first > 12).any())
    # With dots, the day comes first everywhere; where day and month are equal, the order does not matter.
    return True if (first == second).all() or pc.match_substring_regex(dates, r"^\d+\.").true_count else None


def lacks_half_of_day(dates: pa.Array) -> bool:
    """Whether the hours look like a 12-hour clock's with no AM or PM, as CICFlowMeter writes them."""
    clocks = pc.extract_regex(dates, YEAR_LAST).drop_null().field("clock")
    hours = pc.extract_regex(clocks, r"^[ T,]+(?P<hour>\d\d?):[\d:.]+$").drop_null().field("hour")
    seen = set(hours.cast(pa.int64()).unique().to_pylist())
    return seen <= set(range(1, 13)) and 1 in seen and max(seen) >= 8


def _parse_dates(cells: pa.Array, day_first: bool | None) -> pa.Array:
    import pandas as pd

    encoded = cells.dictionary_encode()
    dates = pc.if_else(pc.match_substring_regex(encoded.dictionary, DATED), encoded.dictionary, None)
    if day_first is None:
        dates = pc.if_else(pc.match_substring_regex(dates, YEAR_LAST), None, dates)
    dates = pc.replace_substring_regex(dates, YEAR_LAST, r"20\3-\2-\1\4" if day_first else r"20\3-\1-\2\4")
    text = pc.replace_substring_regex(dates, r"^20(19\d\d)-", r"\1-").to_pandas()
    times = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce").dt.as_unit("us")
    # Month names and 12-hour clocks take pandas's much slower general parser.
    rest = times.isna() & text.notna()
    times[rest] = pd.to_datetime(text[rest], format="mixed", utc=True, errors="coerce").dt.as_unit("us")
    return pa.array(times).cast(TIME).take(encoded.indices)
