"""Evidently's classification preset. `benchmarks.speed` runs it with telemetry off."""

import sys

import pandas as pd
from evidently import (
    BinaryClassification,
    DataDefinition,
    Dataset,
    MulticlassClassification,
    Report,
)
from evidently.presets import ClassificationPreset

frame = pd.read_csv(sys.argv[1])
if "y_score" in frame:
    task = BinaryClassification(target="y_true", prediction_probas="y_score")
else:
    # Evidently wants each column of probabilities to have its class's name.
    frame = frame.rename(columns=lambda name: name.removeprefix("p_")).astype({"y_true": str})
    task = MulticlassClassification(target="y_true", prediction_probas=list(frame.columns[1:]))

dataset = Dataset.from_pandas(frame, data_definition=DataDefinition(classification=[task]))
Report([ClassificationPreset()]).run(dataset).save_html(sys.argv[2])
