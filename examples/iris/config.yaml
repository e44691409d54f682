# Two models on three classes, compared row by row.
title: Iris species
columns: {truth: species, score: "p_{class}"}
predictions:
  - {name: logistic regression, test: logistic.csv}
  - {name: random forest, test: forest.csv}
