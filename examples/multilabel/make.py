"""Score synthetic news articles, each of which has any number of topics."""

from pathlib import Path

import numpy as np
import pandas as pd

RATES = {"politics": 0.35, "business": 0.3, "sport": 0.2, "health": 0.1, "science": 0.06}
SKILLS = {"candidate": 2.5, "production": 2.1}
"""How far a topic moves the evidence for it, in standard deviations."""

random = np.random.default_rng(0)
topics, rates = np.array(list(RATES)), np.array(list(RATES.values()))

for name, ids in {"validation": range(1000), "test": range(1000, 2000)}.items():
    truth = random.random((len(ids), len(topics))) < rates
    rows = pd.DataFrame({"article": [f"A{number}" for number in ids]})
    rows["length"] = random.choice(["brief", "feature"], len(ids))
    rows["topics"] = ["|".join(topics[own]) for own in truth]
    shared = random.normal(size=truth.shape)  # what misleads one model tends to mislead both
    for model, skill in SKILLS.items():
        noise = 0.8 * shared + 0.6 * random.normal(size=truth.shape)
        odds = rates / (1 - rates) * np.exp(skill * (skill * (truth - 0.5) + noise))
        rows[[f"{model}_{topic}" for topic in topics]] = odds / (1 + odds)
    rows.round(4).to_csv(Path(__file__).with_name(f"{name}.csv"), index=False)
