format: 1
name: nsl-kdd
title: NSL-KDD
origin: built-in
source: https://www.unb.ca/cic/datasets/nsl.html
citation: Tavallaee et al., 2009
terms: May be redistributed with a citation; see the publisher's page.
where: KDDTrain+.txt and KDDTest+.txt
published_rows: [148517]
files:
  - name: KDDTrain+.txt
    side: train
    rows: 125973
    url: https://raw.githubusercontent.com/defcom17/NSL_KDD/27bbbdf5c5cccf9970b8b6037a0f19dc09c5a0a9/KDDTrain%2B.txt
    sha256: 1b86d2f957b33082081bba410fe129b475efebcc13c9014c3f447c8271aadf95
  - name: KDDTest+.txt
    side: test
    rows: 22544
    url: https://raw.githubusercontent.com/defcom17/NSL_KDD/27bbbdf5c5cccf9970b8b6037a0f19dc09c5a0a9/KDDTest%2B.txt
    sha256: fa46b0935342616aa83b7c2578db355b6a7aaabbc492248172c7a1e8b7ab8f84
companions: ["*.arff", "*20Percent*", "KDDTest-21*"]
label:
  column: attack
  aliases: [label, labels, class, attack_type]
  normal: [Normal]
  detail: true
  # Papers differ on httptunnel and worm; this map gives the class counts of the HiSeq-TCN paper.
  classes:
    Normal: [normal]
    DoS: [apache2, back, land, mailbomb, neptune, pod, processtable, smurf, teardrop, udpstorm]
    Probe: [ipsweep, mscan, nmap, portsweep, saint, satan]
    R2L: [ftp_write, guess_passwd, imap, multihop, named, phf, sendmail, snmpgetattack, snmpguess, spy, warezclient,
      warezmaster, worm, xlock, xsnoop]
    U2R: [buffer_overflow, httptunnel, loadmodule, perl, ps, rootkit, sqlattack, xterm]
columns:
  duration: {min: 0}
  protocol_type: {type: text, spellings: [icmp, tcp, udp]}
  service: text
  flag: text
  src_bytes: {min: 0}
  dst_bytes: {min: 0}
  land: {min: 0, max: 1}
  wrong_fragment: {min: 0}
  urgent: {min: 0}
  hot: {min: 0}
  num_failed_logins: {min: 0}
  logged_in: {min: 0, max: 1}
  num_compromised: {min: 0}
  root_shell: {min: 0, max: 1}
  su_attempted: {min: 0}
  num_root: {min: 0}
  num_file_creations: {min: 0}
  num_shells: {min: 0}
  num_access_files: {min: 0}
  num_outbound_cmds: {min: 0}
  is_host_login: {min: 0, max: 1}
  is_guest_login: {min: 0, max: 1}
  count: {min: 0}
  srv_count: {min: 0}
  serror_rate: {min: 0, max: 1}
  srv_serror_rate: {min: 0, max: 1}
  rerror_rate: {min: 0, max: 1}
  srv_rerror_rate: {min: 0, max: 1}
  same_srv_rate: {min: 0, max: 1}
  diff_srv_rate: {min: 0, max: 1}
  srv_diff_host_rate: {min: 0, max: 1}
  dst_host_count: {min: 0}
  dst_host_srv_count: {min: 0}
  dst_host_same_srv_rate: {min: 0, max: 1}
  dst_host_diff_srv_rate: {min: 0, max: 1}
  dst_host_same_src_port_rate: {min: 0, max: 1}
  dst_host_srv_diff_host_rate: {min: 0, max: 1}
  dst_host_serror_rate: {min: 0, max: 1}
  dst_host_srv_serror_rate: {min: 0, max: 1}
  dst_host_rerror_rate: {min: 0, max: 1}
  dst_host_srv_rerror_rate: {min: 0, max: 1}
  difficulty: {left_out: a score worked out from the label, aliases: [level, difficulty_level]}
headerless:
  - [duration, protocol_type, service, flag, src_bytes, dst_bytes, land, wrong_fragment, urgent, hot,
    num_failed_logins, logged_in, num_compromised, root_shell, su_attempted, num_root, num_file_creations, num_shells,
    num_access_files, num_outbound_cmds, is_host_login, is_guest_login, count, srv_count, serror_rate,
    srv_serror_rate, rerror_rate, srv_rerror_rate, same_srv_rate, diff_srv_rate, srv_diff_host_rate, dst_host_count,
    dst_host_srv_count, dst_host_same_srv_rate, dst_host_diff_srv_rate, dst_host_same_src_port_rate,
    dst_host_srv_diff_host_rate, dst_host_serror_rate, dst_host_srv_serror_rate, dst_host_rerror_rate,
    dst_host_srv_rerror_rate, attack, difficulty]
