format: 1
name: cic-ids2017
title: CIC-IDS2017
origin: built-in
source: https://www.unb.ca/cic/datasets/ids-2017.html
citation: Sharafaldin et al., 2018
terms: Available through a form, with a citation; see the publisher's page.
where: MachineLearningCSV.zip, or else GeneratedLabelledFlows.zip
published_rows: [2830743]
label:
  column: Label
  normal: [BENIGN]
  classes:
    BENIGN: []
    Bot: []
    DDoS: []
    DoS GoldenEye: []
    DoS Hulk: []
    DoS Slowhttptest: []
    DoS slowloris: []
    FTP-Patator: []
    Heartbleed: []
    Infiltration: []
    PortScan: []
    SSH-Patator: []
    Web Attack - Brute Force: []
    Web Attack - Sql Injection: []
    Web Attack - XSS: []
no_time: its timestamps do not say AM or PM
# Durations, rates, header lengths and window sizes are negative in places, so they have no lower bound.
columns:
  Flow ID: {type: text, left_out: an identifier}
  Source IP: {type: text, left_out: an address}
  Source Port: {left_out: a source port}
  Destination IP: {type: text, left_out: an address}
  Destination Port: {left_out: the testbed's ports give the class away}
  Protocol: {left_out: only one of the two layouts has it}
  Timestamp: {type: text, left_out: a timestamp}
  Flow Duration: number
  Total Fwd Packets: {min: 0}
  Total Backward Packets: {min: 0}
  Total Length of Fwd Packets: {min: 0}
  Total Length of Bwd Packets: {min: 0}
  Fwd Packet Length Max: {min: 0}
  Fwd Packet Length Min: {min: 0}
  Fwd Packet Length Mean: {min: 0}
  Fwd Packet Length Std: {min: 0}
  Bwd Packet Length Max: {min: 0}
  Bwd Packet Length Min: {min: 0}
  Bwd Packet Length Mean: {min: 0}
  Bwd Packet Length Std: {min: 0}
  Flow Bytes/s: number
  Flow Packets/s: number
  Flow IAT Mean: number
  Flow IAT Std: number
  Flow IAT Max: number
  Flow IAT Min: number
  Fwd IAT Total: number
  Fwd IAT Mean: number
  Fwd IAT Std: number
  Fwd IAT Max: number
  Fwd IAT Min: number
  Bwd IAT Total: number
  Bwd IAT Mean: number
  Bwd IAT Std: number
  Bwd IAT Max: number
  Bwd IAT Min: number
  Fwd PSH Flags: {min: 0}
  Bwd PSH Flags: {min: 0}
  Fwd URG Flags: {min: 0}
  Bwd URG Flags: {min: 0}
  Fwd Header Length: number
  Bwd Header Length: number
  Fwd Packets/s: number
  Bwd Packets/s: number
  Min Packet Length: {min: 0}
  Max Packet Length: {min: 0}
  Packet Length Mean: {min: 0}
  Packet Length Std: {min: 0}
  Packet Length Variance: {min: 0}
  FIN Flag Count: {min: 0}
  SYN Flag Count: {min: 0}
  RST Flag Count: {min: 0}
  PSH Flag Count: {min: 0}
  ACK Flag Count: {min: 0}
  URG Flag Count: {min: 0}
  CWE Flag Count: {min: 0}
  ECE Flag Count: {min: 0}
  Down/Up Ratio: number
  Average Packet Size: number
  Avg Fwd Segment Size: number
  Avg Bwd Segment Size: number
  Fwd Header Length.1: {left_out: repeats Fwd Header Length}
  Fwd Avg Bytes/Bulk: number
  Fwd Avg Packets/Bulk: number
  Fwd Avg Bulk Rate: number
  Bwd Avg Bytes/Bulk: number
  Bwd Avg Packets/Bulk: number
  Bwd Avg Bulk Rate: number
  Subflow Fwd Packets: number
  Subflow Fwd Bytes: number
  Subflow Bwd Packets: number
  Subflow Bwd Bytes: number
  Init_Win_bytes_forward: number
  Init_Win_bytes_backward: number
  act_data_pkt_fwd: number
  min_seg_size_forward: number
  Active Mean: number
  Active Std: number
  Active Max: number
  Active Min: number
  Idle Mean: number
  Idle Std: number
  Idle Max: number
  Idle Min: number
