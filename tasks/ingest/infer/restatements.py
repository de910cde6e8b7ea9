"""Columns that are the label again, under other names or grouped otherwise.

A restatement has one value for each class. An honest feature can separate the classes just as well, but it varies
within them, or its name says what it measures.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from ...reading.labels import label_key
from ...reading.names import name_key
from ...reading.words import words
from . import vocabulary
from .identifiers import measures_traffic
from .profile import Profile

# A few mislabelled rows do not make a copy of the label honest.
_AGREEMENT = 0.99
_ROWS_PER_VALUE = 5
# A flag that only a handful of attack rows raise, such as KDD's `land`, is as likely to be a real signature.
_ENOUGH_FLAGGED = 30

RESTATES = "restates the label"

Pairs = Counter[tuple[str, object]]


def named_restatement(name: str, name_in_file: str, profile: Profile, normal: Sequence[str]) -> str | None:
    """For a column that holds the classes' names, or is named like a label and bears that out."""
    if vocabulary.VERDICT.fullmatch(name_key(name_in_file)) or _spells_the_classes(name, profile):
        return RESTATES
    pairs, name_words = _pairs(name, profile), set(words(name))
    names_a_class = any(label_key(label) in name_words for label in profile.class_counts if not label.isdigit())
    sounds_like_label = names_a_class or not name_words.isdisjoint(vocabulary.LABEL_WORDS)
    if pairs and sounds_like_label and (_marks_normal(pairs, normal) or _dependence(pairs) >= 0.5):
        return RESTATES
    return None


def unnamed_restatement(name: str, profile: Profile, normal: Sequence[str]) -> str | None:
    """For a column whose values alone give it away."""
    pairs = _pairs(name, profile)
    values_of: dict[str, Counter[object]] = defaultdict(Counter)
    for (label, value), rows in pairs.items():
        values_of[label][value] = rows
    values = profile.columns[name].values
    if not pairs or pairs.total() < _ROWS_PER_VALUE * max(len(values_of), len(values)):
        return None
    if _groups_classes(values_of, normal):
        return RESTATES if len(values) >= len(values_of) else "restates a grouping of the classes"
    one_class_each = len(pairs) == len(values)
    if any(isinstance(value, str) for value in values) and (one_class_each or _marks_normal(pairs, normal)):
        return "another label: its values sort the rows into the same classes, or into normal and not"
    return None


def _pairs(name: str, profile: Profile) -> Pairs:
    """Rows per class and value; none for a column that cannot be a restatement."""
    column = profile.columns[name]
    # `icmp_type` measures traffic; `malware_flag` does not.
    honest = measures_traffic(name) and vocabulary.VERDICT_WORDS.isdisjoint(words(name))
    if honest or column.by_class is None or len(column.values) < 2 or len(profile.class_counts) < 2:
        return Counter()
    return column.by_class


def _spells_the_classes(name: str, profile: Profile) -> bool:
    pairs = profile.columns[name].by_class or Counter()
    same = (label for label, value in pairs if isinstance(value, str) and label_key(value) == label_key(label))
    return len(profile.class_counts) > 1 and len(set(same)) == len(profile.class_counts) == len(pairs)


def _marks_normal(pairs: Pairs, normal: Sequence[str]) -> bool:
    """Whether all normal rows have one value, which no attack has."""
    values = {value for label, value in pairs if label in normal}
    return len(values) == 1 and all(label in normal for label, value in pairs if value in values)


def _groups_classes(values_of: dict[str, Counter[object]], normal: Sequence[str]) -> bool:
    usual = {label: values.most_common(1)[0][0] for label, values in values_of.items()}
    rows = {label: values.total() for label, values in values_of.items()}
    agreeing = {label: values[usual[label]] for label, values in values_of.items()}
    normal_values = {usual[label] for label in normal if label in usual}
    apart = [label for label in usual if label not in normal and usual[label] not in normal_values]
    if normal_values and len(apart) == len(usual.keys() - set(normal)) > 0:
        return sum(agreeing.values()) >= _AGREEMENT * sum(rows.values()) and all(
            agreeing[label] >= 0.9 * rows[label] for label in rows
        )
    commonest = usual[max(rows, key=rows.__getitem__)]
    return agreeing == rows and sum(rows[label] for label in rows if usual[label] != commonest) >= _ENOUGH_FLAGGED


def _dependence(pairs: Pairs) -> float:
    """Mutual information as a share of the smaller entropy: 1 where either of value and class fixes the other."""
    margins = Counter[object](), Counter[object]()
    for pair, rows in pairs.items():
        for margin, key in zip(margins, pair, strict=True):
            margin[key] += rows
    of_class, of_value, joint = (_entropy(counts.values()) for counts in (*margins, pairs))
    return (of_class + of_value - joint) / min(of_class, of_value)


def _entropy(counts: Collection[int]) -> float:
    total = sum(counts)
    return -sum(count / total * math.log(count / total) for count in counts)
