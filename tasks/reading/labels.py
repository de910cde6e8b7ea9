"""From the labels in a file to class names."""

import re
import unicodedata
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

import pyarrow as pa

from ...errors import RarewatchError
from ..specs import Label
from .limits import MAX_CLASSES
from .values import NO_TEXT, PADDING, quoted
from .words import words

# Dashes arrive as themselves, as a Windows byte read in Latin-1, as the mark for a lost byte, and as that mark misread.
_GAPS = re.compile(r"(?:[\s_\-‐-―\x96\ufffd]|ï¿½|â€“)+")
_NUMBER = re.compile(r"(-?\d+)([.,]0+)?|-?\d+\.\d+")
_UNLABELLED = {"nolabel", "needmanuallabel", "unlabeled", "unlabelled"}


def tidy_label(label: str) -> str:
    """A label fit to be a class name. KDD Cup 1999 ends each with a full stop."""
    text = unicodedata.normalize("NFC", label).strip(PADDING)
    if number := _NUMBER.fullmatch(text):
        return number[1] or text
    return " ".join(re.sub("[\x96\ufffd]", "-", text).split()).removesuffix(".")


def label_key(label: str) -> str:
    """What is left of a label without its letter case, spacing and dashes."""
    text = tidy_label(label)
    if _NUMBER.fullmatch(text):
        return text
    return unicodedata.normalize("NFKC", _GAPS.sub("", text)).casefold() or text


def is_unlabelled(label: str) -> bool:
    return tidy_label(label).lower() in NO_TEXT or label_key(label) in _UNLABELLED


def check_encoding(label: str, file: str) -> None:
    """Labels that have lost letters could merge into one class. A lost dash, as in CIC-IDS2017, is harmless."""
    if "\ufffd" in label.replace(" \ufffd ", " "):
        raise RarewatchError(f"{file}: the label {quoted(label)} is not in UTF-8. Save the file as UTF-8.")


def label_matches(label: str, pattern: str) -> bool:
    """Whether `label` is `pattern`, in which `*` stands for any text."""
    return fnmatchcase(label_key(label), re.sub(r"([\[?])", r"[\1]", label_key(pattern)))


class Classes:
    """Maps labels to classes. A label that the spec lacks becomes a new class, spelt as it first came."""

    def __init__(self, label: Label) -> None:
        self._spellings = label.spellings
        self._known = {label_key(fine): (name, fine) for fine, name in self._spellings}
        self._patterns = [(fine, name) for fine, name in self._spellings if "*" in fine]
        self._names = set(label.classes)

    def of_column(self, labels: pa.Array, file: str) -> tuple[pa.Array, pa.Array]:
        """Each row's class and finer name; null where it has no label."""
        encoded = labels.cast(pa.string()).fill_null("").dictionary_encode()
        found = [self._find(label, file) for label in encoded.dictionary.to_pylist()]
        names, details = (pa.array([pair[part] for pair in found], pa.string()) for part in (0, 1))
        return names.take(encoded.indices), details.take(encoded.indices)

    def of_path(self, path: str) -> str | None:
        """The one class whose words are all in the path, the last of them in the file's own name."""
        parts = PurePosixPath(path).parts
        in_name, in_path = words(parts[-1]), words(" ".join(parts[-3:]))
        found = {
            name
            for fine, name in self._spellings
            if words(fine)[-1] in in_name and all(word in in_path for word in words(fine))
        }
        return found.pop() if len(found) == 1 else None

    def _find(self, label: str, file: str) -> tuple[str, str] | tuple[None, None]:
        key = label_key(label)
        # Before the test for a missing label, since `-` or a blank may be how a file says "normal".
        if key in self._known:
            return self._known[key]
        if is_unlabelled(label):
            return None, None
        check_encoding(label, file)
        fine = tidy_label(label)
        name = next((name for pattern, name in self._patterns if label_matches(label, pattern)), fine)
        self._names.add(name)
        if len(self._names) > MAX_CLASSES:
            raise RarewatchError(
                f"{file} brings the classes past the limit of {MAX_CLASSES:,}, with {quoted(label)}. "
                "Check that the label is the right column."
            )
        self._known[key] = name, fine
        return name, fine
