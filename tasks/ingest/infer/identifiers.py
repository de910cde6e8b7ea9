"""Columns that say which row, host or moment this is, and not what the traffic did."""

from ipaddress import IPv4Network

import numpy as np
import pyarrow as pa

from ...reading.names import is_positional, name_key, positional_name
from ...reading.times import DATED, epoch_seconds
from ...reading.values import pc
from ...reading.words import words
from . import vocabulary
from .profile import MAX_CATEGORIES, Profile
from .units import WITH_UNIT

TIMESTAMP = "a timestamp"
ADDRESS = "an address"

_IPV4 = r"(\d{1,3}\.){3}\d{1,3}"
_IPV6 = "[0-9a-f:]*::[0-9a-f:.]*|([0-9a-f]+:){7}[0-9a-f]+"
_MAC = "([0-9a-f]{2}[:-]){5}[0-9a-f]{2}"
_ADDRESS = rf"(?i)^({_IPV4}([:/]\d+)?|{_IPV6}|{_MAC})$"
# For addresses written as numbers. Only the start of 10/8: all of it is wide enough to hold a real measurement.
_LOCAL_NETWORKS = [IPv4Network(net) for net in ("192.168.0.0/16", "172.16.0.0/12", "10.0.0.0/13")]
_COMMA_UNCLEAR = r"^-?\d{1,3}(,\d{3})?$"
_CLOCK = r"^\d\d?:\d\d(:\d\d)?([.,]\d+)?( [AP]M)?$"
# From 1998, when the oldest public captures were made, to 2040.
_EPOCH_RANGE = (8.8e8, 2.21e9)
_YEAR_SECONDS = 365 * 86_400
_MAX_CAPTURE_SECONDS = 5 * _YEAR_SECONDS
_EPHEMERAL_PORTS = (32_768, 65_535)
_SERVICE_PORTS = (21, 22, 23, 25, 53, 80, 123, 443, 445, 502, 1883, 3389, 8080)
# Fewer values than this are no evidence of a pattern.
_ENOUGH = 20


def measures_traffic(name: str) -> bool:
    found = set(words(name))
    return not found.isdisjoint(vocabulary.MEASURE_WORDS) or name_key(name) == "idrespp"


def identifier_reason(name: str, profile: Profile) -> str | None:
    values = profile.sampled(name)
    if not vocabulary.SERIAL_WORDS.isdisjoint(words(name)[-1:]) and len(values.unique()) > _ENOUGH:
        return "an identifier"
    by_values = _text_reason if values.type == pa.string() else _number_reason
    return name_reason(name) or (by_values(name, profile) if len(values) else None)


def name_reason(name: str) -> str | None:
    key = name_key(name)
    for pattern, reason in (
        (vocabulary.ADDRESS, ADDRESS),
        (vocabulary.SOURCE_PORT, "a source port"),
        (vocabulary.TIME, TIMESTAMP),
        (vocabulary.ROW_NUMBER, "a row number"),
        (vocabulary.SERIAL, "a serial number"),
        (vocabulary.CAPTURE, "names the capture that a row came from"),
    ):
        if pattern.fullmatch(key):
            return reason
    found = words(name)
    is_code = not vocabulary.CODE_WORDS.isdisjoint(found)
    return "an identifier" if not (is_code or vocabulary.ID_WORDS.isdisjoint(found[-1:])) else None


def _share(values: pa.Array, pattern: str) -> float:
    return pc.match_substring_regex(values, pattern).true_count / max(len(values), 1)


def _holds_addresses(values: pa.Array) -> bool:
    if values.type == pa.string():
        # Of the distinct values, since some exporters fill most rows with 0.
        return _share(values.unique(), _ADDRESS) >= 0.5
    numbers = values.to_numpy()
    local = sum(np.count_nonzero((int(net[0]) <= numbers) & (numbers <= int(net[-1]))) for net in _LOCAL_NETWORKS)
    return bool(2 * local > len(numbers) and (numbers % 1 == 0).all())


