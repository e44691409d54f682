"""scikit-learn's multilabel report, with average precision. Prints macro F1 last."""

import sys

import pandas as pd
from sklearn.metrics import average_precision_score, classification_report

frame = pd.read_csv(sys.argv[1])
truth, scores = (frame.filter(regex=f"^{prefix}_").to_numpy() for prefix in ("is", "p"))
report = classification_report(truth, scores >= 0.5, output_dict=True, zero_division=0)
print(report, average_precision_score(truth, scores, average=None))
print(report["macro avg"]["f1-score"])
