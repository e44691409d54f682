"""Score a synthetic set whose three classes have 900, 90 and 10 test rows."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

SIZES = {"question": 900, "complaint": 90, "outage": 10}
CENTRES = [[0, 0], [2.6, 0], [1.2, 2.2]]

train, (x, y) = (make_blobs(list(SIZES.values()), centers=CENTRES, random_state=s) for s in (0, 1))
scores = LogisticRegression().fit(*train).predict_proba(x)
rows = pd.DataFrame(scores, columns=[f"p_{name}" for name in SIZES])
rows.insert(0, "y_true", np.array(list(SIZES))[y])
rows.round(8).to_csv(Path(__file__).with_name("test.csv"), index=False)
