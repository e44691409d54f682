# A starter config for named entities and other tagged spans. Paths start from this file.
title: Entities in prescriptions
domain: ner

# CoNLL columns that end with the true tag and the predicted one, or JSON Lines with a list of
# each in every row. With several models, the first is the subject and the last is its baseline.
predictions: test.conll

# truth: truth.conll      # if the true tags are apart: each file then ends with its one tag
# columns: {truth: ner_tags, prediction: predicted_tags}  # JSON Lines: unless y_true and y_pred

spans:
  mode: conlleval         # strict counts only spans that are well formed in the scheme
  # scheme: IOB2          # or IOB1, BIOES or BILOU. By default, that of the true tags.

# The headline: micro pools all spans, as published scores do, and macro counts every type alike.
averaging: micro

# A gate that fails makes the command exit with status 1.
gates:
  - {metric: f1, min: 0.75}
  - {metric: recall, label: DRUG, min: 0.85}

# formats: [html, json, pdf]
