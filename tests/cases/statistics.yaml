- name: the worked example of the FDA's 2007 guidance on diagnostic tests
  config: "predictions: [{name: m, counts: {tp: 44, fn: 7, fp: 1, tn: 168}}]"
  expect:
    metrics:
      - {metric: recall, value: 0.863, low: 0.743, high: 0.932, tol: 0.0006}
      - {metric: specificity, value: 0.994, low: 0.967, high: 0.999, tol: 0.0006}

- name: a perfect score on few rows is not certain
  config: "predictions: test.csv"
  files: {test.csv: {header: "y_true,y_score", repeat: {"1,0.9": 10, "0,0.1": 40}}}
  expect:
    metrics:
      - {metric: f1, value: 1, low: [0.6, 0.93]}
      - {metric: average_precision, value: 1, low: [0.6, 0.97]}
      - {metric: roc_auc, value: 1, low: [0.6, 0.99]}

- name: repeated rows of one patient don't narrow the interval
  config: "{predictions: test.csv, columns: {group: patient}}"
  files:
    test.csv:
      header: "patient,y_true,y_pred"
      repeat: {"a,1,1": 50, "b,1,1": 50, "c,1,1": 50, "d,1,1": 50, "e,1,1": 50, "f,1,1": 50, "g,1,1": 50,
               "h,1,0": 50, "i,1,0": 50, "j,1,0": 50, "k,0,0": 50, "l,0,0": 50, "m,0,1": 50}
  expect: {metrics: [{metric: recall, value: 0.7, low: [0.25, 0.52]}]}

- name: the threshold with the least cost
  config: |
    predictions: [{name: m, test: test.csv, validation: val.csv, threshold: tune}]
    costs: {false_positive: 1, false_negative: 10}
    tuning: {objective: cost}
  files: &splits
    val.csv:
      header: "y_true,y_score"
      repeat: {"1,0.9": 30, "0,0.9": 2, "1,0.4": 12, "0,0.4": 8, "1,0.2": 8, "0,0.2": 30, "0,0.05": 110}
    test.csv:
      header: "y_true,y_score"
      repeat: {"1,0.9": 33, "0,0.9": 1, "1,0.4": 4, "0,0.4": 25, "1,0.2": 3, "0,0.2": 20, "0,0.05": 94}
  expect:
    thresholds: [{value: [0.0500001, 0.2]}]
    metrics: [{metric: expected_cost, value: 0.255556}]

- name: the most recall at a least precision
  config: |
    predictions: [{name: m, test: test.csv, validation: val.csv, threshold: tune}]
    tuning: {objective: recall, min_precision: 0.9}
  files: *splits
  expect: {thresholds: [{value: [0.4000001, 0.9]}], metrics: [{metric: recall, value: 0.825}]}

- name: a least precision that no threshold reaches
  config: |
    predictions: [{name: m, test: test.csv, validation: val.csv, threshold: tune}]
    tuning: {objective: recall, min_precision: 0.99}
  files: *splits
  expect: {exit: 2, says: [min_precision]}

- name: a paired comparison sees what separate intervals miss
  config: |
    predictions:
      - {name: new, test: test.csv, columns: {prediction: new}}
      - {name: old, test: test.csv, columns: {prediction: old}}
  files:
    test.csv:
      header: "y_true,new,old"
      repeat: {"1,1,1": 140, "1,1,0": 14, "1,0,0": 46, "0,0,0": 250, "0,1,1": 50}
  expect:
    differences:
      - {model: new, baseline: old, metric: recall, value: 0.07, low: [0.01, 0.05], p_value: [0, 0.01]}
