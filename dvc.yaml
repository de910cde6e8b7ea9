# Raw files in, a comparison of trained detectors out: `dvc repro`.
# Outputs are `persist` because each stage swaps its own in whole: a failed stage leaves the last good ones.
stages:
  check:
    desc: Refuse bad params before any work, and fingerprint the installed code behind each stage.
    cmd: rarewatch stage check
    always_changed: true
    outs:
      - data/code: {persist: true}

  demo:
    desc: Generate the demo's flows.
    cmd: rarewatch stage demo
    deps: [data/code/demo]
    outs: [data/raw/demo, data/specs/demo.yaml]

  ingest:
    foreach: ${datasets}
    do:
      desc: Read the raw files into typed Parquet.
      cmd: rarewatch stage ingest ${item}
      deps:
        - data/code/ingest
        - data/raw/${item}
        - data/specs/${item}.yaml
      outs:
        - data/parquet/${item}: {persist: true}

  validate:
    foreach: ${datasets}
    do:
      desc: Hold the rows to the spec with Great Expectations, and audit them.
      cmd: rarewatch stage validate ${item}
      deps:
        - data/code/validate
        - data/parquet/${item}
        - data/specs/${item}.yaml
      outs:
        - data/validation/${item}.json: {persist: true}

  split:
    matrix:
      dataset: ${datasets}
      split: ${splits}
    desc: Decide which rows train, validate and test.
    cmd: rarewatch stage split ${item.dataset} ${item.split}
    params: [split]
    deps:
      - data/code/split
      - data/parquet/${item.dataset}
      - data/validation/${item.dataset}.json
    outs:
      - data/splits/${item.dataset}/${item.split}: {persist: true}

  train:
    desc: One Prefect flow, with a cached task per dataset, split, model and seed, and per FCTCNN level.
    cmd: rarewatch stage train
    params: [datasets, splits, models, seeds, device, alerts, model]
    deps: [data/code/train, data/splits]  # each split carries a hash of its dataset
    outs:
      - data/runs: {persist: true}

  promote:
    desc: Put each dataset's best new model in use, if it is no worse than the champion.
    cmd: rarewatch stage promote
    always_changed: true  # data/champions is no stage's output, so that no failure can destroy it
    params: [promotion]
    deps: [data/runs]
    outs:
      - reports/promotion.json: {cache: false, persist: true}

  report:
    desc: Compare the saved predictions.
    cmd: rarewatch stage report
    params: [datasets, splits, models, seeds, split, alerts]
    deps: [data/code/report, data/runs, data/splits, reports/promotion.json]
    outs:
      - reports/changes.json: {cache: false, persist: true}
      - reports/index.html: {cache: false, persist: true}
      - reports/summary.json: {cache: false, persist: true}
      - reports/timings.json: {cache: false, persist: true}
      - reports/plots: {cache: false, persist: true}
    metrics:
      - reports/metrics.json: {cache: false, persist: true}

plots:
  - reports/plots/macro_f1.csv: {template: bar_horizontal, x: macro_f1, y: run, title: Macro-F1}
  - reports/plots/recall: {template: bar_horizontal, x: recall, y: class, title: Recall of each class}
  - reports/plots/detection:
      {template: simple, x: false_alarm_rate, y: detection_rate, title: Detection against false alarms}
  - reports/plots/learning: {template: simple, x: epoch, y: train_loss, title: Training loss}
