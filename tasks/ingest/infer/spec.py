"""The passes over a user's files, and the decision on each column."""

from collections.abc import Sequence
from pathlib import PurePath

import pyarrow as pa

from ....errors import RarewatchError
from ...reading import Reader, Source
from ...reading.names import match_names, positional_name
from ...reading.survey import Surveyed, survey
from ...reading.tally import Tally
from ...reading.values import listed, quoted
from ...specs import LABEL, LABEL_DETAIL, Column, Label
from ..choices import EMPTY, Choices
from .classes import choose_classes, choose_label, count_labels
from .identifiers import ADDRESS, TIMESTAMP, identifier_reason, measures_traffic
from .known import known_leaks
from .profile import ColumnProfile, Profile
from .restatements import named_restatement, unnamed_restatement
from .text import describe_column, spec_text
from .units import find_unit

# This many rows with words, in a column of few different numbers, are more codes and not faults.
_LATE_CODES = 20
_FEW_CODES = 256


def infer_spec(name: str, sources: Sequence[Source], choices: Choices) -> tuple[str, list[str]]:
    """The spec as YAML, and notes on the decisions that a user may want to check."""
    file = sources[0].name
    label_column = choose_label(sources, choices.label)
    label = choose_classes(file, label_column, count_labels(sources, label_column), choices.normal)
    columns, surveyed = _find_columns(sources, label_column)
    profile = _profile(sources, columns, label)
    if retyped := _retyped(profile):
        columns |= {name: columns[name].model_copy(update=changes) for name, changes in retyped.items()}
        profile = _profile(sources, columns, label)

    reasons, notes = _leave_out(columns, surveyed, profile, label)
    for kept in match_names(dict.fromkeys(choices.keep, ()), list(columns)).values():
        reasons.pop(kept, None)
    if len(reasons) == len(columns):
        why = "; ".join(f"{quoted(name)}: {reason}" for name, reason in list(reasons.items())[:12])
        raise RarewatchError(f"{file}: no column is left to learn from ({why}). Name any real feature with --keep.")

    for column, seen in surveyed.items():
        reason = reasons.get(column)
        if reason not in (TIMESTAMP, ADDRESS) and columns[column].type == "text" and seen.numbers > seen.words:
            notes.append(f"{quoted(column)} is text, though mostly numbers: it holds {seen.first_word}.")
        columns[column] = describe_column(column, columns[column], reason, bool(seen.lacking), profile)
    if len(label.classes) < 2:
        notes.append(f"The only class is {listed(list(label.classes))}: add files with another before training.")
    return spec_text(name, label, columns, profile), notes


def _find_columns(sources: Sequence[Source], label_column: str) -> tuple[dict[str, Column], dict[str, Surveyed]]:
    """Every column but the label, under the name that it will be stored by."""
    surveyed = survey(sources)
    del surveyed[match_names({label_column: ()}, list(surveyed))[label_column]]
    last = positional_name(len(surveyed))
    if last in surveyed and not surveyed[last].numbers + surveyed[last].words:
        del surveyed[last]
    if not surveyed:
        raise RarewatchError(f"{sources[0].name} has no column but the label. Export the flows' measurements with it.")
    in_file = {_own_name(name, surveyed): name for name in surveyed}
    columns = {
        name: Column(type=surveyed[there].type, aliases=[] if name == there else [there], optional=True)
        for name, there in in_file.items()
    }
    return columns, {name: surveyed[there] for name, there in in_file.items()}


def _leave_out(
    columns: dict[str, Column], surveyed: dict[str, Surveyed], profile: Profile, label: Label
) -> tuple[dict[str, str], list[str]]:
    """The reason for each column that is no feature, and notes."""
    reasons = known_leaks(list(columns), label)
    for name, column in columns.items():
        name_in_file = next(iter(column.aliases), name)
        if reason := _reason_to_leave_out(name, name_in_file, surveyed[name], profile, label):
            reasons[name] = reason
    rest = [name for name in columns if name not in reasons]
    restating = {name: reason for name in rest if (reason := unnamed_restatement(name, profile, label.normal))}
    if rest and len(restating) == len(rest):
        # With nothing to set them against, the values cannot tell a feature from a label.
        return reasons, [f"Every feature gives the class away, so check that these are measurements: {listed(rest)}."]
    return reasons | restating, []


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


def _retyped(profile: Profile) -> dict[str, dict[str, str]]:
    """The columns whose values show another type than a count of words and numbers did."""
    changes = {}
    for name, column in profile.columns.items():
        if _is_text_after_all(column, profile):
            changes[name] = {"type": "text"}
        elif unit := find_unit(profile.sampled(name)):
            changes[name] = {"type": "number", "unit": unit}
    return changes


def _is_text_after_all(column: ColumnProfile, profile: Profile) -> bool:
    """Whether setting aside the rows with words in this column would lose real data."""
    may_be_codes = column.by_class is not None and len(column.values) <= _FEW_CODES
    if may_be_codes and column.rejected.total() >= _LATE_CODES:
        return True
    # One garbled row makes a class of its own, which is not worth a column of measurements.
    spared = 0 if may_be_codes else 1
    return any(label and rows > max(profile.class_counts[label], spared) for label, rows in column.rejected.items())


def _reason_to_leave_out(name: str, name_in_file: str, seen: Surveyed, profile: Profile, label: Label) -> str | None:
    column = profile.columns[name]
    if not column.present:
        return EMPTY
    original, _, repeat = name.rpartition(".")
    if repeat.isdigit() and original in profile.columns and profile.sample[name].equals(profile.sample[original]):
        return f"repeats {original}"
    # A constant number stays: it may be the very count that the next new attack raises.
    if len(column.values) == 1 and profile.sample[name].type == pa.string() and not measures_traffic(name):
        return identifier_reason(name, profile) or "the same in every row"
    absent = f"absent from {PurePath(seen.lacking[0]).name}" if seen.lacking else None
    return identifier_reason(name, profile) or named_restatement(name, name_in_file, profile, label.normal) or absent
