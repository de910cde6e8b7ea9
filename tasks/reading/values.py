"""Cells as numbers and as text: one value, however it is spelt."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute

from .table import DecimalMark

# Arrow makes its compute functions at import, so a type checker sees none of them.
pc: Any = pyarrow.compute

NO_TEXT = ("", "-", "--", "---", "?", "(empty)", "nan", "null", "n/a", "#n/a", "<na>", "\\n")
# "none" and "na" can be real categories, but never real numbers.
NO_NUMBER = (*NO_TEXT, "na", "none", "nil", "-nan", "#div/0!", "#value!", "#num!", "#ref!", "∞", "-∞")
LETTERS = ("T", "F")  # true and false, as Zeek spells them
PADDING = " \t\r\0\xa0"

_PLAIN = r"^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?$"
_IS_PLAIN = re.compile(_PLAIN).match
_INFINITE = re.compile(r"[+-]?inf(inity)?")
_HEX = re.compile(r"0x[0-9a-f]{1,16}")
# nfdump shortens large counts to "1.2 M".
_SCALED = re.compile(r"([\d.,]+) ([kmg])")
_SCALES = {"k": 1e3, "m": 1e6, "g": 1e9}
_WITH_MARK = {
    ".": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([, ']\d{3})+)(\.\d*)?(e[+-]?\d+)?"),
    ",": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?(e[+-]?\d+)?"),
}
_POINTS_AS_THOUSANDS = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"


def _read_with(mark: str, text: str) -> float | None:
    if not _WITH_MARK[mark].fullmatch(text):
        return None
    try:
        return float(re.sub(rf"[^\d{mark}e+-]", "", text).replace(",", "."))
    except ValueError:
        return None


def parse_number(cell: str, mark: DecimalMark) -> float | None:
    """The cell's number, NaN where it says that there is none, and None where it is no number or could be two."""
    if mark == "." and _IS_PLAIN(cell):
        return float(cell)
    text = unicodedata.normalize("NFKC", cell).strip(PADDING).lower().replace("−", "-")
    if text in NO_NUMBER or _INFINITE.fullmatch(text):
        return np.nan
    if _HEX.fullmatch(text):
        return float(int(text, 16))
    if scaled := _SCALED.fullmatch(text):
        number = parse_number(scaled[1], mark)
        return number and float(round(number * _SCALES[scaled[2]]))
    with_point, with_comma = _read_with(".", text), _read_with(",", text)
    if mark == "," and with_comma is not None:
        return with_comma
    if mark is None and "," in text and with_comma is not None:
        return with_comma if with_point is None else None
    return with_point


def find_decimal_mark(cells: Iterable[str]) -> DecimalMark:
    """The mark that more of the cells need in order to be numbers."""
    lead = 0
    for cell in cells:
        if "." in cell or "," in cell:
            text = unicodedata.normalize("NFKC", cell).strip().lower()
            lead += (_read_with(".", text) is not None) - (_read_with(",", text) is not None)
    return None if lead == 0 else "." if lead > 0 else ","


def to_numbers(column: pa.Array, mark: DecimalMark) -> tuple[pa.Array, np.ndarray]:
    """Finite numbers or nulls, and the positions of the cells that hold something else."""
    unreadable = np.empty(0, dtype=np.int64)
    if pa.types.is_string(column.type):
        column, unreadable = _parse_numbers(column, mark)
    else:
        column = column.cast(pa.float64(), safe=False)
    finite = pc.is_finite(column)
    return (pc.if_else(finite, column, None) if finite.false_count else column), unreadable


def without_unit(column: pa.Array, unit: str | None) -> pa.Array:
    """A cell with any other unit stays as it is, and so is no number."""
    if unit is None or not pa.types.is_string(column.type):
        return column
    return pc.replace_substring_regex(column, rf"(\d)\s*\Q{unit}\E\s*$", r"\1")


def _parse_numbers(cells: pa.Array, mark: DecimalMark) -> tuple[pa.Array, np.ndarray]:
    if mark != ",":
        try:
            return cells.cast(pa.float64()), np.empty(0, dtype=np.int64)
        except pa.ArrowInvalid:
            pass
    encoded = cells.dictionary_encode()
    distinct = pc.utf8_trim(encoded.dictionary, PADDING)
    is_plain = pc.match_substring_regex(distinct, _PLAIN)
    if mark == ",":
        # Beside decimal commas 1.234 is a thousand and more, unless its own column shows decimal points.
        grouped = pc.match_substring_regex(distinct, _POINTS_AS_THOUSANDS)
        if not pc.and_not(pc.and_(is_plain, pc.match_substring(distinct, ".")), grouped).true_count:
            is_plain = pc.and_not(is_plain, grouped)
    numbers = pc.if_else(is_plain, distinct, None).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    odd = np.flatnonzero(~is_plain.to_numpy(zero_copy_only=False))
    parsed = [parse_number(cell, mark) for cell in distinct.take(odd).to_pylist()]
    numbers[odd] = np.array(parsed, dtype=float)
    failed = odd[[number is None for number in parsed]]
    unreadable = np.flatnonzero(np.isin(encoded.indices.fill_null(-1), failed))
    return pa.array(numbers).take(encoded.indices), unreadable


def to_text(column: pa.Array, spellings: Sequence[str] = ()) -> pa.Array:
    """Trimmed text or nulls. `0.0` is `0` and `TRUE` is `true`: a spelling must not tell one file from another."""
    encoded = column.cast(pa.string()).dictionary_encode()
    text = pc.utf8_trim(pc.utf8_normalize(encoded.dictionary, "NFKC"), PADDING)
    text = pc.replace_substring_regex(text, r"^(-?\d+)[.,]0+$", r"\1")
    lower = pc.utf8_lower(text)
    truths = ("true", "false")
    known = pa.array([*spellings, *(LETTERS if set(LETTERS) <= set(spellings) else truths)])
    text = pc.coalesce(known.take(pc.index_in(lower, pc.utf8_lower(pa.array([*spellings, *truths])))), text)
    return pc.if_else(pc.is_in(lower, pa.array(NO_TEXT)), None, text).take(encoded.indices)


def value_counts(column: pa.Array | pa.ChunkedArray) -> dict[str, int]:
    return {entry["values"]: entry["counts"] for entry in column.value_counts().to_pylist()}


def quoted(cell: object) -> str:
    """A value from a file, short and with no control characters, for a message."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Sequence[str], most: int = 12) -> str:
    """Names for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more
