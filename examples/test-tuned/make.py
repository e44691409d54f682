"""Score a small, noisy synthetic set, on which a tuned threshold overfits."""

from pathlib import Path

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

x, y = make_classification(1000, n_informative=5, weights=[0.8], flip_y=0.1, random_state=1)
x_train, x_test, y_train, y_test = train_test_split(x, y, test_size=300, random_state=0)
model = RandomForestClassifier(min_samples_leaf=3, random_state=0).fit(x_train, y_train)
rows = pd.DataFrame({"y_true": y_test, "y_score": model.predict_proba(x_test)[:, 1]})
rows.round(6).to_csv(Path(__file__).with_name("test.csv"), index=False)
