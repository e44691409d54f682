"""Score Fisher's irises, which come with scikit-learn, with two cross-validated models."""

from pathlib import Path

import pandas as pd
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

data = load_iris()
folds = StratifiedKFold(5, shuffle=True, random_state=0)
models = {
    "logistic": LogisticRegression(max_iter=1000),
    "forest": RandomForestClassifier(random_state=0),
}
for name, model in models.items():
    scores = cross_val_predict(model, data.data, data.target, cv=folds, method="predict_proba")
    rows = pd.DataFrame(scores, columns=[f"p_{species}" for species in data.target_names])
    rows.insert(0, "species", data.target_names[data.target])
    rows.round(8).to_csv(Path(__file__).with_name(f"{name}.csv"), index_label="id")
