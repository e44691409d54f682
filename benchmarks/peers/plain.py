"""The report that people write for themselves: `python plain.py predictions.csv report.html`."""

import base64
import io
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.metrics import (
    ConfusionMatrixDisplay,
    PrecisionRecallDisplay,
    RocCurveDisplay,
    classification_report,
)

frame = pd.read_csv(sys.argv[1])
truth = frame.pop("y_true").to_numpy()
if "y_score" in frame:
    scores = {1: frame["y_score"].to_numpy()}
    prediction = (scores[1] >= 0.5).astype(int)
else:
    scores = {label: frame[column].to_numpy() for label, column in enumerate(frame)}
    prediction = frame.to_numpy().argmax(axis=1)

figure, (pr, roc, confusion) = plt.subplots(1, 3, figsize=(15, 5))
for label, score in scores.items():
    PrecisionRecallDisplay.from_predictions(truth == label, score, name=str(label), ax=pr)
    RocCurveDisplay.from_predictions(truth == label, score, name=str(label), ax=roc)
ConfusionMatrixDisplay.from_predictions(truth, prediction, ax=confusion)
figure.savefig(image := io.BytesIO(), format="png")

Path(sys.argv[2]).write_text(
    f"<pre>{classification_report(truth, prediction, digits=3)}</pre>"
    f'<img src="data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}">'
)
