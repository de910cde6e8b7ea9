format: 1
name: demo
title: Demo (generated flows)
origin: generated
source: rarewatch's seeded generator
terms: Generated, not captured. Scores on it say nothing about real traffic.
label:
  column: class
  normal: [Normal]
  classes: {Normal: [], Flood: [], Scan: [], BruteForce: [], Exfiltration: []}
time: start
columns:
  start: {type: time, left_out: a timestamp}
  src_ip: {type: text, left_out: an address}
  src_port: {left_out: a source port}
  dst_port: {min: 0, max: 65535}
  protocol: {type: text, spellings: [icmp, tcp, udp]}
  service: {type: text, gaps: true}
  state: text
  duration: {min: 0}
  packets_out: {min: 1}
  packets_in: {min: 0}
  bytes_out: {min: 0}
  bytes_in: {min: 0}
  round_trip_ms: {min: 0, gaps: true}
  host_connections: {min: 1}
  host_error_rate: {min: 0, max: 1}
