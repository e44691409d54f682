# Synthetic classes of 900, 90 and 10 rows, where the weighted average hides the small ones.
title: Support tickets (synthetic)
domain: nlp
averaging: weighted
classes: [question, complaint, outage]
columns: {score: "p_{class}"}
predictions:
  - {name: logistic regression, test: test.csv}
