format: 1
name: bot-iot
title: BoT-IoT
origin: built-in
source: https://research.unsw.edu.au/projects/bot-iot-dataset
citation: Koroniotis et al., 2019
terms: Free for academic use; other use needs the authors' agreement. See the publisher's page.
where: the 74 full CSV files, the 5% files or the 10-best files (one edition only)
published_rows: [3668522, 73370443]
files:
  - {name: UNSW_2018_IoT_Botnet_Final_10_best_Training.csv, side: train}
  - {name: UNSW_2018_IoT_Botnet_Final_10_best_Testing.csv, side: test}
companions: ["*Feature_Names*"]
label:
  column: subcategory
  normal: [Normal]
  classes:
    Normal: []
    TCP: []
    UDP: []
    HTTP: []
    OS_Fingerprint: []
    Service_Scan: []
    Keylogging: []
    Data_Exfiltration: []
time: stime
columns:
  pkSeqID: {left_out: a row number}
  stime: {type: time, left_out: a timestamp}
  flgs: {type: text, optional: true}
  proto: {type: text, spellings: [icmp, tcp, udp]}
  saddr: {type: text, left_out: an address}
  sport: {left_out: a source port}
  daddr: {type: text, left_out: an address}
  dport: {left_out: the testbed's ports give the class away}
  pkts: {min: 0, optional: true}
  bytes: {min: 0, optional: true}
  state: {type: text, optional: true}
  ltime: {type: time, left_out: a timestamp}
  seq: {left_out: a row number}
  dur: {min: 0, optional: true}
  mean: {min: 0}
  stddev: {min: 0}
  smac: {type: text, left_out: an address}
  dmac: {type: text, left_out: an address}
  sum: {min: 0, optional: true}
  min: {min: 0}
  max: {min: 0}
  soui: {type: text, left_out: derived from an address}
  doui: {type: text, left_out: derived from an address}
  sco: {type: text, left_out: derived from an address}
  dco: {type: text, left_out: derived from an address}
  spkts: {min: 0, optional: true}
  dpkts: {min: 0, optional: true}
  sbytes: {min: 0, optional: true}
  dbytes: {min: 0, optional: true}
  rate: {min: 0, optional: true}
  srate: {min: 0}
  drate: {min: 0}
  attack: {left_out: restates the label}
  category: {type: text, left_out: restates the label}
  flgs_number: {min: 0, optional: true}
  proto_number: {min: 0, optional: true}
  state_number: {min: 0, optional: true}
  TnBPSrcIP: {min: 0, optional: true}
  TnBPDstIP: {min: 0, optional: true}
  TnP_PSrcIP: {min: 0, optional: true}
  TnP_PDstIP: {min: 0, optional: true}
  TnP_PerProto: {min: 0, optional: true}
  TnP_Per_Dport: {min: 0, optional: true}
  AR_P_Proto_P_SrcIP: {min: 0, optional: true}
  AR_P_Proto_P_DstIP: {min: 0, optional: true}
  N_IN_Conn_P_SrcIP: {min: 0, optional: true}
  N_IN_Conn_P_DstIP: {min: 0, optional: true}
  AR_P_Proto_P_Sport: {min: 0, optional: true}
  AR_P_Proto_P_Dport: {min: 0, optional: true}
  Pkts_P_State_P_Protocol_P_DestIP: {min: 0, optional: true}
  Pkts_P_State_P_Protocol_P_SrcIP: {min: 0, optional: true}
  dir: {type: text, optional: true}
  srcid: {type: text, left_out: an address}
  record: {type: text, left_out: a raw Argus record}
headerless:
  - [pkSeqID, stime, flgs, proto, saddr, sport, daddr, dport, pkts, bytes, state, ltime, seq, dur, mean, stddev, smac,
    dmac, sum, min, max, soui, doui, sco, dco, spkts, dpkts, sbytes, dbytes, rate, srate, drate, attack, category,
    subcategory]
