"""Score synthetic emergency visits. A patient can have several, and they resemble each other."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

random = np.random.default_rng(0)


def visits(first: int, patients: int) -> tuple[pd.DataFrame, np.ndarray]:
    """The visits of some patients, and six measurements of each visit."""
    people = pd.DataFrame(
        {
            "patient": [f"P{number}" for number in range(first, first + patients)],
            "sex": random.choice(["female", "male"], patients),
            "site": random.choice(["north", "south", "east"], patients, p=[0.4, 0.35, 0.25]),
            "age": random.integers(18, 95, patients),
            "frailty": random.normal(size=patients),
        }
    )
    rows = people.loc[people.index.repeat(random.integers(1, 4, patients))]
    rows.insert(0, "visit", rows.patient + "-" + (rows.groupby("patient").cumcount() + 1).map(str))
    ill = random.logistic(size=len(rows)) + rows.frailty + (rows.age - 55) / 50 > 2.3
    signal = np.outer(ill * np.where(rows.site == "east", 0.65, 1), [1.5, 1.2, 1, 0.9, 0.9, 0.8])
    measurements = signal + random.normal(size=signal.shape)
    rows = rows.drop(columns="frailty").assign(outcome=np.where(ill, "sepsis", "no sepsis"))
    return rows, measurements


train, x = visits(0, 2000)
inputs = {"candidate": 6, "production": 3}
models = {
    k: LogisticRegression().fit(x[:, :n], train.outcome == "sepsis") for k, n in inputs.items()
}
for name, first in {"validation": 2000, "test": 3000}.items():
    rows, x = visits(first, 1000)
    for model, n in inputs.items():
        rows[f"p_{model}"] = models[model].predict_proba(x[:, :n])[:, 1]
    rows.round(5).to_csv(Path(__file__).with_name(f"{name}.csv"), index=False)
