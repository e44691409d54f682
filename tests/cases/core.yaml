- name: eight rows where precision equals recall, so every F score is 0.8
  config: "predictions: test.csv"
  files: {test.csv: "y_true,y_pred\n0,0\n1,1\n1,0\n0,0\n1,1\n1,1\n0,1\n1,1\n"}
  expect:
    exit: 0
    report: {task: binary, beta: 1, averaging: binary, positive: "1"}
    metrics:
      - {metric: f1, value: 0.8}
      - {metric: f2, value: 0.8}
      - {metric: f0.5, value: 0.8}
      - {metric: accuracy, value: 0.75}
      - {metric: f1, label: "0", value: 0.666667}

- name: precision 0.8 and recall 0.6 in medical screening
  config: |
    domain: medical_screening
    predictions: [{name: screen, counts: {tp: 12, fp: 3, fn: 8, tn: 77}}]
  expect:
    report: {beta: 2}
    metrics:
      - {metric: f1, value: 0.685714}
      - {metric: f_beta, value: 0.631579}
      - {metric: f0.5, value: 0.75}

- name: a spam filter from its counts
  config: |
    domain: spam_filter
    predictions: [{name: filter, counts: {tp: 80, fp: 5, fn: 20, tn: 895}}]
  expect:
    report: {beta: 0.5}
    metrics:
      - {metric: precision, value: 0.941176}
      - {metric: recall, value: 0.8}
      - {metric: f_beta, value: 0.909091}
      - {metric: f2, value: 0.824742}

- name: beta overrides the domain
  config: |
    domain: stock_picking
    beta: 3
    predictions: [{name: m, counts: {tp: 12, fp: 3, fn: 8, tn: 77}}]
  expect: {report: {beta: 3}, metrics: [{metric: f_beta, value: 0.615385}]}

- name: nines against the other digits, where accuracy flatters
  config: "predictions: test.csv"
  files:
    test.csv: {header: "y_true,y_pred", repeat: {"0,0": 403, "0,1": 2, "1,0": 9, "1,1": 36}}
  expect:
    exit: 0
    metrics: [{metric: accuracy, value: 0.975556}, {metric: f1, value: 0.867470}]
    findings: {accuracy-f1-gap: flagged, test-set-tuning: not_checked}

- name: classes of 900, 90 and 10, where weighted hides the rare one
  config: "{predictions: test.csv, averaging: weighted}"
  files:
    test.csv:
      header: "y_true,y_pred"
      repeat: {"a,a": 880, "a,b": 14, "a,c": 6, "b,a": 38, "b,b": 49, "b,c": 3, "c,a": 5, "c,b": 4, "c,c": 1}
  expect:
    report: {task: multiclass, averaging: weighted}
    metrics:
      - {metric: f1, label: c, value: 0.1}
      - {metric: f1, average: macro, value: 0.563215}
      - {metric: f1, average: weighted, value: 0.926076}
      - {metric: f1, average: micro, value: 0.93}
    findings: {macro-weighted-divergence: flagged}

- name: a balanced, sound model raises none of the three
  config: "predictions: test.csv"
  files:
    test.csv:
      header: "y_true,y_pred"
      repeat: {"a,a": 90, "a,b": 10, "b,b": 92, "b,c": 8, "c,c": 88, "c,a": 12}
  expect:
    exit: 0
    findings: {accuracy-f1-gap: quiet, macro-weighted-divergence: quiet, test-set-tuning: quiet}

- name: nothing predicted positive
  config: "predictions: test.csv"
  files: {test.csv: {header: "y_true,y_pred", repeat: {"0,0": 95, "1,0": 5}}}
  expect:
    metrics:
      - {metric: precision, value: null}
      - {metric: f1, value: 0}
      - {metric: precision, average: macro, value: 0.475}
    findings: {accuracy-f1-gap: flagged}

- name: tied scores get the step average precision, not the trapezoid
  config: "predictions: test.csv"
  files: {test.csv: {header: "y_true,y_score", repeat: {"1,0.3": 1, "0,0.3": 9}}}
  expect: {metrics: [{metric: average_precision, value: 0.1}, {metric: roc_auc, value: 0.5}]}

- name: the threshold is tuned on validation rows and applied to test rows
  config: "predictions: [{name: m, test: test.csv, validation: val.csv, threshold: tune}]"
  files: &splits
    val.csv:
      header: "y_true,y_score"
      repeat: {"1,0.9": 30, "0,0.9": 2, "1,0.4": 12, "0,0.4": 8, "1,0.2": 8, "0,0.2": 30, "0,0.05": 110}
    test.csv:
      header: "y_true,y_score"
      repeat: {"1,0.9": 33, "0,0.9": 1, "1,0.4": 4, "0,0.4": 25, "1,0.2": 3, "0,0.2": 20, "0,0.05": 94}
  expect:
    exit: 0
    thresholds: [{source: validation, value: [0.2000001, 0.4]}]
    metrics: [{metric: f1, value: 0.718447}]
    findings: {test-set-tuning: passed}

- name: the domain's beta moves the tuned threshold
  config: |
    domain: medical_screening
    predictions: [{name: m, test: test.csv, validation: val.csv, threshold: tune}]
  files: *splits
  expect:
    thresholds: [{source: validation, value: [0.0500001, 0.2]}]
    metrics: [{metric: recall, value: 1}]

- name: tuning on the test rows is reported, and fails the run
  config: "{predictions: test.csv, threshold: tune, tuning: {split: test}}"
  files: *splits
  expect: {exit: 1, findings: {test-set-tuning: flagged}}

- name: the validation file is the test file
  config: "predictions: [{name: m, test: test.csv, validation: ./test.csv, threshold: tune}]"
  files: *splits
  expect: {exit: 1, findings: {test-set-tuning: flagged}}

- name: tuning with no validation file is refused
  config: "{predictions: test.csv, threshold: tune}"
  files: *splits
  expect: {exit: 2, says: [validation]}

- name: the positive class is never guessed
  config: "predictions: test.csv"
  files: &fraud {test.csv: "y_true,y_score\nfraud,.9\nok,.2\nok,.6\nfraud,.5\nok,.1\n"}
  expect: {exit: 2, says: [positive, fraud]}

- name: a positive class that sorts first
  config: "{predictions: test.csv, positive: fraud}"
  files: *fraud
  expect: {metrics: [{metric: roc_auc, value: 0.833333}, {metric: recall, value: 1}]}

- name: a misspelt domain
  config: "{predictions: test.csv, positive: fraud, domain: medical_screenin}"
  files: *fraud
  expect: {exit: 2, says: [medical_screening]}

- name: a misspelt key
  config: "{predictions: test.csv, positive: fraud, averageing: macro}"
  files: *fraud
  expect: {exit: 2, says: [averageing, averaging]}
