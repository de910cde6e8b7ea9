format: 1
name: edge-iiotset
title: Edge-IIoTset
origin: built-in
source: https://doi.org/10.1109/ACCESS.2022.3165809
citation: Ferrag et al., 2022
terms: Free for academic use; other use needs the authors' agreement. See the publisher's page.
where: ML-EdgeIIoT-dataset.csv, or else DNN-EdgeIIoT-dataset.csv
published_rows: [157800, 2219201]
label:
  column: Attack_type
  normal: [Normal]
  classes:
    Normal: []
    Backdoor: []
    DDoS_HTTP: []
    DDoS_ICMP: []
    DDoS_TCP: []
    DDoS_UDP: []
    Fingerprinting: [OS_Fingerprinting]
    MITM: []
    Password: []
    Port_Scanning: []
    Ransomware: []
    SQL_injection: []
    Uploading: []
    Vulnerability_scanner: []
    XSS: []
no_time: its timestamps have lost their day and month
columns:
  frame.time: {type: text, left_out: a timestamp}
  ip.src_host: {type: text, left_out: an address}
  ip.dst_host: {type: text, left_out: an address}
  arp.dst.proto_ipv4: {type: text, left_out: an address}
  arp.opcode: number
  arp.hw.size: number
  arp.src.proto_ipv4: {type: text, left_out: an address}
  icmp.checksum: {left_out: a checksum}
  icmp.seq_le: {left_out: a sequence number}
  icmp.transmit_timestamp: {left_out: a timestamp}
  icmp.unused: number
  http.file_data: {type: text, left_out: a payload}
  http.content_length: number
  http.request.uri.query: {type: text, left_out: free text that names the testbed's hosts and tools}
  http.request.method: text
  http.referer: {type: text, left_out: free text that names the testbed's hosts and tools}
  http.request.full_uri: {type: text, left_out: free text that names the testbed's hosts and tools}
  http.request.version: text
  http.response: number
  http.tls_port: number
  tcp.ack: {left_out: a sequence number}
  tcp.ack_raw: {left_out: a sequence number}
  tcp.checksum: {left_out: a checksum}
  tcp.connection.fin: number
  tcp.connection.rst: number
  tcp.connection.syn: number
  tcp.connection.synack: number
  tcp.dstport: {left_out: the testbed's ports give the class away}
  tcp.flags: number
  tcp.flags.ack: number
  tcp.len: number
  tcp.options: {type: text, left_out: holds the sender's clock}
  tcp.payload: {type: text, left_out: a payload}
  tcp.seq: {left_out: a sequence number}
  tcp.srcport: {left_out: a source port}
  udp.port: {left_out: the testbed's ports give the class away}
  udp.stream: {left_out: counts up through each capture}
  udp.time_delta: number
  dns.qry.name: {type: text, left_out: host names and numbers that shift between columns}
  dns.qry.name.len: {type: text, left_out: host names and numbers that shift between columns}
  dns.qry.qu: number
  dns.qry.type: number
  dns.retransmission: number
  dns.retransmit_request: number
  dns.retransmit_request_in: number
  mqtt.conack.flags: text
  mqtt.conflag.cleansess: number
  mqtt.conflags: number
  mqtt.hdrflags: number
  mqtt.len: number
  mqtt.msg_decoded_as: text
  mqtt.msg: {type: text, left_out: a payload}
  mqtt.msgtype: number
  mqtt.proto_len: number
  mqtt.protoname: text
  mqtt.topic: {type: text, left_out: free text that names the testbed's hosts and tools}
  mqtt.topic_len: number
  mqtt.ver: number
  mbtcp.len: number
  mbtcp.trans_id: {left_out: a sequence number}
  mbtcp.unit_id: number
  Attack_label: {left_out: restates the label}
