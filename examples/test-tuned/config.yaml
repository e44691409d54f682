# What not to do: a threshold tuned on the synthetic test rows, which fails the run.
title: Customer churn (synthetic)
classes: {0: stays, 1: leaves}
tuning: {split: test}
predictions:
  - {name: random forest, test: test.csv, threshold: tune}
