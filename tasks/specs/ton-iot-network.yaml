format: 1
name: ton-iot-network
title: ToN_IoT, network
origin: built-in
source: https://research.unsw.edu.au/projects/toniot-datasets
citation: Moustafa et al., 2020 and 2021
terms: Free for academic use; other use needs the authors' agreement. See the publisher's page.
where: train_test_network.csv
published_rows: [211043, 461043]
label:
  column: type
  normal: [normal]
  classes:
    normal: []
    backdoor: []
    ddos: []
    dos: []
    injection: []
    mitm: []
    password: []
    ransomware: []
    scanning: []
    xss: []
time: ts
columns:
  ts: {type: time, left_out: a timestamp}
  src_ip: {type: text, left_out: an address}
  src_port: {left_out: a source port}
  dst_ip: {type: text, left_out: an address}
  dst_port: {left_out: the testbed's ports give the class away}
  proto: {type: text, spellings: [icmp, tcp, udp]}
  service: text
  duration: {min: 0}
  src_bytes: {min: 0}
  dst_bytes: {min: 0}
  conn_state: text
  missed_bytes: {min: 0}
  src_pkts: {min: 0}
  src_ip_bytes: {min: 0}
  dst_pkts: {min: 0}
  dst_ip_bytes: {min: 0}
  dns_query: {type: text, left_out: free text that names the testbed's hosts and tools}
  dns_qclass: {min: 0}
  dns_qtype: {min: 0}
  dns_rcode: {min: 0}
  dns_AA: text
  dns_RD: text
  dns_RA: text
  dns_rejected: text
  ssl_version: text
  ssl_cipher: text
  ssl_resumed: text
  ssl_established: text
  ssl_subject: {type: text, left_out: free text that names the testbed's hosts and tools}
  ssl_issuer: {type: text, left_out: free text that names the testbed's hosts and tools}
  http_trans_depth: {min: 0}
  http_method: text
  http_uri: {type: text, left_out: free text that names the testbed's hosts and tools}
  http_version: text
  http_request_body_len: {min: 0}
  http_response_body_len: {min: 0}
  http_status_code: {min: 0}
  http_user_agent: {type: text, left_out: free text that names the testbed's hosts and tools}
  http_orig_mime_types: text
  http_resp_mime_types: text
  weird_name: text
  weird_addl: text
  weird_notice: text
  is_attack: {left_out: restates the label, aliases: [label]}
