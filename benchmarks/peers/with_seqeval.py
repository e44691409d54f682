"""seqeval's report on a CoNLL file. Prints micro F1 last."""

import sys
from pathlib import Path

from seqeval.metrics import classification_report

truth, predicted = [], []
for sentence in Path(sys.argv[1]).read_text().strip().split("\n\n"):
    _, true_tags, predicted_tags = zip(*map(str.split, sentence.splitlines()), strict=True)
    truth.append(list(true_tags))
    predicted.append(list(predicted_tags))
report = classification_report(truth, predicted, output_dict=True)
print(report)
print(report["micro avg"]["f1-score"])
