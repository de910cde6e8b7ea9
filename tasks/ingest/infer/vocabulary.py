"""What column names mean in this field. Patterns are matched against a whole `name_key`, sets against its words."""

import re

_SOURCE = "src|scr|source|orig|client|cli|local"
_EITHER_END = f"{_SOURCE}|dst|des|dest|destination|resp|server|srv|remote|nexthop|exporter"

ADDRESS = re.compile(
    rf"(ipv[46]|ip|id|eth|in|out)?(({_EITHER_END})(ip|ipv[46]|mac|host|h|(ip|ipv[46]|mac)?addr(ess)?)|[sd](ip|addr|mac))"
    r"(dec|int|num)?|ip|ipaddr(ess)?|mac|macaddr(ess)?|host(name)?"
)
SOURCE_PORT = re.compile(
    rf"(l4|id|tcp|udp|flow)?(({_SOURCE})(port|pt|p|transportport)|port({_SOURCE})|sport|spt?)(no|num|number)?"
)
# Of no stated end, so only its values can tell.
SOME_PORT = re.compile(r"(from)?port[a1]?")
TIME = re.compile(
    r"ts|[sl]time|date(time)?|.*timestamp|(date|src2dst|dst2src|bidirectional)?(first|last)(seen|switched)(ms)?"
    r"|(flow)?(start|end)(time|date|seconds|milliseconds)?|epoch"
)
ROW_NUMBER = re.compile(r"unnamed\d+|no|#|row(no|num|number)?|seq|seqno|index|indexlevel\d+|idx")
# Wireshark's counters and nonces.
SERIAL = re.compile(r"(tcp|udp)stream|tcp(seq|ack)raw|(wlan|icmp)seq(le)?|wlanwepiv")
CAPTURE = re.compile(r"(source|src)?(dataset|file|capture|pcap|scenario)(name|file|path)?")
# Such a column may measure a span of time, or tell the moment.
TIME_WORDS = {"active", "dt", "iat", "idle", "jit", "jitter", "time"}
# As a name's last word.
ID_WORDS = {"guid", "id", "uid", "uids", "uuid"}
# The same, but only with many values: `bad_checksum` is a flag, and a fragment's offset takes few.
SERIAL_WORDS = {"checksum", "offset"}
FREE_TEXT_WORDS = {"agent", "host", "issuer", "payload", "query", "referer", "sni", "ssid", "subject", "uri", "url"}
# `protocol_id` is a code, not an identifier.
CODE_WORDS = {"app", "proto", "protocol", "service", "state", "type"}

ATTACK_FLAG = re.compile(r"(is)?(attack|malicious|anomaly|anomalous|intrusion)(label|flag)?")
LABEL_NAME = re.compile(
    rf"{ATTACK_FLAG.pattern}|(attack|threat|traffic)(type|cat|category|name)|attackclass|type|target|verdict|y"
    r"|(detailed|binary|multi|sub)?(labels?|class|cat|category)\d?"
)
# Left out on the name alone.
VERDICT = re.compile(rf"{ATTACK_FLAG.pattern}|(detailed|binary)?label|(flow)?alerted|difficulty(level)?|groundtruth")
# Left out if the values bear the name out.
VERDICT_WORDS = {"alert", "attack", "benign", "label", "labels", "malicious", "malware", "threat", "verdict"}
LABEL_WORDS = VERDICT_WORDS | {
    "cat", "category", "class", "family", "severity", "signature", "subcategory", "tactic", "target", "technique",
    "type",
}  # fmt: skip
NORMAL_WORDS = {"normal", "benign", "legitimate", "legit", "background"}

# In these, letter case has a meaning: Zeek's history gives the responder's packets in lower case.
CASED_WORDS = {"flags", "flgs", "history"}

# A column named with one of these measures the traffic, so it is a feature however well it predicts.
MEASURE_WORDS = {
    "ack", "bits", "bytes", "byts", "cnt", "count", "cwr", "dbytes", "dns", "dpkts", "dport", "dur", "duration", "ece",
    "entropy", "error", "failed", "fin", "flags", "flgs", "fragment", "history", "http", "iat", "icmp", "jitter",
    "land", "latency", "len", "length", "logins", "max", "mean", "method", "min", "packet", "packets", "payload", "pkt",
    "pkts", "port", "proto", "protocol", "psh", "rate", "ratio", "retransmissions", "rst", "rtt", "sbytes", "service",
    "size", "spkts", "state", "std", "syn", "tcp", "tls", "tos", "ttl", "udp", "urg", "win", "window",
    "arp", "bps", "dhcp", "dttl", "ftp", "hops", "https", "igmp", "irc", "llc", "load", "loss", "modbus", "mqtt", "ntp",
    "pps", "smb", "smtp", "snmp", "ssh", "ssl", "sttl", "telnet", "throughput",
}  # fmt: skip
