"""skore's metrics table with the plain script's three charts."""
# ruff: noqa: N803 (skore passes `X` by name)

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from skore import EstimatorReport


class Replay(ClassifierMixin, BaseEstimator):
    """skore needs an estimator. This one's features are its probabilities."""

    def fit(self, X, y):
        self.classes_ = np.arange(X.shape[1])
        return self

    def predict_proba(self, X):
        return np.asarray(X)

    def predict(self, X):
        return np.asarray(X).argmax(axis=1)


frame = pd.read_csv(sys.argv[1])
truth, positive = frame.pop("y_true"), None
if "y_score" in frame:
    frame.insert(0, "rest", 1 - frame["y_score"])
    positive = 1

model = Replay().fit(frame, truth)
metrics = EstimatorReport(model, X_test=frame, y_test=truth, pos_label=positive).metrics
parts = metrics.summarize(), metrics.precision_recall(), metrics.roc(), metrics.confusion_matrix()
Path(sys.argv[2]).write_text("".join(part._repr_html_() for part in parts))
