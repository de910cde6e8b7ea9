"""CICFlowMeter's four header dialects, and its two units of time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from .words import words

_ABBREVIATIONS = {
    "average": "avg", "b": "bulk", "backward": "bwd", "blk": "bulk", "bytes": "byts", "count": "cnt", "cwe": "cwr",
    "destination": "dst", "flags": "flag", "forward": "fwd", "length": "len", "of": "", "packet": "pkt",
    "packets": "pkt", "pkts": "pkt", "segment": "seg", "source": "src", "total": "tot", "totlen": "tot len",
    "variance": "var",
}  # fmt: skip
_PER_DIRECTION = (
    "Total {} Packets", "Total Length of {} Packets", "{} Packet Length Max", "{} Packet Length Min",
    "{} Packet Length Mean", "{} Packet Length Std", "{} IAT Total", "{} Header Length", "{} Packets/s",
    "Avg {} Segment Size", "{} Avg Bytes/Bulk", "{} Avg Packets/Bulk", "{} Avg Bulk Rate", "Subflow {} Packets",
    "Subflow {} Bytes", "Init Win Bytes {}", "Act Data Pkt {}", "Min Seg Size {}",
)  # fmt: skip
_PER_FLOW = (
    "Source IP", "Source Port", "Destination IP", "Destination Port", "Flow Bytes/s", "Flow Packets/s",
    "Min Packet Length", "Max Packet Length", "Packet Length Mean", "Packet Length Std", "Packet Length Variance",
    "Average Packet Size", *(f"{flag} Flag Count" for flag in ("FIN", "SYN", "RST", "PSH", "ACK", "URG", "CWE", "ECE")),
)  # fmt: skip
_PYTHON_NAMES = {"tot_fwd_pkts", "totlen_fwd_pkts", "flow_byts_s", "flow_pkts_s", "pkt_len_min", "init_fwd_win_byts"}
_UNIT_EVIDENCE = ("flow_duration", "flow_pkts_s", "tot_fwd_pkts", "tot_bwd_pkts")
_MICROSECONDS = 1e6


def _gist(name: str) -> tuple[str, ...]:
    # The dialects differ only in abbreviation and word order.
    return tuple(sorted(" ".join(_ABBREVIATIONS.get(word, word) for word in words(name)).split()))


_COMMON_NAMES = {
    _gist(name): name for name in (*_PER_FLOW, *(name.format(way) for name in _PER_DIRECTION for way in ("Fwd", "Bwd")))
}


def common_name(name: str) -> str:
    """One name for a column in all four dialects; any other name as it is."""
    return _COMMON_NAMES.get(_gist(name), name)


class Seconds:
    """Brings the times of the Python package, which writes seconds, to the microseconds of the other dialects."""

    def __init__(self, names: Sequence[str]) -> None:
        by_lower = {name.lower(): name for name in names}
        is_python = not _PYTHON_NAMES.isdisjoint(by_lower)
        self.columns = [name for lower, name in by_lower.items() if is_python and _is_time_span(lower)]
        complete = all(name in by_lower for name in _UNIT_EVIDENCE)
        self.evidence = [by_lower[name] for name in _UNIT_EVIDENCE] if complete else []

    def to_microseconds(self, numbers: dict[str, pa.Array]) -> None:
        factor: np.ndarray | float = _MICROSECONDS
        if self.evidence:
            # Early releases wrote microseconds under the same names. The packet rate, always per second, tells.
            duration, rate, forward, backward = (numbers[name].to_numpy(False) for name in self.evidence)
            with np.errstate(all="ignore"):
                units_per_second = duration * rate / (forward + backward)
            factor = np.where(np.isclose(units_per_second, _MICROSECONDS, rtol=0.5), 1.0, _MICROSECONDS)
        for name in self.columns:
            if name in numbers:
                numbers[name] = pa.array((numbers[name].to_numpy(False) * factor).round(6), from_pandas=True)


def _is_time_span(name: str) -> bool:
    return name == "flow_duration" or name.startswith(("flow_iat_", "fwd_iat_", "bwd_iat_", "active_", "idle_"))
