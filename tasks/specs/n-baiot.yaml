format: 1
name: n-baiot
title: N-BaIoT
origin: built-in
source: https://doi.org/10.24432/C5RC8J
citation: Meidan et al., 2018
terms: CC BY 4.0
where: the nine device folders, with each .rar unpacked into a folder of its own name
published_rows: [7062606]
companions: ["demonstrate_structure*", "*description*", "device_info*", "features.csv*", "data_summary*"]
label:
  # The files have no label: a class is found by its words in the path, as in <device>/mirai_attacks/udp.csv.
  column: null
  normal: [benign]
  classes:
    benign: []
    gafgyt_combo: [combo]
    gafgyt_junk: [junk]
    gafgyt_scan: []
    gafgyt_tcp: [tcp]
    gafgyt_udp: []
    mirai_ack: [ack]
    mirai_scan: []
    mirai_syn: [syn]
    mirai_udp: []
    mirai_udpplain: [udpplain]
columns:
  MI_dir_L5_weight: {min: 0}
  MI_dir_L5_mean: {min: 0}
  MI_dir_L5_variance: number
  MI_dir_L3_weight: {min: 0}
  MI_dir_L3_mean: {min: 0}
  MI_dir_L3_variance: number
  MI_dir_L1_weight: {min: 0}
  MI_dir_L1_mean: {min: 0}
  MI_dir_L1_variance: number
  MI_dir_L0.1_weight: {min: 0}
  MI_dir_L0.1_mean: {min: 0}
  MI_dir_L0.1_variance: number
  MI_dir_L0.01_weight: {min: 0}
  MI_dir_L0.01_mean: {min: 0}
  MI_dir_L0.01_variance: number
  H_L5_weight: {min: 0}
  H_L5_mean: {min: 0}
  H_L5_variance: number
  H_L3_weight: {min: 0}
  H_L3_mean: {min: 0}
  H_L3_variance: number
  H_L1_weight: {min: 0}
  H_L1_mean: {min: 0}
  H_L1_variance: number
  H_L0.1_weight: {min: 0}
  H_L0.1_mean: {min: 0}
  H_L0.1_variance: number
  H_L0.01_weight: {min: 0}
  H_L0.01_mean: {min: 0}
  H_L0.01_variance: number
  HH_L5_weight: {min: 0}
  HH_L5_mean: {min: 0}
  HH_L5_std: number
  HH_L5_magnitude: {min: 0}
  HH_L5_radius: number
  HH_L5_covariance: number
  HH_L5_pcc: number
  HH_L3_weight: {min: 0}
  HH_L3_mean: {min: 0}
  HH_L3_std: number
  HH_L3_magnitude: {min: 0}
  HH_L3_radius: number
  HH_L3_covariance: number
  HH_L3_pcc: number
  HH_L1_weight: {min: 0}
  HH_L1_mean: {min: 0}
  HH_L1_std: number
  HH_L1_magnitude: {min: 0}
  HH_L1_radius: number
  HH_L1_covariance: number
  HH_L1_pcc: number
  HH_L0.1_weight: {min: 0}
  HH_L0.1_mean: {min: 0}
  HH_L0.1_std: number
  HH_L0.1_magnitude: {min: 0}
  HH_L0.1_radius: number
  HH_L0.1_covariance: number
  HH_L0.1_pcc: number
  HH_L0.01_weight: {min: 0}
  HH_L0.01_mean: {min: 0}
  HH_L0.01_std: number
  HH_L0.01_magnitude: {min: 0}
  HH_L0.01_radius: number
  HH_L0.01_covariance: number
  HH_L0.01_pcc: number
  HH_jit_L5_weight: {min: 0}
  HH_jit_L5_mean: {left_out: holds the capture's clock time}
  HH_jit_L5_variance: number
  HH_jit_L3_weight: {min: 0}
  HH_jit_L3_mean: {left_out: holds the capture's clock time}
  HH_jit_L3_variance: number
  HH_jit_L1_weight: {min: 0}
  HH_jit_L1_mean: {left_out: holds the capture's clock time}
  HH_jit_L1_variance: number
  HH_jit_L0.1_weight: {min: 0}
  HH_jit_L0.1_mean: {left_out: holds the capture's clock time}
  HH_jit_L0.1_variance: number
  HH_jit_L0.01_weight: {min: 0}
  HH_jit_L0.01_mean: {left_out: holds the capture's clock time}
  HH_jit_L0.01_variance: number
  HpHp_L5_weight: {min: 0}
  HpHp_L5_mean: {min: 0}
  HpHp_L5_std: number
  HpHp_L5_magnitude: {min: 0}
  HpHp_L5_radius: number
  HpHp_L5_covariance: number
  HpHp_L5_pcc: number
  HpHp_L3_weight: {min: 0}
  HpHp_L3_mean: {min: 0}
  HpHp_L3_std: number
  HpHp_L3_magnitude: {min: 0}
  HpHp_L3_radius: number
  HpHp_L3_covariance: number
  HpHp_L3_pcc: number
  HpHp_L1_weight: {min: 0}
  HpHp_L1_mean: {min: 0}
  HpHp_L1_std: number
  HpHp_L1_magnitude: {min: 0}
  HpHp_L1_radius: number
  HpHp_L1_covariance: number
  HpHp_L1_pcc: number
  HpHp_L0.1_weight: {min: 0}
  HpHp_L0.1_mean: {min: 0}
  HpHp_L0.1_std: number
  HpHp_L0.1_magnitude: {min: 0}
  HpHp_L0.1_radius: number
  HpHp_L0.1_covariance: number
  HpHp_L0.1_pcc: number
  HpHp_L0.01_weight: {min: 0}
  HpHp_L0.01_mean: {min: 0}
  HpHp_L0.01_std: number
  HpHp_L0.01_magnitude: {min: 0}
  HpHp_L0.01_radius: number
  HpHp_L0.01_covariance: number
  HpHp_L0.01_pcc: number
