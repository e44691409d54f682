"""Score the Wisconsin breast cancer data, which comes with scikit-learn."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

data = load_breast_cancer(as_frame=True)
features = data.data.filter(like="mean")
rows = data.frame.assign(diagnosis=np.array(data.target_names)[data.target]).rename_axis("id")
train, rest = train_test_split(rows, train_size=0.4, stratify=rows.diagnosis, random_state=0)
splits = train_test_split(rest, test_size=0.5, stratify=rest.diagnosis, random_state=0)

model = make_pipeline(StandardScaler(), LogisticRegression())
model.fit(train[features.columns], train.diagnosis == "malignant")
for name, split in zip(("validation", "test"), splits, strict=True):
    scored = split[["diagnosis"]].assign(
        p_malignant=model.predict_proba(split[features.columns])[:, 1]
    )
    scored.sort_index().round(6).to_csv(Path(__file__).with_name(f"{name}.csv"))
