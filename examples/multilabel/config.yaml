# Topics of synthetic news articles, with a threshold per label tuned on validation rows.
title: News topics (synthetic)
task: multilabel
domain: nlp
columns: {id: article, truth: topics}
predictions:
  - name: candidate
    test: test.csv
    validation: validation.csv
    columns: {score: "candidate_{class}"}
    threshold: tune
  - name: production
    test: test.csv
    columns: {score: "production_{class}"}
slices: [length]
gates:
  - {metric: f1, min: 0.65}
  - {metric: recall, label: health, min: 0.6}
  - {metric: f1, average: micro, max_drop: 0.01}
