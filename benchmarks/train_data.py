"""The training benchmark's datasets, read with pandas alone so that it runs on a bare GPU box."""

from pathlib import Path

import numpy as np
import pandas as pd

Labelled = tuple[pd.DataFrame, np.ndarray]

_NSL_KDD_CLASSES = {
    "Normal": "normal",
    "DoS": "apache2 back land mailbomb neptune pod processtable smurf teardrop udpstorm",
    "Probe": "ipsweep mscan nmap portsweep saint satan",
    "R2L": "ftp_write guess_passwd imap multihop named phf sendmail snmpgetattack snmpguess spy warezclient "
    "warezmaster worm xlock xsnoop",
    "U2R": "buffer_overflow httptunnel loadmodule perl ps rootkit sqlattack xterm",
}
_TON_IOT_LEAKS = "src_ip src_port dst_ip dst_port dns_query http_uri http_user_agent ssl_subject ssl_issuer label type"


def nsl_kdd(data: Path) -> Labelled:
    table = pd.concat([pd.read_csv(path, header=None) for path in _files(data / "nsl-kdd", "KDDT*+.txt*")])
    classes = {attack: name for name, attacks in _NSL_KDD_CLASSES.items() for attack in attacks.split()}
    return table.iloc[:, :41], np.array([classes[attack] for attack in table[41]], dtype=object)


def ton_iot_network(data: Path) -> Labelled:
    table = pd.concat([pd.read_csv(path) for path in _files(data / "ton-iot-network", "*.csv*")])
    return table.drop(columns=_TON_IOT_LEAKS.split()), np.asarray(table["type"])


def n_baiot(data: Path) -> Labelled:
    paths = _files(data / "n-baiot", "*.csv*")
    tables = [pd.read_csv(path, nrows=2500) for path in paths]  # the published files hold seven million rows
    names = ["benign" if "benign" in path.name else f"{path.parent.name} {path.name.split('.')[0]}" for path in paths]
    return pd.concat(tables), np.repeat(np.array(names, dtype=object), [len(table) for table in tables])


def _files(folder: Path, pattern: str) -> list[Path]:
    if not (paths := sorted(folder.rglob(pattern))):
        raise SystemExit(f"{folder} holds no {pattern}. Add the dataset with `rarewatch data add {folder.name}`.")
    return paths
