format: 1

# What to compare. `rarewatch run --datasets … --splits … --models … --seeds …` rewrites these four.
datasets: [demo]
splits: [clean]  # clean, paper, official, time, unseen
models: [hiseq-tcn, fctcnn, rarenet, svm, dnn, lstm, random-forest, lightgbm, lightgbm-balanced]
seeds: [43]

device: auto  # auto, cpu or cuda

split:
  seed: 0  # its own seed, so that every model and model seed meets the same rows
  test_share: 0.2
  validation_share: 0.1  # of the training side
  max_rows_per_class: 200000  # training rows; null keeps them all
  unseen: {}  # dataset: [attack classes that the unseen split withholds]

alerts:
  false_alarm_budget: 0.01  # the share of normal validation rows that may raise an alert

promotion:  # how much worse than the champion in use a new one may be, on the same validation rows
  macro_f1: 0.002
  rare_recall: 0.02
  false_alarms: 0.002

ray:
  address: null  # a cluster's, such as ray://head:10001, to train there
  gpus_per_task: 0.25

cache:
  max_gb: 10.0  # of finished training tasks

# Every model that `models` can name. A variant is one more entry.
model:
  hiseq-tcn:
    estimator: HiSeqTCN
    params: {recipe: fast, epochs: null}
  fctcnn:
    estimator: FCTCNN
    params: {recipe: fast, epochs: null}
  rarenet:
    estimator: RareNet
    params: {rounds: 200, epochs: null}
  svm:
    estimator: SVM
    params: {C: 30.0}
  dnn:
    estimator: DNN
    params: {epochs: null}
  lstm:
    estimator: LSTM
    params: {epochs: null}
  random-forest:
    estimator: RandomForest
    params: {n_estimators: 100}
  lightgbm:
    estimator: LightGBM
    params: {n_estimators: 300, learning_rate: 0.05}
  lightgbm-balanced:
    estimator: LightGBM
    params: {n_estimators: 300, learning_rate: 0.05, balanced: true}

  # Comparators that the papers only name, so these are our reading of each. They run only when named.
  bilstm:
    estimator: BiLSTM
    params: {epochs: null}
  rnn:
    estimator: RNN
    params: {epochs: null}
  autoencoder:
    estimator: Autoencoder
    params: {epochs: null}
  light-ensemble:
    estimator: LightEnsemble
    params: {kept_share: 0.5}

  # As published, on the whole training side. Slow, so they run only when named.
  hiseq-tcn-paper:
    estimator: HiSeqTCN
    validation_cut: false
    params: {recipe: paper}
  fctcnn-paper:
    estimator: FCTCNN
    validation_cut: false
    params: {recipe: paper}
