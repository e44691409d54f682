# A screening model whose threshold is tuned for F2 on validation rows.
title: Breast cancer screening
domain: medical_screening
positive: malignant
columns: {truth: diagnosis, score: p_malignant}
predictions:
  - name: logistic regression
    test: test.csv
    validation: validation.csv
    threshold: tune
