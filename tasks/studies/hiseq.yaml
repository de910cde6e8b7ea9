# As published in Electronics 14(21), 4168, in percent. The paper swaps the names DoS and Probe; here they are put right.
rows: {Normal: 77054, DoS: 53385, Probe: 14077, R2L: 3749, U2R: 252}
table_3:  # accuracy, then the recall of each class above
  svm: [97.76, 98.27, 98.18, 98.19, 83.66, 70.00]
  dnn: [98.40, 98.56, 99.71, 97.34, 85.33, 69.60]
  lstm: [99.20, 99.24, 99.87, 99.33, 88.89, 79.20]
  hiseq-tcn-paper: [99.43, 99.55, 99.92, 99.40, 91.31, 80.40]
table_4:  # accuracy, then weighted precision, recall and F1
  svm: [97.76, 97.76, 97.76, 97.75]
  dnn: [98.40, 98.37, 98.40, 98.39]
  lstm: [99.20, 99.21, 99.20, 99.20]
  hiseq-tcn-paper: [99.43, 99.42, 99.43, 99.42]
table_5:  # accuracy, by channels
  32-32-64: 99.40
  16-32-64: 99.39
  16-32-16: 99.44
  16-32-48-64: 99.40
table_6:  # the recall of R2L and U2R, by their weights
  "1:1": [91.33, 80.00]
  "1.2:2": [93.20, 84.00]
  "1.5:3": [94.53, 86.00]
  "2:4": [94.93, 86.00]
  "2.2:4": [94.67, 84.00]
