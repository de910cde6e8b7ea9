# As published in Sensors 24(19), 6335, under our specs' class names. docs/papers.md lists the slips that are put right.
# rows: its Table 2; null where it gives no count. seconds: its Table 8. quoted: figures that it takes from others.
# A row of scores is precision, recall, F1, MCC, kappa and specificity in percent, then AUC.
# cap is ours: the training rows of a class, unless the study is run in full.
unsw-nb15:
  title: UNSW-NB15
  table: 3
  edition: UNSW-NB15_1.csv
  files: ["*/unsw-nb15_1.*"]
  cap: 1000
  comparators: [lstm]
  seconds: 0.162
  rows:
    Normal: null
    Generic: 7522
    Exploits: 5409
    Fuzzers: 5051
    Reconnaissance: 1759
    DoS: 1167
    Backdoor: 534
    Analysis: 526
    Shellcode: 223
    Worms: 24
  scores:
    Normal: [99.85, 99.76, 99.81, 93.94, 93.93, 95.33, 0.99]
    Generic: [98.76, 93.61, 96.12, 93.94, 93.93, 99.4, 0.9907]
    Exploits: [84.91, 73.44, 78.76, 67.31, 66.87, 91.76, 0.9254]
    Fuzzers: [96.95, 79.27, 87.22, 76.32, 74.81, 96.98, 0.9549]
    Reconnaissance: [98.48, 97.42, 97.95, 95.1, 95.09, 97.87, 0.9936]
    DoS: [79.59, 53.66, 64.1, 44.63, 42.4, 87.9, 0.7965]
    Backdoor: [43.28, 27.1, 33.33, 17, 15.9, 73.04, 0.66]
    Analysis: [100, 100, 100, 100, 100, 100, 1]
    Shellcode: [100, 100, 100, 100, 100, 100, 1]
    Worms: [100, 100, 100, 100, 100, 100, 1]
  quoted:
    KNN-GAN:
      Normal: [null, 94.39, 94.03, null, null, null, null]
      Generic: [null, 99.64, 98.65, null, null, null, null]
      Exploits: [null, 76.92, 74.41, null, null, null, null]
      Fuzzers: [null, 71.73, 77.32, null, null, null, null]
      Reconnaissance: [null, 89.73, 85.53, null, null, null, null]
      DoS: [null, 56.76, 63.18, null, null, null, null]
      Backdoor: [null, 49.17, 53.23, null, null, null, null]
      Analysis: [null, 71.4, 83.17, null, null, null, null]
      Shellcode: [null, 81.64, 41.55, null, null, null, null]
      Worms: [null, 38.46, 49.26, null, null, null, null]
    ResNet50:
      Normal: [88.7, 75.04, 81.3, 83.1, 83.73, 90.21, 0.9721]
      Generic: [98, 95, 96.47, 93.93, 93.71, 99.1, 0.9892]
      Exploits: [76.3, 86.5, 81.08, 67.59, 66.88, 90.99, 0.9201]
      Fuzzers: [24.1, 30.4, 26.88, 7.1, 7.9, 33.33, 0.491]
      Reconnaissance: [62.9, 70.5, 66.48, 44.63, 44.61, 87.8, 0.736]
      DoS: [100, 0, 0, 0, 0, 0, 0]
      Backdoor: [2.7, 0.2, 0.37, 0, 0, 0, 0]
      Analysis: [0, 0, 0, 0, 0, 0, 0]
      Shellcode: [32.7, 8.7, 13.74, 0, 0, 0, 0]
      Worms: [0, 0, 0, 0, 0, 0, 0]
    ResNet50 with oversampling:
      Normal: [92.3, 64.6, 76, 72.54, 71.92, 93.1, 0.9644]
      Generic: [99.3, 93.1, 96.1, 93.91, 93.69, 99.03, 0.9891]
      Exploits: [72.2, 44.3, 54.9, 61.01, 60.39, 89.88, 0.9]
      Fuzzers: [22.8, 41.5, 29.43, 7.3, 7.9, 34.21, 0.499]
      Reconnaissance: [65.6, 60.7, 63.05, 45.54, 45.1, 88.21, 0.745]
      DoS: [32.3, 42.9, 36.85, 0, 0, 53.42, 0.5]
      Backdoor: [6.3, 39.3, 10.85, 0, 0, 0, 0]
      Analysis: [2.3, 8, 3.57, 0, 0, 0, 0]
      Shellcode: [6.2, 76.2, 11.46, 0, 0, 0, 0]
      Worms: [2.4, 84.1, 4.66, 0, 0, 0, 0]
    LSTM:
      Normal: [99.6, 99.5, 99.54, 93.3, 93.2, 94.21, 0.9]
      Generic: [97.5, 92.3, 94.82, 92.92, 92.1, 98.88, 0.9801]
      Exploits: [50, 71.7, 58.91, 49.55, 49.04, 87.33, 0.83]
      Fuzzers: [39.6, 63.3, 48.72, 10.1, 11.21, 69.21, 0.51]
      Reconnaissance: [64.9, 41.6, 50.7, 44.63, 43.42, 87.53, 0.715]
      DoS: [0, 0, 0, 0, 0, 0, 0]
      Backdoor: [0, 0, 0, 0, 0, 0, 0]
      Analysis: [0, 0, 0, 0, 0, 0, 0]
      Shellcode: [0, 0, 0, 0, 0, 0, 0]
      Worms: [0, 0, 0, 0, 0, 0, 0]
