format: 1
name: unsw-nb15
title: UNSW-NB15
origin: built-in
source: https://research.unsw.edu.au/projects/unsw-nb15-dataset
citation: Moustafa and Slay, 2015
terms: Free for academic use; other use needs the authors' agreement. See the publisher's page.
where: UNSW_NB15_training-set.csv and UNSW_NB15_testing-set.csv, or else UNSW-NB15_1.csv to UNSW-NB15_4.csv
published_rows: [257673, 2540047]
files:
  - {name: UNSW_NB15_training-set.csv, side: train, rows: 175341}
  - {name: UNSW_NB15_testing-set.csv, side: test, rows: 82332}
companions: ["*_features*", "*_GT*", "*LIST_EVENTS*"]
label:
  column: attack_cat
  normal: [Normal]
  classes:
    # The raw files leave the class of a normal row blank.
    Normal: [""]
    Analysis: []
    Backdoor: [Backdoors]
    DoS: []
    Exploits: []
    Fuzzers: []
    Generic: []
    Reconnaissance: []
    Shellcode: []
    Worms: []
time: stime
columns:
  id: {left_out: a row number}
  srcip: {type: text, left_out: an address}
  sport: {left_out: a source port}
  dstip: {type: text, left_out: an address}
  dsport: {left_out: the testbed's ports give the class away}
  stime: {type: time, left_out: a timestamp}
  ltime: {type: time, left_out: a timestamp}
  dur: {min: 0}
  proto: {type: text, spellings: [icmp, tcp, udp]}
  service: text
  state: text
  spkts: {min: 0}
  dpkts: {min: 0}
  sbytes: {min: 0}
  dbytes: {min: 0}
  rate: {min: 0, optional: true}
  sttl: {left_out: the testbed's TTLs give the class away}
  dttl: {left_out: the testbed's TTLs give the class away}
  sload: {min: 0}
  dload: {min: 0}
  sloss: {min: 0}
  dloss: {min: 0}
  sinpkt: {min: 0, aliases: [sintpkt]}
  dinpkt: {min: 0, aliases: [dintpkt]}
  sjit: {min: 0}
  djit: {min: 0}
  swin: {min: 0}
  stcpb: {min: 0}
  dtcpb: {min: 0}
  dwin: {min: 0}
  tcprtt: {min: 0}
  synack: {min: 0}
  ackdat: {min: 0}
  smean: {min: 0, aliases: [smeansz]}
  dmean: {min: 0, aliases: [dmeansz]}
  trans_depth: {min: 0}
  response_body_len: {min: 0, aliases: [res_bdy_len]}
  ct_srv_src: {min: 0}
  ct_state_ttl: {left_out: the testbed's TTLs give the class away}
  ct_dst_ltm: {min: 0}
  ct_src_dport_ltm: {min: 0}
  ct_dst_sport_ltm: {min: 0}
  ct_dst_src_ltm: {min: 0}
  is_ftp_login: {min: 0}
  ct_ftp_cmd: {min: 0}
  ct_flw_http_mthd: {min: 0}
  ct_src_ltm: {min: 0}
  ct_srv_dst: {min: 0}
  is_sm_ips_ports: {min: 0}
  is_attack: {left_out: restates the label, aliases: [label]}
headerless:
  - [srcip, sport, dstip, dsport, proto, state, dur, sbytes, dbytes, sttl, dttl, sloss, dloss, service, sload, dload,
    spkts, dpkts, swin, dwin, stcpb, dtcpb, smean, dmean, trans_depth, response_body_len, sjit, djit, stime, ltime,
    sinpkt, dinpkt, tcprtt, synack, ackdat, is_sm_ips_ports, ct_state_ttl, ct_flw_http_mthd, is_ftp_login, ct_ftp_cmd,
    ct_srv_src, ct_srv_dst, ct_dst_ltm, ct_src_ltm, ct_src_dport_ltm, ct_dst_sport_ltm, ct_dst_src_ltm, attack_cat,
    label]
