"""Which column is the label and which classes are normal. Where that is not plain, the user is asked."""

import shlex
from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from ....errors import RarewatchError
from ...reading import Source
from ...reading.labels import check_encoding, is_unlabelled, label_key, label_matches, tidy_label
from ...reading.limits import MAX_CLASSES
from ...reading.names import match_names, name_key, positional_name
from ...reading.survey import raw_column, read_first_rows, survey
from ...reading.values import listed, quoted, to_numbers, to_text, value_counts
from ...reading.words import words
from ...specs import Label
from ..choices import UNNAMED_NORMAL, find_column
from .vocabulary import ATTACK_FLAG, LABEL_NAME, NORMAL_WORDS

_FEW_VALUES = 50


def choose_label(sources: Sequence[Source], given: str | None) -> str:
    """Judged from the first rows, so that a user who has to be asked is asked at once."""
    file = sources[0].name
    first_rows, sparse = read_first_rows(sources[0])
    names = list(first_rows)
    # A separator at the end of each line makes a last column with no name and no values.
    if names[-1] == positional_name(len(names) - 1) and not len(to_text(first_rows[names[-1]]).drop_null()):
        names.pop()
    if sparse and given is not None and not match_names({given: ()}, names):
        names = list(survey(sources))
    if given is not None:
        return find_column("--label", given, names)
    named = [name for name in names if LABEL_NAME.fullmatch(name_key(name))]
    if len(named) == 1:
        return named[0]
    few_words = [
        name
        for name, cells in first_rows.items()
        if len(cells.unique()) <= _FEW_VALUES and len(to_numbers(cells, ".")[1])
    ]
    candidates = "; ".join(
        f"{quoted(name)} ({listed(first_rows[name].unique().to_pylist(), most=3)})"
        for name in (named or dict.fromkeys([*few_words, names[-1]]))
    )
    raise RarewatchError(
        f"{file}: cannot tell which column is the label, and training needs labels. Candidates: {candidates}. "
        "Name one with --label, or give its position (-1 is the last column)."
    )


def count_labels(sources: Sequence[Source], column: str) -> Counter[str]:
    """Rows per label, spelt as in the files."""
    labels = Counter[str]()
    for source in sources:
        for cells in raw_column(source, column):
            labels.update(value_counts(cells.cast(pa.string()).fill_null("")))
            if len(labels) > MAX_CLASSES and len(set(map(label_key, labels))) > MAX_CLASSES:
                raise RarewatchError(
                    f"{source.name}: {quoted(column)} has more classes than the limit of {MAX_CLASSES:,}. "
                    "Check that it is the label, and name another with --label."
                )
        for label in labels:
            check_encoding(label, source.name)
    return labels


def sounds_normal(label: str) -> bool:
    return not NORMAL_WORDS.isdisjoint(words(label)) and {"not", "non"}.isdisjoint(words(label))


def choose_classes(file: str, column: str, labels: Counter[str], normal_values: Sequence[str]) -> Label:
    """The classes in order of size, each under its commonest spelling."""
    names: dict[str, str] = {}
    counts = Counter[str]()
    for label, count in labels.most_common():
        counts[names.setdefault(label_key(label), tidy_label(label))] += count
    found = [name for name, _ in counts.most_common()]
    for value in normal_values:
        if not any(label_matches(name, value) for name in found):
            raise RarewatchError(f"--normal: {quoted(column)} never holds {quoted(value)}. It holds {listed(found)}.")
    normal = [name for name in found if any(label_matches(name, value) for value in normal_values)]
    if not normal and all(map(is_unlabelled, found)):
        raise RarewatchError(
            f"{file}: {quoted(column)} holds only {listed(found)}, and training needs labels. Label the flows first."
        )
    normal = normal or _plainly_normal(file, column, counts)

    classes: dict[str, list[str]] = {name: [] for name in found if not is_unlabelled(name)}
    if unnamed := [name for name in normal if is_unlabelled(name)]:
        home = names.get(label_key(UNNAMED_NORMAL), UNNAMED_NORMAL)
        classes = {home: [], **classes} | {home: unnamed}
        normal = list(dict.fromkeys([home, *(name for name in normal if name not in unnamed)]))
    return Label(column=column, normal=normal, classes=classes)


def _plainly_normal(file: str, column: str, counts: Counter[str]) -> list[str]:
    likely = list(filter(sounds_normal, counts))
    plain = [name for name in likely if set(words(name)) <= {*NORMAL_WORDS, "traffic"} - {"background"}]
    if likely and plain == likely:
        return likely
    negative = [name for name in counts if label_key(name) in ("0", "false", "no")]
    if ATTACK_FLAG.fullmatch(name_key(column)) and len(counts) == 2 and len(negative) == 1:
        return negative
    candidates = [name for name, _ in counts.most_common()]
    candidates.sort(key=lambda name: name not in likely)
    shown = ", ".join(f"{quoted(name)} ({counts[name]:,} rows)" for name in candidates[:12])
    example = next(iter(plain or likely or negative or filter(is_unlabelled, candidates)), "VALUE")
    raise RarewatchError(
        f"{file}: cannot tell which class of {quoted(column)} is normal traffic. Candidates: {shown}"
        f"{' and more' * (len(counts) > 12)}. Name each normal one, as in --normal {shlex.quote(example)}; "
        "`*` stands for any text."
    )
