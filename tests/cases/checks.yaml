- name: a validation file that is a shuffled copy of the test file
  config: &tuned "predictions: [{name: m, test: test.csv, validation: val.csv, threshold: tune}]"
  files:
    test.csv: "y_true,y_score\n1,.913\n0,.127\n1,.684\n0,.452\n1,.378\n0,.291\n0,.066\n1,.845\n"
    val.csv: "y_true,y_score\n0,.066\n1,.378\n1,.913\n0,.291\n1,.845\n0,.452\n0,.127\n1,.684\n"
  expect: {exit: 1, findings: {test-set-tuning: flagged}}

- name: validation and test rows share some ids
  config: *tuned
  files:
    test.csv: "id,y_true,y_score\nk71,1,.913\nk12,0,.127\nk55,1,.684\nk09,0,.452\nk33,1,.378\nk48,0,.291\n"
    val.csv: "id,y_true,y_score\nk71,1,.913\nk09,0,.452\nk33,1,.378\nk80,0,.171\nk81,1,.722\nk82,0,.034\n"
  expect: {exit: 1, findings: {test-set-tuning: flagged}}

- name: ids that restart at 0 in each file are no overlap
  config: *tuned
  files:
    test.csv: "id,y_true,y_score\n0,1,.913\n1,0,.127\n2,1,.684\n3,0,.452\n4,1,.378\n5,0,.291\n"
    val.csv: "id,y_true,y_score\n0,0,.213\n1,1,.852\n2,1,.578\n3,0,.171\n4,0,.322\n5,1,.734\n"
  expect: {exit: 0, findings: {test-set-tuning: quiet}}

- name: one patient on both sides
  config: |
    columns: {group: patient}
    predictions: [{name: m, test: test.csv, validation: val.csv, threshold: tune}]
  files:
    test.csv: "patient,y_true,y_score\npa,1,.913\npb,0,.127\npc,1,.684\npd,0,.452\n"
    val.csv: "patient,y_true,y_score\npa,1,.852\npx,0,.213\npy,1,.578\npz,0,.171\n"
  expect: {findings: {group-leakage: flagged}}

- name: a waiver keeps the finding visible and lets the run pass
  config: |
    predictions: test.csv
    threshold: tune
    tuning: {split: test}
    waive: {test-set-tuning: "Exploratory run, not for release"}
  files: {test.csv: "y_true,y_score\n1,.913\n0,.127\n1,.684\n0,.452\n1,.378\n0,.291\n"}
  expect: {exit: 0, findings: {test-set-tuning: waived}}

- name: a screen that calls nearly everyone ill
  config: |
    domain: medical_screening
    predictions: [{name: m, counts: {tp: 290, fn: 10, fp: 680, tn: 20}}]
  expect: {findings: {no-better-than-trivial: flagged, precision-recall-imbalance: flagged}}

- name: the benign class taken as positive
  config: "predictions: [{name: m, counts: {tp: 71, fn: 1, fp: 1, tn: 41}}]"
  expect: {findings: {majority-positive: flagged, no-better-than-trivial: quiet, miscalibration: not_checked}}

- name: a micro headline over a failed class
  config: "{predictions: test.csv, averaging: micro}"
  files:
    test.csv:
      header: "y_true,y_pred"
      repeat: {"a,a": 880, "a,b": 20, "b,a": 20, "b,b": 70, "c,a": 12}
  expect:
    findings: {micro-is-accuracy: flagged, hidden-class: flagged, undefined-metric: flagged, small-sample: flagged}

- name: a high ROC AUC with five false alarms per hit
  config: "predictions: test.csv"
  files:
    test.csv: {header: "y_true,y_score", repeat: {"1,0.8": 90, "1,0.1": 10, "0,0.8": 495, "0,0.1": 9405}}
  expect: {findings: {roc-hides-precision: flagged, coarse-scores: flagged, miscalibration: flagged}}

- name: misses cost ten times more, yet the headline is F1
  config: |
    costs: {false_positive: 1, false_negative: 10}
    predictions: [{name: m, counts: {tp: 80, fp: 5, fn: 20, tn: 895}}]
  expect: {findings: {cost-mismatch: flagged}}

- name: the score column belongs to the other class
  config: "predictions: test.csv"
  files:
    test.csv: {header: "y_true,y_score", repeat: {"1,0.1": 90, "1,0.8": 10, "0,0.9": 180, "0,0.2": 20}}
  expect: {exit: 1, findings: {inverted-scores: flagged}}

- name: predicted codes are shifted by one class
  config: "predictions: test.csv"
  files:
    test.csv: {header: "y_true,y_pred", repeat: {"0,1": 95, "0,2": 5, "1,2": 97, "1,1": 3, "2,3": 100}}
  expect: {findings: {unknown-predictions: flagged}}

- name: a lead of two rows is not an improvement
  config: |
    predictions:
      - {name: new, test: test.csv, columns: {prediction: new}}
      - {name: old, test: test.csv, columns: {prediction: old}}
  files:
    test.csv:
      header: "y_true,new,old"
      repeat: {"1,1,1": 140, "1,1,0": 12, "1,0,1": 10, "1,0,0": 38, "0,0,0": 250, "0,1,1": 50}
  expect: {findings: {unproven-improvement: flagged}}

- name: folds are pooled, not averaged
  config: "{predictions: test.csv, columns: {fold: fold}}"
  files:
    test.csv:
      header: "fold,y_true,y_pred"
      repeat: {"1,1,1": 9, "1,0,1": 1, "1,1,0": 1, "1,0,0": 40, "2,1,0": 1, "2,0,0": 50}
  expect: {metrics: [{metric: f1, value: 0.857143}], findings: {fold-averaging: flagged}}

- name: a balanced test set for a rare condition
  config: |
    prevalence: 0.01
    predictions: [{name: m, counts: {tp: 450, fn: 50, fp: 25, tn: 475}}]
  expect: {findings: {prevalence-shift: flagged}}

- name: slices that differ only in base rate
  config: "{predictions: test.csv, slices: [site]}"
  files:
    test.csv:
      header: "site,y_true,y_pred"
      repeat: {"a,1,1": 360, "a,1,0": 40, "a,0,0": 1440, "a,0,1": 160, "b,1,1": 90, "b,1,0": 10, "b,0,0": 1710, "b,0,1": 190}
  expect: {findings: {slice-gap: passed}}
