"""The demo dataset: generated flows whose classes overlap, so that no model is perfect on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..files import replacing, write_text
from ..specs import DEMO, built_in_path
from ..workspace import Workspace

_SEED = 7
_WEEK_SECONDS = 7 * 24 * 3600
_PORTS = {"http": 80, "tls": 443, "dns": 53, "ssh": 22, "smtp": 25}
_STATES = ["closed", "reset", "unanswered"]


@dataclass(frozen=True)
class _Behaviour:
    """One kind of traffic. The numbers are medians, around which flows spread widely."""

    label: str
    rows: int
    # "" is a port at which no service was recognised.
    services: tuple[str, ...]
    state_shares: tuple[float, float, float]
    seconds: float
    packets: float
    packet_bytes: float
    reply_ratio: float
    host_connections: float
    host_error_rate: float


# Each attack has an innocent look-alike: bursts for floods, probes for scans, logins and backups for the rare two.
_BEHAVIOURS = (
    _Behaviour("Normal", 1900, ("http", "tls", "tls", "smtp"), (0.9, 0.07, 0.03), 2, 14, 180, 1.4, 6, 0.05),
    _Behaviour("Normal", 600, ("dns",), (0.95, 0.0, 0.05), 0.03, 1, 70, 1.0, 12, 0.04),
    _Behaviour("Normal", 130, ("http", "tls"), (0.6, 0.25, 0.15), 0.4, 6, 120, 0.8, 45, 0.2),
    _Behaviour("Normal", 70, ("", "http"), (0.3, 0.4, 0.3), 0.05, 2, 60, 0.7, 8, 0.35),
    _Behaviour("Normal", 180, ("ssh",), (0.88, 0.1, 0.02), 25, 45, 110, 1.1, 3, 0.08),
    _Behaviour("Normal", 120, ("tls", "ssh"), (0.95, 0.05, 0.0), 30, 250, 600, 0.6, 4, 0.03),
    _Behaviour("Flood", 850, ("http", "http", "tls", "dns"), (0.1, 0.25, 0.65), 0.15, 5, 70, 0.2, 170, 0.65),
    _Behaviour("Scan", 480, ("", "", "", "http", "ssh"), (0.05, 0.55, 0.4), 0.01, 1.3, 48, 0.6, 40, 0.7),
    _Behaviour("BruteForce", 110, ("ssh", "ssh", "ssh", "smtp"), (0.55, 0.43, 0.02), 4, 16, 90, 1.0, 24, 0.35),
    _Behaviour("Exfiltration", 60, ("tls", "tls", "dns"), (0.92, 0.08, 0.0), 110, 600, 1000, 0.15, 2, 0.03),
)


def _flows(kind: _Behaviour, random: np.random.Generator) -> pd.DataFrame:
    rows = kind.rows

    def around(median: float, spread: float) -> np.ndarray:
        return median * random.lognormal(0, spread, rows)

    service = random.choice(kind.services, rows)
    state = random.choice(_STATES, rows, p=kind.state_shares)
    answered = state != "unanswered"
    packets_out = np.ceil(around(kind.packets, 0.7))
    packets_in = np.ceil(packets_out * around(kind.reply_ratio, 0.45)) * answered
    return pd.DataFrame(
        {
            "start": np.datetime64("2024-03-04T00:00:00") + random.integers(0, _WEEK_SECONDS, rows),
            "src_ip": [f"192.0.2.{host}" for host in random.integers(1, 255, rows)],
            "src_port": random.integers(32768, 61000, rows),
            "dst_port": [_PORTS.get(name) or random.integers(1, 10_000) for name in service],
            "protocol": np.where(service == "dns", "udp", "tcp"),
            "service": service,
            "state": state,
            "duration": around(kind.seconds, 1.0).round(4),
            "packets_out": packets_out.astype(int),
            "packets_in": packets_in.astype(int),
            "bytes_out": (packets_out * around(kind.packet_bytes, 0.35).clip(40, 1500)).astype(int),
            "bytes_in": (packets_in * around(300, 0.9).clip(40, 1500)).astype(int),
            "round_trip_ms": np.where(answered & (random.random(rows) > 0.05), around(25, 0.6).round(1), np.nan),
            "host_connections": np.ceil(around(kind.host_connections, 0.7)).astype(int),
            "host_error_rate": random.beta(6 * kind.host_error_rate, 6 * (1 - kind.host_error_rate), rows).round(2),
            "class": kind.label,
        }
    )


def demo_flows(seed: int = _SEED) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    flows = pd.concat([_flows(kind, random) for kind in _BEHAVIOURS])
    return flows.sort_values("start", kind="stable", ignore_index=True)


def write_demo(workspace: Workspace) -> None:
    with replacing(workspace.raw(DEMO)) as folder:
        folder.mkdir()
        demo_flows().to_csv(folder / "generated_flows.csv", index=False, lineterminator="\n")
    write_text(workspace.spec(DEMO), built_in_path(DEMO).read_text(encoding="utf-8"))
