# A starter config for two classes. Only `predictions` is required, and paths start from this file.
title: Sepsis screen

# The domain sets the beta of the headline F-score. `evalsheet explain` lists the domains.
domain: medical_screening

# The class that the model should find. Not needed for 0/1, true/false or yes/no.
positive: sepsis

# Columns called y_true, y_pred, y_score and id need no entry.
columns:
  id: visit
  truth: outcome
  score: p_sepsis       # the positive class's probability
  # prediction: flagged # the predicted label, with or in place of a score
  # group: patient      # rows that belong together, which widens the intervals
  # weight: sampling_weight

# The first model is the subject of the report, and the last is its baseline.
predictions:
  - name: candidate
    test: candidate/test.csv
    validation: candidate/validation.csv
    threshold: tune     # chosen on the validation rows, never on the test rows
  - name: production
    test: production/test.csv
    threshold: 0.5

# Columns to report on separately. A list inside the list is an intersection.
slices: [sex, site, [sex, site]]

# A gate that fails makes the command exit with status 1.
gates:
  - {metric: recall, min: 0.85}
  - {metric: f_beta, max_drop: 0.01}

# costs: {false_positive: 1, false_negative: 20}
# prevalence: 0.02      # the positive rate in use, where the test rows differ
# missing: drop         # leave out rows that lack a value, and report their number
# formats: [html, json, pdf]
