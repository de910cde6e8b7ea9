format: 1
name: ton-iot-win10
title: ToN_IoT, Windows 10
origin: built-in
source: https://research.unsw.edu.au/projects/toniot-datasets
citation: Moustafa et al., 2020 and 2021
terms: Free for academic use; other use needs the authors' agreement. See the publisher's page.
where: Train_Test_Windows_10.csv, or else windows10_dataset.csv
published_rows: [21104, 35975]
label:
  column: type
  normal: [normal]
  classes:
    normal: []
    ddos: []
    dos: []
    injection: []
    mitm: []
    password: []
    scanning: []
    xss: []
time: ts
# The 124 performance counters are taken under whatever names the file gives them.
other_columns: number
columns:
  ts: {type: time, left_out: a timestamp}
  is_attack: {left_out: restates the label, aliases: [label]}
  Processor_pct_ Idle_Time: number
