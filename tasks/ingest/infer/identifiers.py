"""Columns that say which row, host or moment this is, and not what the traffic did."""

import numpy as np
import pyarrow as pa

from ...reading.names import name_key, positional_name
from ...reading.times import DATED, epoch_seconds
from ...reading.values import pc
from ...reading.words import words
from . import vocabulary
from .profile import MAX_CATEGORIES, Profile

TIMESTAMP = "a timestamp"
ADDRESS = "an address"

_IPV4 = r"(\d{1,3}\.){3}\d{1,3}"
_IPV6 = "[0-9a-f:]*::[0-9a-f:.]*|([0-9a-f]+:){7}[0-9a-f]+"
_MAC = "([0-9a-f]{2}[:-]){5}[0-9a-f]{2}"
_ADDRESS = rf"(?i)^({_IPV4}([:/]\d+)?|{_IPV6}|{_MAC})$"
_COMMA_UNCLEAR = r"^-?\d{1,3}(,\d{3})?$"
_WITH_UNIT = r"^[\d.,]+ ?[\pL%/]{1,7}$"
_CLOCK = r"^\d\d?:\d\d(:\d\d)?([.,]\d+)?( [AP]M)?$"
# From 1998, when the oldest public captures were made, to 2040.
_EPOCH_RANGE = (8.8e8, 2.21e9)
_MAX_CAPTURE_SECONDS = 5 * 365 * 86_400
_EPHEMERAL_PORTS = (32_768, 65_535)
# Fewer values than this are no evidence of a pattern.
_ENOUGH = 20


def measures_traffic(name: str) -> bool:
    found = set(words(name))
    return not found.isdisjoint(vocabulary.MEASURE_WORDS) or name_key(name) == "idrespp"


def identifier_reason(name: str, profile: Profile) -> str | None:
    values = profile.sampled(name)
    by_values = _text_reason if values.type == pa.string() else _number_reason
    return _name_reason(name) or (by_values(name, profile) if len(values) else None)


def _name_reason(name: str) -> str | None:
    key = name_key(name)
    for pattern, reason in (
        (vocabulary.ADDRESS, ADDRESS),
        (vocabulary.SOURCE_PORT, "a source port"),
        (vocabulary.TIME, TIMESTAMP),
        (vocabulary.ROW_NUMBER, "a row number"),
    ):
        if pattern.fullmatch(key):
            return reason
    found = words(name)
    is_code = not vocabulary.CODE_WORDS.isdisjoint(found)
    return "an identifier" if not (is_code or vocabulary.ID_WORDS.isdisjoint(found[-1:])) else None


def _share(values: pa.Array, pattern: str) -> float:
    return pc.match_substring_regex(values, pattern).true_count / max(len(values), 1)


def _holds_addresses(values: pa.Array) -> bool:
    # Of the distinct values, since some exporters fill most rows with 0.
    return values.type == pa.string() and _share(values.unique(), _ADDRESS) >= 0.5


def _text_reason(name: str, profile: Profile) -> str | None:
    values = profile.sampled(name)
    if _holds_addresses(values):
        return ADDRESS
    if _share(values, f"{DATED}|{_CLOCK}") >= 0.5:
        return TIMESTAMP
    if _share(values, _IPV4) >= 0.5:
        return "holds addresses"
    distinct = len(values.unique())
    if _share(values, _COMMA_UNCLEAR) >= 0.9 and _share(values, ","):
        return "1,234 could be 1234 or 1.234: save the file without thousands marks or decimal commas to learn from it"
    if distinct > _ENOUGH and _share(values, _WITH_UNIT) >= 0.9:
        return "numbers with a unit in each cell: remove the unit from the file to learn from them"
    if distinct > 2 and not vocabulary.FREE_TEXT_WORDS.isdisjoint(words(name)[-1:]):
        return "free text, which names hosts and tools"
    if len(values) >= _ENOUGH and distinct > (0.9 if measures_traffic(name) else 0.5) * len(values):
        return "an identifier or free text: its values hardly repeat"
    if profile.columns[name].by_class is None and not measures_traffic(name):
        return f"an identifier or free text: over {MAX_CATEGORIES:,} different values"
    return None


def _number_reason(name: str, profile: Profile) -> str | None:
    if measures_traffic(name):
        return None
    column, values = profile.columns[name], profile.sampled(name).to_numpy()
    seconds = epoch_seconds(np.quantile(values, [0.01, 0.99], method="nearest"))
    if _EPOCH_RANGE[0] < seconds[0] <= seconds[1] < min(_EPOCH_RANGE[1], seconds[0] + _MAX_CAPTURE_SECONDS):
        return TIMESTAMP
    if len(values) < _ENOUGH:
        return "a row number" if name == positional_name(0) and column.rises == column.present > 2 else None
    counts_up = column.rises >= 0.99 * column.present
    if counts_up and not column.whole and "time" in words(name):
        return TIMESTAMP
    if not column.whole:
        return None
    distinct = len(np.unique(values))
    if counts_up and distinct > _ENOUGH // 2:
        return "a row number: it counts up"
    # Measurements drawn from so narrow a range would have met ten times or more.
    if distinct == len(values) and len(values) ** 2 >= 20 * (column.high - column.low):
        return "an identifier: no value repeats"
    could_be_port = column.low >= -1 and column.high <= _EPHEMERAL_PORTS[1]
    varied = distinct > min(len(values) / 4, MAX_CATEGORIES)
    ephemeral = np.mean(values >= _EPHEMERAL_PORTS[0]) >= 0.9
    if could_be_port and varied and (ephemeral or _follows_first_address(name, profile)):
        return "a source port, by its values"
    return None


def _follows_first_address(name: str, profile: Profile) -> bool:
    """Whether the columns run address, this one, address, as in most flow exports."""
    names = list(profile.columns)
    place = names.index(name)
    return 0 < place < len(names) - 1 and all(
        _holds_addresses(profile.sampled(names[place + step])) for step in (-1, 1)
    )
