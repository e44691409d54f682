"""Look for nines among the handwritten digits that come with scikit-learn."""

from pathlib import Path

import pandas as pd
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

pixels, digit = load_digits(return_X_y=True)
x_train, x_test, y_train, y_test = train_test_split(
    pixels / 16, (digit == 9).astype(int), test_size=0.5, stratify=digit, random_state=0
)
model = LogisticRegression(C=0.15).fit(x_train, y_train)
rows = pd.DataFrame({"y_true": y_test, "y_score": model.predict_proba(x_test)[:, 1]})
rows.round(6).to_csv(Path(__file__).with_name("test.csv"), index=False)
