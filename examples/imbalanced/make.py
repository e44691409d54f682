"""Score a synthetic set in which 5% of the rows are positive."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier

x, y = make_classification(
    9000, n_informative=6, weights=[0.95], flip_y=0, class_sep=0.8, random_state=0
)
train, validation, test = np.split(np.arange(len(y)), 3)
model = GradientBoostingClassifier(random_state=0).fit(x[train], y[train])
for name, ids in {"validation": validation, "test": test}.items():
    rows = pd.DataFrame({"id": ids, "y_true": y[ids], "y_score": model.predict_proba(x[ids])[:, 1]})
    rows.round(6).to_csv(Path(__file__).with_name(f"{name}.csv"), index=False)