cic-ids2017:
  title: CIC-IDS2017
  table: 4
  edition: the four files that hold its six attacks. They have more normal rows than its total leaves room for, and it does not say which it kept
  files: ["*/tuesday-*", "*-webattacks*", "*-portscan*", "*-ddos*"]
  cap: 20000
  comparators: [light-ensemble]
  seconds: 1.113
  rows:
    BENIGN: 443103
    PortScan: 158930
    DDoS: 128027
    FTP-Patator: 7938
    SSH-Patator: 5897
    Web Attack - Brute Force: 1507
    Web Attack - Sql Injection: 21
  scores:
    BENIGN: [99.61, 99.8, 99.71, 99.5, 99.5, 99.73, 0.9999]
    PortScan: [99.99, 99.99, 99.99, 99.99, 99.99, 99.99, 0.999]
    DDoS: [99.99, 100, 99.99, 99.98, 99.98, 99.99, 1]
    FTP-Patator: [99.99, 99.81, 99.87, 99.74, 99.74, 99.99, 0.999]
    SSH-Patator: [100, 99.93, 99.96, 99.93, 99.93, 100, 0.9997]
    Web Attack - Brute Force: [99.32, 100, 99.65, 57.53, 49.74, 33.33, 0.9474]
    Web Attack - Sql Injection: [100, 99.32, 99.65, 57.53, 49.74, 33.33, 0.9474]
  quoted:
    Lightweight ensemble:
      BENIGN: [99.57, 99.85, 99.71, 99.48, 99.48, 99.7, 0.9991]
      PortScan: [99.59, 99.52, 99.56, 99.56, 99.56, 99.51, 0.99]
      DDoS: [78.92, 48.47, 60.05, 67.55, 67.54, 95.41, 0.981]
      FTP-Patator: [0, 0, 0, 0, 0, 0, 0]
      SSH-Patator: [0, 0, 0, 0, 0, 0, 0]
      Web Attack - Brute Force: [94.74, 94.36, 94.55, 49.29, 49.29, 31.23, 0.9361]
      Web Attack - Sql Injection: [99.81, 99.81, 99.81, 57.57, 51.69, 45.31, 0.9585]
