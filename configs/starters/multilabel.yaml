# A starter config for rows with any number of labels. Paths start from this file.
title: News topics
task: multilabel

# A pattern names a column per label. A plain name is one column of lists, or of text such as a|b.
columns:
  id: article
  truth: topics           # or a 0/1 column per label: "is_{class}"
  score: "p_{class}"
  # prediction: tagged    # the predicted labels, with or in place of scores

predictions:
  - name: candidate
    test: test.csv
    validation: validation.csv

# `tune` chooses each label's threshold on the validation rows. One number serves for all labels,
# and a mapping gives each its own: {politics: 0.5, health: 0.3}.
threshold: tune
# tuning: {per_label: false}  # tune one threshold for all, which suits rare labels

# The headline: macro counts every label alike, weighted by its rows, micro pools all decisions,
# and samples is the mean of each row's own score.
averaging: macro

# A gate that fails makes the command exit with status 1.
gates:
  - {metric: f1, min: 0.65}
  - {metric: recall, label: health, min: 0.6}

# label_separator: " "    # needed only if it is not one of | ; and ,
# slices: [language]
# formats: [html, json, pdf]
