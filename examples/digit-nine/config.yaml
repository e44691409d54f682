# The digit 9 against the rest, where accuracy flatters a weak model.
title: Is this digit a 9?
classes: {0: other, 1: nine}
predictions:
  - {name: logistic regression, test: test.csv}
