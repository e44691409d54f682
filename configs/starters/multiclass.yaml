# A starter config for several classes. Only `predictions` is required, and paths start from this file.
title: Support ticket routing
predictions: test.csv

# Columns called y_true, y_pred and id need no entry.
columns:
  truth: queue
  prediction: routed_to   # leave it out to take the class with the top score
  score: "p_{class}"      # a probability column per class, bound by name
  # confidence: top_score # or only the probability of the predicted class

# The classes in display order. A mapping gives names to codes: {0: billing, 1: delivery}.
classes: [billing, delivery, returns]

# The headline: macro counts every class alike, weighted by its rows, and micro pools all rows.
averaging: macro

# Columns to report on separately.
slices: [language]

# A gate that fails makes the command exit with status 1.
gates:
  - {metric: f1, min: 0.8}
  - {metric: recall, label: billing, min: 0.9}

# score_type: logit       # for scores before the softmax
# missing: drop           # leave out rows that lack a value, and report their number
# formats: [html, json, pdf]