def _text_reason(name: str, profile: Profile) -> str | None:
    values = profile.sampled(name)
    if _holds_addresses(values):
        return ADDRESS
    if _share(values, f"{DATED}|{_CLOCK}") >= 0.5:
        return TIMESTAMP
    if _share(values, _IPV4) >= 0.5:
        return "holds addresses"
    distinct = len(values.unique())
    if _share(values, _COMMA_UNCLEAR) >= 0.9 and _share(values, r"^-?\d+,\d+$"):
        return "1,234 could be 1234 or 1.234: save the file without thousands marks or decimal commas to learn from it"
    if distinct > _ENOUGH and _share(values, WITH_UNIT) >= 0.9:
        return "numbers with mixed units or unclear marks: write them plainly to learn from them"
    if distinct > 2 and not vocabulary.FREE_TEXT_WORDS.isdisjoint(words(name)[-1:]):
        return "free text, which names hosts and tools"
    if len(values) >= _ENOUGH and distinct > (0.9 if measures_traffic(name) else 0.5) * len(values):
        return "an identifier or free text: its values hardly repeat"
    if profile.columns[name].by_class is None and not measures_traffic(name):
        return f"an identifier or free text: over {MAX_CATEGORIES:,} different values"
    return None


def _number_reason(name: str, profile: Profile) -> str | None:
    values = profile.sampled(name).to_numpy()
    column, distinct, named = profile.columns[name], len(np.unique(values)), words(name)
    measures = measures_traffic(name) and not vocabulary.SOME_PORT.fullmatch(name_key(name))
    first, last = epoch_seconds(np.quantile(values, [0.01, 0.99], method="nearest"))
    if not measures and _EPOCH_RANGE[0] < first <= last < min(_EPOCH_RANGE[1], first + _MAX_CAPTURE_SECONDS):
        return TIMESTAMP
    if distinct > _ENOUGH and not vocabulary.TIME_WORDS.isdisjoint(named) and _often_the_clock(values):
        return "holds the capture's clock time in many rows"
    if measures:
        return None
    if _holds_addresses(profile.sampled(name)):
        return ADDRESS
    # pandas saves its index as a first column without a name, and sampling puts that out of order.
    nameless = [other for other in profile.columns if is_positional(other)]
    if nameless == [name] == [positional_name(0)] and len(profile.columns) > 1 and column.whole:
        return "a row number"
    if len(values) < _ENOUGH:
        return "a row number" if name == positional_name(0) and column.rises == column.present > 2 else None
    if distinct > _ENOUGH and column.falls <= 0.01 * column.rises and not {"time", "dt"}.isdisjoint(named):
        return TIMESTAMP
    if not column.whole:
        return None
    if column.rises >= 0.99 * column.present and distinct > _ENOUGH // 2:
        return "a row number: it counts up"
    # Measurements drawn from so narrow a range would have met ten times or more.
    if distinct == len(values) and len(values) ** 2 >= 20 * (column.high - column.low):
        return "an identifier: no value repeats"
    could_be_port = column.low >= -1 and column.high <= _EPHEMERAL_PORTS[1]
    varied = distinct > min(len(values) / 4, MAX_CATEGORIES)
    ephemeral = np.mean(values >= _EPHEMERAL_PORTS[0]) >= 0.9
    if could_be_port and varied and (ephemeral or _stands_as_source_port(name, profile)):
        return "a source port, by its values"
    return None


def _often_the_clock(values: np.ndarray) -> bool:
    """Some exporters measure a flow's first gap from 1970, as CICFlowMeter 4 does in `Idle Max`."""
    seconds = epoch_seconds(values)
    moments = seconds[(_EPOCH_RANGE[0] < seconds) & (seconds < _EPOCH_RANGE[1])]
    if len(moments) < max(_ENOUGH, 0.01 * len(values)):
        return False
    # Real spans of that size would be spread evenly over the range.
    return bool(np.mean(np.abs(moments - np.median(moments)) < _YEAR_SECONDS / 4) >= 0.5)


def _stands_as_source_port(name: str, profile: Profile) -> bool:
    """Flow exports run address, source port, address; or address, address, source port, destination port."""
    names = list(profile.columns)
    place = names.index(name)
    if not 0 < place < len(names) - 1 or not _holds_addresses(profile.sampled(names[place - 1])):
        return False
    following = profile.sampled(names[place + 1])
    if following.type == pa.string() or not len(following):
        return _holds_addresses(following)
    unprivileged = np.mean(profile.sampled(name).to_numpy() >= 1024)
    return bool(unprivileged >= 0.5 and np.isin(following.to_numpy(), _SERVICE_PORTS).mean() >= 0.2)
