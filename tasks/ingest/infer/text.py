"""An inferred spec as YAML that reads well."""

from collections import Counter
from typing import Any

import pyarrow as pa

from ...reading.times import find_day_first, lacks_half_of_day, to_times
from ...reading.values import quoted
from ...reading.words import words
from ...schema import inline, yaml_text
from ...specs import Column, Label
from .identifiers import TIMESTAMP
from .profile import ColumnProfile, Profile
from .vocabulary import CASED_WORDS

_PREAMBLE = """\
# Written by `rarewatch data add`, and yours to edit: the next run follows it.
# To learn from a column, delete its `left_out`; to leave one out, give it one. To merge classes, list one under
# the other. `min` and `max` are the range seen so far.
"""
_FEW_KEYWORDS = 30


def describe_column(name: str, column: Column, reason: str | None, optional: bool, profile: Profile) -> Column:
    changes: dict[str, Any] = {"left_out": reason, "optional": optional and reason is None}
    seen = profile.columns[name]
    changes["gaps"] = reason is None and seen.present < profile.class_counts.total()
    if reason == TIMESTAMP:
        values = profile.sampled(name)
        day_first = find_day_first(values) if column.type == "text" else None
        times = to_times(values, ".", day_first)
        # A protocol's own stamp, such as ICMP's, is 0 in most rows.
        unset = column.type == "number" and 2 * (values.to_numpy() == 0).sum() > len(values)
        if times.null_count < 0.1 * len(times) and len(times.unique()) > 1 and not unset:
            changes |= {"type": "time", "day_first": day_first}
    elif reason is None and column.type == "number" and seen.present:
        changes |= {"min": seen.low, "max": seen.high}
    elif reason is None and column.type == "text" and CASED_WORDS.isdisjoint(words(name)):
        changes["spellings"] = _spellings(seen)
    return column.model_copy(update=changes)


def _spellings(column: ColumnProfile) -> list[str]:
    """The commonest spelling of each keyword, so that `TCP` in one file is `tcp` in the next."""
    rows = Counter[str]()
    for (_, value), count in (column.by_class or {}).items():
        if isinstance(value, str) and sum(map(str.isalpha, value)) > 1:
            rows[value] += count
    commonest = {value.lower(): value for value, _ in reversed(rows.most_common())}
    return sorted(commonest.values()) if len(commonest) <= _FEW_KEYWORDS else []


def spec_text(name: str, label: Label, columns: dict[str, Column], profile: Profile) -> str:
    document: dict[str, Any] = {"format": 1, "name": name, "title": name}
    classes = {name: inline(others) for name, others in label.classes.items()}
    document["label"] = {"column": label.column, "normal": inline(label.normal), "classes": classes}
    stamps = [name for name, column in columns.items() if column.left_out == TIMESTAMP]
    if times := [name for name in stamps if columns[name].type == "time"]:
        time = _finest(times, profile)
        if profile.sample[time].type == pa.string() and lacks_half_of_day(profile.sampled(time)):
            document["no_time"] = (
                f"the hours in {quoted(time)} run from 1 to 12 with no AM or PM, so afternoons would come first. "
                "If they are of a 24-hour clock, name it in `time` in the spec"
            )
        else:
            document["time"] = time
    elif stamps:
        document["no_time"] = (
            f"{quoted(stamps[0])} holds no full dates, or none that shows whether the day or the month comes first. "
            "In the spec, give it `type: time` and `day_first: true` or `false`, and name it in `time`"
        )
    document["columns"] = {name: _entry(column) for name, column in columns.items()}
    return _PREAMBLE + yaml_text(document)


def _finest(times: list[str], profile: Profile) -> str:
    """The first of the columns that order the rows about as well as any: a start before an end, a time before a day."""
    most = max(profile.columns[name].present for name in times)
    moments = {name: len(profile.sampled(name).unique()) for name in times if profile.columns[name].present == most}
    return next(name for name, count in moments.items() if 2 * count >= max(moments.values()))


def _entry(column: Column) -> Any:
    fields = column.model_dump(exclude_defaults=True, exclude={"type"})
    for bound in fields.keys() & {"min", "max"}:
        if fields[bound].is_integer() and abs(fields[bound]) < 2**53:
            fields[bound] = int(fields[bound])
    return inline({"type": column.type, **fields}) if fields else column.type
