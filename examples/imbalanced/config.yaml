# Synthetic fraud at 5% of the rows, with a threshold tuned for the least cost.
title: Card fraud (synthetic)
domain: fraud
beta: 2
classes: {0: genuine, 1: fraud}
costs: {false_positive: 5, false_negative: 40}
tuning: {objective: cost}
predictions:
  - {name: boosted trees, test: test.csv, validation: validation.csv, threshold: tune}
