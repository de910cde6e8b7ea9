"""From surveyed and profiled files to the text of a spec."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from ....errors import RarewatchError
from ...reading import Reader, Source
from ...reading.names import match_names, positional_name
from ...reading.survey import Surveyed, survey
from ...reading.tally import Tally
from ...reading.times import find_day_first, to_times
from ...reading.values import listed, quoted
from ...reading.words import words
from ...schema import yaml_text
from ...specs import LABEL, LABEL_DETAIL, Column, Label
from ..choices import Choices, inline
from .classes import choose_classes, choose_label, count_labels
from .identifiers import ADDRESS, TIMESTAMP, identifier_reason, measures_traffic
from .profile import ColumnProfile, Profile
from .restatements import restatement_reason
from .vocabulary import CASED_WORDS

_PREAMBLE = """\
# Written by `rarewatch data add`, and yours to edit: the next run follows it.
# To learn from a column, delete its `left_out`; to leave one out, give it one. To merge classes, list one under
# the other. `min` and `max` are the range seen so far.
"""
# This many rows with words, in a column of few different numbers, are more codes and not faults.
_LATE_CODES = 20
_FEW_CODES = 256
_FEW_KEYWORDS = 30


def infer_spec(name: str, sources: Sequence[Source], choices: Choices) -> tuple[str, list[str]]:
    """The spec as YAML, and notes on the decisions that a user may want to check."""
    file = sources[0].name
    label_column = choose_label(sources, choices.label)
    label = choose_classes(file, label_column, count_labels(sources, label_column), choices.normal)
    surveyed = survey(sources)
    del surveyed[match_names({label_column: ()}, list(surveyed))[label_column]]
    last = positional_name(len(surveyed))
    if last in surveyed and not surveyed[last].numbers + surveyed[last].words:
        del surveyed[last]
    if not surveyed:
        raise RarewatchError(f"{file} has no column but the label. Export the flows' measurements with it.")

    found = {_own_name(name, surveyed): name for name in surveyed}
    columns = {
        name: Column(type=surveyed[there].type, aliases=[there] * (name != there), optional=True)
        for name, there in found.items()
    }
    profile = _profile(sources, columns, label)
    if late := [name for name, column in profile.columns.items() if _is_text_after_all(column, profile)]:
        columns |= {name: columns[name].model_copy(update={"type": "text"}) for name in late}
        profile = _profile(sources, columns, label)

    notes = []
    kept = set(match_names(dict.fromkeys(choices.keep, ()), list(columns)).values())
    for own_name, there in found.items():
        column, lacking = columns[own_name], surveyed[there].lacking
        reason = f"absent from {PurePath(lacking[0]).name}" if lacking else None
        reason = None if own_name in kept else _reason_to_leave_out(own_name, there, profile, label) or reason
        columns[own_name] = _describe(own_name, column, reason, bool(lacking), profile)
        if (
            reason not in (TIMESTAMP, ADDRESS)
            and column.type == "text"
            and surveyed[there].numbers > surveyed[there].words
        ):
            notes.append(f"{quoted(there)} is text, though mostly numbers: it holds {surveyed[there].first_word}.")
    if all(column.left_out for column in columns.values()):
        reasons = "; ".join(f"{quoted(name)}: {column.left_out}" for name, column in list(columns.items())[:12])
        raise RarewatchError(f"{file}: no column is left to learn from ({reasons}). Name any real feature with --keep.")
    if len(label.classes) < 2:
        notes.append(f"The only class is {listed(list(label.classes))}: add files with another before training.")
    return _spec_text(name, label, columns, profile), notes


def _own_name(name: str, surveyed: dict[str, Surveyed]) -> str:
    """The Parquet data keeps `label` for the class."""
    own = name
    while own in (LABEL, LABEL_DETAIL) or (own != name and own in surveyed):
        own = f"original_{own}"
    return own


def _profile(sources: Sequence[Source], columns: dict[str, Column], label: Label) -> Profile:
    profile, reader = Profile(list(columns)), Reader(columns, label, need_labels=True)
    for source in sources:
        tally = Tally(source.name)
        for batch in tally.count(reader.batches(source)):
            profile.add(batch)
    return profile


def _is_text_after_all(column: ColumnProfile, profile: Profile) -> bool:
    """Whether setting aside the rows with words in this column would lose real data."""
    are_codes = (
        column.by_class is not None and len(column.values) <= _FEW_CODES and column.rejected.total() >= _LATE_CODES
    )
    return are_codes or any(label and rows > profile.class_counts[label] for label, rows in column.rejected.items())


def _reason_to_leave_out(name: str, name_in_file: str, profile: Profile, label: Label) -> str | None:
    column = profile.columns[name]
    if not column.present:
        return "no value in any row"
    original, _, repeat = name.rpartition(".")
    if repeat.isdigit() and original in profile.columns and profile.sample[name].equals(profile.sample[original]):
        return f"repeats {original}"
    # A constant number stays: it may be the very count that the next new attack raises.
    if len(column.values) == 1 and profile.sample[name].type == pa.string() and not measures_traffic(name):
        return identifier_reason(name, profile) or "the same in every row"
    return identifier_reason(name, profile) or restatement_reason(name, name_in_file, profile, label.normal)


def _describe(name: str, column: Column, reason: str | None, optional: bool, profile: Profile) -> Column:
    changes: dict[str, Any] = {"left_out": reason, "optional": optional and reason is None}
    seen = profile.columns[name]
    if reason == TIMESTAMP:
        values = profile.sampled(name)
        day_first = find_day_first(values) if column.type == "text" else None
        times = to_times(values, ".", day_first)
        if times.null_count < 0.1 * len(times) and len(times.unique()) > 1:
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


def _spec_text(name: str, label: Label, columns: dict[str, Column], profile: Profile) -> str:
    document: dict[str, Any] = {"format": 1, "name": name, "title": name}
    classes = {name: inline(others) for name, others in label.classes.items()}
    document["label"] = {"column": label.column, "normal": inline(label.normal), "classes": classes}
    stamps = [name for name, column in columns.items() if column.left_out == TIMESTAMP]
    if times := [name for name in stamps if columns[name].type == "time"]:
        document["time"] = max(times, key=lambda name: profile.columns[name].present)
    elif stamps:
        document["no_time"] = (
            f"{quoted(stamps[0])} holds no full dates, or none that shows whether the day or the month comes first. "
            "In the spec, give it `type: time` and `day_first: true` or `false`, and name it in `time`"
        )
    document["columns"] = {name: _entry(column) for name, column in columns.items()}
    return _PREAMBLE + yaml_text(document)


def _entry(column: Column) -> Any:
    fields = column.model_dump(exclude_defaults=True, exclude={"type"})
    for bound in fields.keys() & {"min", "max"}:
        if fields[bound].is_integer() and abs(fields[bound]) < 2**53:
            fields[bound] = int(fields[bound])
    return inline({"type": column.type, **fields}) if fields else column.type