ton-iot-win10:
  title: ToN_IoT, Windows 10
  table: 5
  edition: Train_Test_Windows_10.csv
  files: ["*/train_test_windows_10.*"]
  cap: null
  comparators: []
  seconds: 0.124
  remark: >-
    Quoted, not measured: the paper compares with the DenseNet and InceptionTime of Tareq et al. 2022. It quotes 99.9%
    accuracy for DenseNet on this data, and puts FCTCNN 2.3 points ahead of their networks in accuracy and 2.64 in F1.
  rows:
    normal: null
    ddos: 4608
    password: 3628
    xss: 1269
    injection: 612
    dos: 525
    scanning: 447
    mitm: 15
  scores:
    normal: [99.99, 99.86, 99.91, 99.8, 99.8, 99.94, 0.9999]
    ddos: [99.92, 99.92, 99.92, 99.81, 99.81, 99.89, 1]
    password: [99.83, 99.83, 99.82, 99.68, 99.68, 99.86, 0.9999]
    xss: [99.66, 100, 99.83, 99.64, 99.64, 99.62, 1]
    injection: [98.96, 98.45, 98.71, 96.4, 96.4, 98.14, 0.9998]
    dos: [90.6, 98.71, 94.47, 90.74, 90.5, 93.1, 0.994]
    scanning: [100, 100, 100, 100, 100, 100, 1]
    mitm: [100, 100, 100, 100, 100, 100, 1]
bot-iot:
  title: BoT-IoT
  table: 6
  edition: the four 5% files, whose names end in Full5pc_1.csv to Full5pc_4.csv
  files: ["*full5pc*"]
  cap: 20000
  comparators: [dnn, rnn, autoencoder]
  seconds: 2.266
  remark: >-
    Quoted, not measured: the paper puts FCTCNN 2.65 points of F1 ahead of the perceptron of Sarwar et al. 2023, which
    beat their RNN and autoencoder.
  rows:
    Normal: null
    UDP: 1981230
    TCP: 1593180
    Service_Scan: 73168
    OS_Fingerprint: 17914
    HTTP: 2474
    Keylogging: 73
    Data_Exfiltration: 6
  scores:
    Normal: [100, 100, 100, 100, 100, 100, 0.9996]
    UDP: [99.99, 99.99, 99.99, 99.99, 99.99, 99.99, 0.9999]
    TCP: [99.95, 99.65, 99.8, 99.79, 99.79, 99.99, 0.9999]
    Service_Scan: [91.97, 65.05, 76.2, 72.53, 70.92, 98.4, 0.9486]
    OS_Fingerprint: [99.79, 99.6, 99.69, 99.65, 99.65, 99.97, 0.9954]
    HTTP: [99.58, 99.79, 99.68, 92.4, 92.37, 90.47, 0.9971]
    Keylogging: [94.73, 94.73, 94.73, 90.74, 90.74, 94.73, 0.978]
    Data_Exfiltration: [50, 50, 50, 44.73, 44.73, 50, 0.52]
n-baiot:
  title: N-BaIoT
  table: 7
  edition: the Danmini doorbell's files, whose sizes its Table 2 matches
  files: ["*danmini*", "*/1.benign.*", "*/1.gafgyt.*", "*/1.mirai.*"]
  cap: 200
  comparators: [lstm, bilstm]
  seconds: 2.404
  remark: >-
    Quoted, not measured: the paper puts FCTCNN 14 to 15 points of F1 ahead of the LSTM and BiLSTM of Samy et al.
    2020.
  rows:
    benign: null
    mirai_syn: 122573
    gafgyt_udp: 105874
    mirai_ack: 102195
    gafgyt_tcp: 92141
    mirai_udpplain: 81982
    gafgyt_combo: 59718
    gafgyt_scan: 29849
    gafgyt_junk: 29068
  scores:
    benign: [99.97, 99.98, 99.98, 99.76, 99.76, 99.69, 0.9998]
    mirai_syn: [99.99, 100, 99.99, 99.99, 99.99, 99.99, 0.99999]
    gafgyt_udp: [99.96, 76.66, 86.77, 64.09, 58.27, 99.9, 0.8827]
    mirai_ack: [99.99, 99.99, 99.99, 99.98, 99.98, 99.98, 0.9999]
    gafgyt_tcp: [99.96, 99.99, 99.97, 99.93, 99.93, 99.91, 0.9999]
    mirai_udpplain: [100, 100, 100, 100, 100, 100, 0.9999]
    gafgyt_combo: [99.99, 97.6, 98.73, 97.53, 97.5, 99.9, 0.9992]
    gafgyt_scan: [99.94, 99.93, 99.94, 99.88, 99.88, 99.95, 0.9999]
    gafgyt_junk: [99.94, 99.93, 99.94, 99.88, 99.88, 99.95, 0.9999]
